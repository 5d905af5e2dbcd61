// Package claude answers requests through the Claude Code command line, with
// one hermetic process for each.
package claude

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/internal/process"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/value"
)

// Backend runs Program, or `claude` from PATH when that is empty.
type Backend struct {
	Program string
	// Names maps a definition's names for models to the ones to ask for; "*" stands for all others.
	Names map[string]string
}

const (
	// Without a line of its own first, a prompt such as /cost runs as a command.
	lead = "The request follows.\n\n"
	// The stream holds the answer several times.
	maxOutput = 64 << 20
	// Windows allows 32 KB for a whole command line.
	maxSchemaArgument = 24 << 10
)

var hermeticFlags = []string{
	"--tools", "", "--setting-sources", "", "--no-session-persistence",
	"--safe-mode", "--strict-mcp-config", "--disable-slash-commands",
}

// Find returns the path of the program, or an error that says how to install it.
func (b Backend) Find() (string, error) {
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

// Complete runs one `claude -p`.
func (b Backend) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	unspent := model.Reply{CostUSD: new(0.0)}
	s, err := b.open()
	if err != nil {
		return unspent, err
	}
	defer s.close()
	systemFile := filepath.Join(s.dir, "system.txt")
	if err := os.WriteFile(systemFile, []byte(request.System), 0o600); err != nil {
		return unspent, noFolder(err)
	}
	prompt, schema := lead+request.Prompt, value.Marshal(accepted(request.Schema).Doc())
	if len(schema) > maxSchemaArgument {
		prompt, schema = prompt+"\n\nThe answer must fit this JSON Schema:\n"+string(schema), []byte(`{"type":"object"}`)
	}
	limited, cancel := context.WithTimeout(ctx, request.Timeout)
	defer cancel()
	// Only the stream has the answer as the model wrote it, with all its digits.
	args := []string{
		"-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages",
		"--model", cmp.Or(b.Names[request.Model], b.Names["*"], request.Model),
		"--system-prompt-file", systemFile, "--json-schema", string(schema),
	}
	stdout, stderr, err := s.run(limited, append(args, s.flags...), prompt)
	switch {
	case ctx.Err() != nil:
		return model.Reply{}, ctx.Err()
	case limited.Err() != nil:
		return model.Reply{}, model.TimedOut(request)
	case len(stdout) > maxOutput:
		message := fmt.Sprintf("the reply is larger than the limit of %d MiB; be briefer", maxOutput>>20)
		return model.Reply{}, &model.Error{Fault: model.BadAnswer, Message: message}
	}
	return s.readEnvelope(prompt, stdout, stderr, err)
}

// session is all that a run of the program gets: its login, its flags and a folder of its own.
type session struct {
	login
	program, dir string
	flags        []string
}

func (b Backend) open() (*session, error) {
	program, err := b.Find()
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
	cmd.Dir, cmd.Stdin = s.workDir(), strings.NewReader(stdin)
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

// Check implements model.Configured. It asks for the login with the flags and variables that a call has.
func (b Backend) Check(ctx context.Context, _ bool) (string, error) {
	s, err := b.open()
	if err != nil {
		return "", err
	}
	defer s.close()
	version, stderr, err := s.run(ctx, []string{"--version"}, "")
	if err != nil {
		return "", fmt.Errorf("`%s --version` failed (%w: %s); install Claude Code again", s.program, err, s.excerpt(stderr))
	}
	stdout, stderr, err := s.run(ctx, slices.Concat(s.flags, []string{"auth", "status"}), "")
	var status struct {
		LoggedIn                bool
		AuthMethod, APIProvider string
	}
	if json.Unmarshal(stdout, &status) != nil {
		return "", s.noEnvelope(stdout, stderr, err)
	} else if !status.LoggedIn {
		return "", errors.New(notLoggedIn)
	}
	return fmt.Sprintf("%s, logged in (%s, %s)", s.excerpt(version), status.AuthMethod, status.APIProvider), nil
}

// Fingerprint implements model.Configured.
func (b Backend) Fingerprint() string {
	login, _ := readLogin() // no call is answered then
	overrides := value.Marshal(login.settings.Get("modelOverrides"))
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(overrides, b.Program, b.Names, login.route())))
}
