package claude

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/internal/process"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/value"
)

var hermeticFlags = []string{
	"--tools", "", "--setting-sources", "", "--no-session-persistence",
	"--safe-mode", "--strict-mcp-config", "--disable-slash-commands",
}

// find returns the path of the program, or an error that says how to install it.
func (b Backend) find() (string, error) {
	name := b.Program
	if name == "" {
		name = "claude"
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", unavailable("this command needs a model, and the Claude Code program %q was not found; "+
			"install it with `npm install -g @anthropic-ai/claude-code`, or set CONDUCTOR_CLAUDE to its path", name)
	}
	return filepath.Abs(path)
}

// session is all that a run of the program gets: its login, its flags and a folder of its own.
type session struct {
	login
	program, dir string
	flags        []string
}

func (b Backend) open() (*session, error) {
	program, err := b.find()
	if err != nil {
		return nil, err
	}
	login, err := readLogin()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "conductor-")
	if err != nil {
		return nil, noFolder(err)
	}
	s := &session{login: login, program: program, dir: dir, flags: hermeticFlags}
	err = os.Mkdir(s.workDir(), 0o700)
	if err == nil && login.settings.Len() > 0 {
		// In a file, since other users can read a process's arguments.
		file := filepath.Join(dir, "settings.json")
		s.flags = append([]string{"--settings", file}, hermeticFlags...)
		err = os.WriteFile(file, value.Marshal(login.settings), 0o600)
	}
	if err != nil {
		s.close()
		return nil, noFolder(err)
	}
	return s, nil
}

// workDir is empty, so that no project's files reach the model.
func (s *session) workDir() string { return filepath.Join(s.dir, "work") }

func (s *session) close() { _ = os.RemoveAll(s.dir) }

func noFolder(err error) error {
	return unavailable("cannot make a working folder for claude (%v); set TMPDIR to a writable folder", err)
}

func unavailable(format string, detail any) error {
	return &model.Error{Fault: model.Unavailable, Message: fmt.Sprintf(format, detail), Unsent: true}
}

func (s *session) run(ctx context.Context, args []string, stdin string) (stdout, stderr []byte, err error) {
	cmd := exec.CommandContext(ctx, s.program, args...)
	cmd.Dir = s.workDir()
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Env = append(s.environment(), "PWD="+cmd.Dir)
	out, errOut := &capped{room: maxOutput + 1}, &capped{room: 4096}
	cmd.Stdout, cmd.Stderr = out, errOut
	cmd.WaitDelay = 500 * time.Millisecond // a grandchild may hold the pipes open
	process.OwnGroup(cmd)
	cmd.Cancel = func() error { return process.KillGroup(cmd.Process) }
	if err := cmd.Start(); err != nil {
		return nil, nil, unavailable("cannot start claude (%v); install it again", err)
	}
	err = cmd.Wait()
	_ = process.KillGroup(cmd.Process) // whatever it left running
	return out.data.Bytes(), errOut.data.Bytes(), err
}

// capped keeps the start of a stream and drains the rest.
type capped struct {
	data bytes.Buffer
	room int
}

func (c *capped) Write(p []byte) (int, error) {
	c.data.Write(p[:min(len(p), c.room-c.data.Len())])
	return len(p), nil
}
