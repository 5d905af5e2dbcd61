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

// limit is the cause of a run that was ended.
type limit string

func (l limit) Error() string { return string(l) }

// capped ends the run once it is full.
type capped struct {
	data []byte
	room int64
	end  context.CancelCauseFunc
}

func (c *capped) Write(p []byte) (int, error) {
	taken := min(int64(len(p)), c.room)
	if c.data, c.room = append(c.data, p[:taken]...), c.room-taken; taken < int64(len(p)) {
		c.end(limit("output"))
	}
	return len(p), nil
}

func (c *capped) String() string { return strings.ToValidUTF8(string(c.data), "\uFFFD") }

func (o Options) run(ctx context.Context, j job) (outcome, error) {
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return outcome{}, errors.New("bubblewrap is not on PATH, and nothing runs unconfined; install the package bubblewrap, 0.8 or later")
	}
	running, end := context.WithCancelCause(ctx)
	defer end(nil)
	defer time.AfterFunc(j.time, func() { end(limit("time")) }).Stop()
	// The options go through a pipe, since a command line is there for all to see.
	optionsIn, options, errOptions := os.Pipe()
	info, infoOut, errInfo := os.Pipe()
	holdIn, hold, errHold := os.Pipe()
	defer closeAll(options, info, hold)
	cmd := exec.CommandContext(running, program, append([]string{"--args", "3", "--info-fd", "4", "--block-fd", "5", "--"}, j.command...)...)
	stdout, stderr := &capped{room: o.Output, end: end}, &capped{room: o.Output, end: end}
	// bubblewrap is the sandbox's first process, whose environment the others can read.
	cmd.Env, cmd.Dir, cmd.ExtraFiles = []string{}, "/", []*os.File{optionsIn, infoOut, holdIn}
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	notes, errNotes := cmd.StderrPipe()
	if err = errors.Join(errOptions, errInfo, errHold, errIn, errOut, errNotes); err != nil {
		closeAll(cmd.ExtraFiles...)
		return outcome{}, err
	}
	process.OwnGroup(cmd)
	if cmd.Cancel = func() error { return process.KillGroup(cmd.Process) }; os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody} // or it would read root's files
		for _, pipe := range []*os.File{cmd.Stdin.(*os.File), cmd.Stdout.(*os.File), cmd.Stderr.(*os.File)} {
			_ = pipe.Chown(nobody, nobody) // only /dev/stdout and its like depend on it
		}
	}
	err = cmd.Start()
	if closeAll(cmd.ExtraFiles...); err != nil {
		return outcome{}, fmt.Errorf("cannot start bubblewrap: %w", err)
	}
	var streams sync.WaitGroup
	go func() { _, _ = io.WriteString(in, j.stdin); _ = in.Close() }()
	streams.Go(func() { _, _ = io.Copy(stdout, out) })
	streams.Go(func() { _, _ = io.Copy(stderr, notes) })
	_, _ = options.WriteString(strings.Join(o.layout(j), "\x00") + "\x00") // if it has ended, Wait tells
	closeAll(options)
	var started struct {
		Pid int `json:"child-pid"`
	}
	if err = json.NewDecoder(info).Decode(&started); err == nil {
		err = o.restrain(running, started.Pid, end)
	}
	if err == nil {
		_, _ = hold.WriteString("go")
	} else {
		end(nil)
	}
	streams.Wait()
	_ = cmd.Wait() // the state has the code
	ended, reached := outcome{ExitCode: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}, limit("")
	if errors.As(context.Cause(running), &reached) {
		ended.Limit = string(reached)
	} else if err = cmp.Or(err, blindness(running)); err != nil {
		return ended, fmt.Errorf("bubblewrap cannot confine a program here (%s); it needs version 0.8 or later, and user namespaces", cmp.Or(strings.TrimSpace(ended.Stderr), err.Error()))
	}
	return ended, context.Cause(ctx)
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
