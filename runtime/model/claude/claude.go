// Package claude answers requests through the Claude Code command line, with
// one hermetic process for each.
package claude

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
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

// Backend runs Program, or `claude` from PATH when that is empty.
type Backend struct {
	Program string
	// Names maps a definition's names for models to the ones to ask for; "*" stands for all others.
	Names map[string]string
}

const (
	// Without a line of its own first, a prompt such as /cost runs as a command.
	lead = "The request follows.\n\n"
	// The envelope holds the answer twice.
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
		return "", &model.Error{Fault: model.Unavailable, Message: fmt.Sprintf(
			"this command needs a model, and the Claude Code program %q was not found; install it with `npm install -g @anthropic-ai/claude-code`, or set CONDUCTOR_CLAUDE to its path", name)}
	}
	return filepath.Abs(path)
}

// Complete runs one `claude -p`.
func (b Backend) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	unspent := model.Reply{CostUSD: new(0.0)}
	program, err := b.Find()
	if err != nil {
		return unspent, err
	}
	// The working folder is empty, so that no project's files reach the model.
	dir, err := os.MkdirTemp("", "conductor-")
	if err != nil {
		return unspent, noFolder(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	work, systemFile := filepath.Join(dir, "work"), filepath.Join(dir, "system.txt")
	if err := errors.Join(os.Mkdir(work, 0o700), os.WriteFile(systemFile, []byte(request.System), 0o600)); err != nil {
		return unspent, noFolder(err)
	}
	prompt, schema := lead+request.Prompt, value.Marshal(accepted(request.Schema))
	if len(schema) > maxSchemaArgument {
		prompt, schema = prompt+"\n\nThe answer must fit this JSON Schema:\n"+string(schema), []byte(`{"type":"object"}`)
	}
	limited, cancel := context.WithTimeout(ctx, request.Timeout)
	defer cancel()
	args := []string{"-p", "--output-format", "json", "--model", cmp.Or(b.Names[request.Model], b.Names["*"], request.Model), "--system-prompt-file", systemFile, "--json-schema", string(schema)}
	stdout, stderr, err := run(limited, program, append(args, hermeticFlags...), work, prompt)
	switch {
	case ctx.Err() != nil:
		return model.Reply{}, ctx.Err()
	case limited.Err() != nil:
		return model.Reply{}, model.TimedOut(request)
	case len(stdout) > maxOutput:
		return model.Reply{}, &model.Error{Fault: model.BadAnswer, Message: fmt.Sprintf("the reply is larger than the limit of %d MiB; be briefer", maxOutput>>20)}
	}
	return readEnvelope(stdout, stderr, err)
}

func noFolder(err error) error {
	return &model.Error{Fault: model.Unavailable, Message: fmt.Sprintf("cannot make a working folder for claude (%v); set TMPDIR to a writable folder", err)}
}

func run(ctx context.Context, program string, args []string, dir, stdin string) (stdout, stderr []byte, err error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
	// The first setting gives way to the user's own; the others do not.
	cmd.Env = append([]string{"CLAUDE_CODE_MAX_RETRIES=2"}, cmd.Environ()...)
	cmd.Env = append(cmd.Env, "CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1")
	out, errOut := &capped{room: maxOutput + 1}, &capped{room: 4096}
	cmd.Stdout, cmd.Stderr = out, errOut
	cmd.WaitDelay = 500 * time.Millisecond // a grandchild may hold the pipes open
	process.OwnGroup(cmd)
	cmd.Cancel = func() error { return process.KillGroup(cmd.Process) }
	if err := cmd.Start(); err != nil {
		return nil, nil, &model.Error{Fault: model.Unavailable, Message: fmt.Sprintf("cannot start claude (%v); install it again", err)}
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

// Status returns the program's version, and an error when it cannot answer
// requests. It makes no model call.
func (b Backend) Status(ctx context.Context) (version string, err error) {
	program, err := b.Find()
	if err != nil {
		return "", err
	}
	stdout, stderr, err := run(ctx, program, []string{"--version"}, os.TempDir(), "")
	if err != nil {
		return "", fmt.Errorf("`%s --version` failed (%w: %s); install Claude Code again", program, err, excerpt(stderr))
	}
	version = excerpt(stdout)
	stdout, _, _ = run(ctx, program, []string{"auth", "status"}, os.TempDir(), "")
	var status struct {
		LoggedIn bool `json:"loggedIn"`
	}
	if json.Unmarshal(stdout, &status) != nil || !status.LoggedIn {
		return version, errors.New(notLoggedIn)
	}
	return version, nil
}
