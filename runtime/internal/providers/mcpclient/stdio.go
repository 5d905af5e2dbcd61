package mcpclient

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/internal/process"
)

// A child has this long to end after its input does, and as long again after SIGTERM.
const grace = time.Second

// child is the transport to a program that the gateway starts.
type child struct {
	*link
	cmd            *exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr *os.File
	outgoing       chan []byte
	lastLogLine    atomic.Pointer[string]
	// Each of these is closed at the end of what it names.
	stdoutRead, stderrRead, exited chan struct{}
}

func startChild(l *link) (transport, error) {
	c := &child{
		link:       l,
		outgoing:   make(chan []byte, 64),
		stdoutRead: make(chan struct{}),
		stderrRead: make(chan struct{}),
		exited:     make(chan struct{}),
	}
	if err := c.start(); err != nil {
		c.closeOutput()
		return nil, fmt.Errorf("cannot start it: %w; check the provider's command", err)
	}
	go c.readStdout()
	go c.logStderr()
	l.tasks.Go(c.writeStdin)
	l.tasks.Go(c.awaitExit)
	l.tasks.Go(c.stopWithConnection)
	return c, nil
}

func (c *child) start() error {
	c.cmd = exec.Command(c.Command, c.Args...)
	c.cmd.Dir = c.Cwd
	c.cmd.Env = c.environment()
	process.OwnGroup(c.cmd)
	// Wait must not depend on the pipes, which a grandchild may hold open.
	var childOut, childErr *os.File
	var errs [3]error
	c.stdin, errs[0] = c.cmd.StdinPipe()
	c.stdout, childOut, errs[1] = os.Pipe()
	c.stderr, childErr, errs[2] = os.Pipe()
	defer func() {
		_ = childOut.Close()
		_ = childErr.Close()
	}()
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	c.cmd.Stdout, c.cmd.Stderr = childOut, childErr
	return c.cmd.Start()
}

func (c *child) closeOutput() {
	_ = c.stdout.Close()
	_ = c.stderr.Close()
}

// awaitExit ends the connection, and the child's own children, when the child ends.
func (c *child) awaitExit() {
	_ = c.cmd.Wait() // the state says how it ended
	_ = process.KillGroup(c.cmd.Process)
	close(c.exited)
	const lastOutput = 200 * time.Millisecond
	closesWithin(lastOutput, c.stdoutRead)
	closesWithin(lastOutput, c.stderrRead)
	c.closeOutput()
	if line := c.lastLogLine.Load(); line != nil && c.ctx.Err() == nil {
		c.env.Log.Warn("last words before it ended", "line", *line)
	}
	c.fail(fmt.Errorf("its server ended (%s)", c.cmd.ProcessState))
}

// stopWithConnection closes the child's input, then asks it to end, and then kills it.
func (c *child) stopWithConnection() {
	<-c.ctx.Done()
	_ = c.stdin.Close()
	if closesWithin(grace, c.exited) {
		return
	}
	process.AskToEnd(c.cmd.Process)
	if !closesWithin(grace, c.exited) {
		_ = process.KillGroup(c.cmd.Process)
	}
}

// closesWithin waits for a channel to close, and reports whether it did so in time.
func closesWithin(limit time.Duration, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

func (c *child) send(ctx context.Context, m jsonrpc.Message, origin *call) error {
	select {
	case c.outgoing <- m.Framed("", "\n"):
		return nil
	case <-ctx.Done():
	case <-c.ctx.Done():
	}
	if origin.isClients() {
		return errUnconnected
	}
	return cmp.Or(context.Cause(ctx), context.Cause(c.ctx))
}

// writeStdin alone waits for a child that has stopped reading.
func (c *child) writeStdin() {
	out := bufio.NewWriterSize(c.stdin, 64<<10)
	for {
		select {
		case line := <-c.outgoing:
			_, _ = out.Write(line) // Flush has its error
		case <-c.ctx.Done():
			return
		}
		if len(c.outgoing) > 0 {
			continue
		}
		if err := out.Flush(); err != nil {
			// If it is ending, awaitExit gives the better reason first.
			time.AfterFunc(grace, func() { c.fail(errors.New("its server closed its input")) })
			return
		}
	}
}

var errTooLarge = fmt.Errorf(
	"the server's reply is larger than the limit of %d MiB; ask for less", jsonrpc.MaxMessage>>20)

func (c *child) readStdout() {
	lines := bufio.NewReaderSize(c.stdout, 64<<10)
	for {
		line, tooLong, err := jsonrpc.ReadLine(lines, jsonrpc.MaxMessage)
		if tooLong != nil {
			c.deliver(jsonrpc.Reply(tooLong.ID(), nil, jsonrpc.Errorf(mcp.INTERNAL_ERROR, "%v", errTooLarge)), nil)
		} else {
			c.receive(line, nil)
		}
		if err != nil {
			break
		}
	}
	close(c.stdoutRead)
	if !closesWithin(grace, c.exited) {
		c.fail(errors.New("its server closed its output"))
	}
}

// logStderr logs the start of each line, at a rate that cannot flood the log or hold the child up.
func (c *child) logStderr() {
	defer close(c.stderrRead)
	const perSecond = 100
	lines := bufio.NewReaderSize(c.stderr, 16<<10)
	var second time.Time
	count := 0
	midLine := false
	for {
		part, more, err := lines.ReadLine()
		if err != nil {
			return
		}
		startsLine := !midLine
		midLine = more
		if !startsLine || len(part) == 0 {
			continue
		}
		c.lastLogLine.Store(new(string(part)))
		if time.Since(second) > time.Second {
			second = time.Now()
			count = 0
		}
		count++
		if count <= perSecond {
			c.env.Log.Info("stderr", "line", string(part))
		} else if count == perSecond+1 {
			c.env.Log.Warn("stderr is written too fast; some lines are left out")
		}
	}
}
