package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/conductor/conductor/runtime/internal/process"
)

var errNoBubblewrap = errors.New(
	"bubblewrap is not on PATH, and nothing runs unconfined; install the package bubblewrap, 0.8 or later")

func (s sandbox) run(ctx context.Context, j job) (outcome, error) {
	running, end := context.WithCancelCause(ctx)
	defer end(nil)
	defer time.AfterFunc(j.time, func() { end(limit("time")) }).Stop()
	b, err := startBubblewrap(running, j.command)
	if err != nil {
		return outcome{}, err
	}
	defer b.close()

	stdout := &capped{room: s.MaxOutputBytes, end: end}
	stderr := &capped{room: s.MaxOutputBytes, end: end}
	var streams sync.WaitGroup
	streams.Go(func() { _, _ = io.Copy(stdout, b.stdout) })
	streams.Go(func() { _, _ = io.Copy(stderr, b.stderr) })
	go func() {
		_, _ = io.WriteString(b.stdin, j.stdin)
		_ = b.stdin.Close()
	}()

	pid, err := b.setUp(s.layout(j))
	if err == nil {
		err = s.restrain(running, pid, end)
	}
	if err == nil {
		b.release()
	} else {
		end(nil)
	}
	streams.Wait()
	_ = b.cmd.Wait() // the state has the code

	ended := outcome{ExitCode: b.cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
	cause := context.Cause(running)
	if reached, ok := errors.AsType[limit](cause); ok {
		ended.Limit = string(reached)
		return ended, context.Cause(ctx)
	}
	if err == nil && errors.Is(cause, errUnwatched) {
		err = errUnwatched
	}
	if err != nil {
		const format = "bubblewrap cannot confine a program here (%s); it needs version 0.8 or later, and user namespaces"
		return ended, fmt.Errorf(format, cmp.Or(strings.TrimSpace(ended.Stderr), err.Error()))
	}
	return ended, context.Cause(ctx)
}

// bubblewrap is a process that waits for its options, and then for its release.
type bubblewrap struct {
	cmd            *exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr io.Reader
	// The options go through a pipe, since a command line is there for all to see.
	options, info, hold *os.File
}

func startBubblewrap(ctx context.Context, command []string) (*bubblewrap, error) {
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errNoBubblewrap
	}
	arguments := append([]string{"--args", "3", "--info-fd", "4", "--block-fd", "5", "--"}, command...)
	cmd := exec.CommandContext(ctx, program, arguments...)
	cmd.Env = []string{} // it is the sandbox's first process, whose environment the others can read
	cmd.Dir = "/"
	cmd.Cancel = func() error { return process.KillGroup(cmd.Process) }
	process.OwnGroup(cmd)

	b := &bubblewrap{cmd: cmd}
	err = b.openPipes()
	defer closeAll(cmd.ExtraFiles...)
	if err != nil {
		b.close()
		return nil, err
	}
	if os.Geteuid() == 0 {
		dropRoot(cmd)
	}
	if err := cmd.Start(); err != nil {
		b.close()
		return nil, fmt.Errorf("cannot start bubblewrap: %w", err)
	}
	return b, nil
}

func (b *bubblewrap) openPipes() error {
	var errs [6]error
	theirs := make([]*os.File, 3)
	theirs[0], b.options, errs[0] = os.Pipe()
	b.info, theirs[1], errs[1] = os.Pipe()
	theirs[2], b.hold, errs[2] = os.Pipe()
	b.cmd.ExtraFiles = theirs
	b.stdin, errs[3] = b.cmd.StdinPipe()
	b.stdout, errs[4] = b.cmd.StdoutPipe()
	b.stderr, errs[5] = b.cmd.StderrPipe()
	return errors.Join(errs[:]...)
}

// dropRoot keeps the program from reading root's files.
func dropRoot(cmd *exec.Cmd) {
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	for _, pipe := range []*os.File{cmd.Stdin.(*os.File), cmd.Stdout.(*os.File), cmd.Stderr.(*os.File)} {
		_ = pipe.Chown(nobody, nobody) // only /dev/stdout and its like depend on it
	}
}

// setUp sends the options, and returns the id of the sandbox's first process.
func (b *bubblewrap) setUp(options []string) (int, error) {
	_, _ = b.options.WriteString(strings.Join(options, "\x00") + "\x00") // if it has ended, the reading fails
	_ = b.options.Close()
	var started struct {
		Pid int `json:"child-pid"`
	}
	err := json.NewDecoder(b.info).Decode(&started)
	return started.Pid, err
}

// release lets the program start.
func (b *bubblewrap) release() { _, _ = b.hold.WriteString("go") }

func (b *bubblewrap) close() { closeAll(b.options, b.info, b.hold) }

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
