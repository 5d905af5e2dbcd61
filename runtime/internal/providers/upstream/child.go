package upstream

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

	"github.com/conductor/conductor/runtime/internal/process"
	"github.com/conductor/conductor/runtime/internal/wire"
)

// A child has this long to end after its input does, and as long again after SIGTERM.
const grace = time.Second

// child is the transport to a program of the gateway's own.
type child struct {
	*link
	lines     chan []byte
	lastWords atomic.Pointer[string]
}

func startChild(l *link) (transport, error) {
	c := &child{link: l, lines: make(chan []byte, 64)}
	cmd := exec.Command(l.Command, l.Args...)
	cmd.Dir, cmd.Env = l.Dir, l.Env
	process.OwnGroup(cmd)
	// Wait must not depend on the pipes, which a grandchild may hold open.
	in, errIn := cmd.StdinPipe()
	out, childOut, errOut := os.Pipe()
	notes, childNotes, errNotes := os.Pipe()
	cmd.Stdout, cmd.Stderr = childOut, childNotes
	err := errors.Join(errIn, errOut, errNotes, cmd.Start())
	_, _ = childOut.Close(), childNotes.Close()
	if err != nil {
		_, _ = out.Close(), notes.Close()
		return nil, fmt.Errorf("cannot start it: %w; check the provider's command", err)
	}
	read, noted, exited := make(chan struct{}), make(chan struct{}), make(chan struct{})
	l.tasks.Go(func() { c.write(in) })
	go func() { defer close(noted); c.note(notes) }()
	go func() {
		c.read(out)
		if close(read); !within(grace, exited) {
			l.fail(errors.New("its server closed its output"))
		}
	}()
	l.tasks.Go(func() {
		_ = cmd.Wait()
		_ = process.KillGroup(cmd.Process)
		close(exited)
		const lastOutput = 200 * time.Millisecond
		_, _ = within(lastOutput, read), within(lastOutput, noted)
		_, _ = out.Close(), notes.Close()
		if words := c.lastWords.Load(); words != nil && l.ctx.Err() == nil {
			l.Log.Warn("last words before it ended", "line", *words)
		}
		l.fail(fmt.Errorf("its server ended (%s)", cmd.ProcessState))
	})
	l.tasks.Go(func() {
		<-l.ctx.Done()
		if _ = in.Close(); !within(grace, exited) {
			if process.AskToEnd(cmd.Process); !within(grace, exited) {
				_ = process.KillGroup(cmd.Process)
			}
		}
	})
	return c, nil
}

func within(limit time.Duration, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

func (c *child) send(ctx context.Context, m wire.Message, origin *call) error {
	select {
	case c.lines <- m.Framed("", "\n"):
		return nil
	case <-ctx.Done():
	case <-c.ctx.Done():
	}
	if origin.isClients() {
		return errUnconnected
	}
	return cmp.Or(context.Cause(ctx), context.Cause(c.ctx))
}

// write alone waits for a child that has stopped reading.
func (c *child) write(in io.Writer) {
	for out := bufio.NewWriterSize(in, 64<<10); ; {
		select {
		case line := <-c.lines:
			if _, _ = out.Write(line); len(c.lines) == 0 && out.Flush() != nil {
				time.AfterFunc(grace, func() { c.fail(errors.New("its server closed its input")) })
				return
			}
		case <-c.ctx.Done():
			return
		}
	}
}

func (c *child) read(out io.Reader) {
	for lines := bufio.NewReaderSize(out, 64<<10); ; {
		line, tooLong, err := wire.ReadLine(lines, wire.MaxMessage)
		if tooLong != nil {
			line = wire.Reply(tooLong.ID(), nil, wire.Errorf(mcp.INTERNAL_ERROR, "%v", errTooLarge)).Append(nil)
		}
		if c.receive(line, nil); err != nil {
			return
		}
	}
}

var errTooLarge = fmt.Errorf("the server's reply is larger than the limit of %d MiB; ask for less", wire.MaxMessage>>20)

// note logs the child's standard error, at a rate that cannot flood the log or hold the child up.
func (c *child) note(notes io.Reader) {
	const perSecond = 100
	lines, second, count := bufio.NewReaderSize(notes, 16<<10), time.Time{}, 0
	for continued := false; ; {
		line, more, err := lines.ReadLine()
		if err != nil {
			return
		}
		if time.Since(second) > time.Second {
			second, count = time.Now(), 0
		}
		if !continued && len(line) > 0 {
			c.lastWords.Store(new(string(line)))
			if count++; count <= perSecond {
				c.Log.Info("stderr", "line", string(line))
			} else if count == perSecond+1 {
				c.Log.Warn("stderr is written too fast; some lines are left out")
			}
		}
		continued = more
	}
}
