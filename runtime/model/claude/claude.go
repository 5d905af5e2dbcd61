// Package claude answers requests through the Claude Code command line, with
// one hermetic process for each. Start at Backend.Complete. process.go runs the
// program, login.go passes the user's login on to it, and envelope.go reads its output.
package claude

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/internal/parts"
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
	args, prompt := b.invocation(request)
	limited, cancel := context.WithTimeout(ctx, request.Timeout)
	defer cancel()
	args = slices.Concat(args, []string{"--system-prompt-file", systemFile}, s.flags)
	stdout, stderr, err := s.run(limited, args, prompt)
	switch {
	case ctx.Err() != nil:
		return model.Reply{}, ctx.Err()
	case limited.Err() != nil:
		return model.Reply{}, model.TimedOut(request)
	case len(stdout) > maxOutput:
		message := fmt.Sprintf("the reply is larger than the limit of %d MiB; be briefer", maxOutput>>20)
		return model.Reply{}, &model.Error{Fault: model.BadAnswer, Message: message}
	}
	return s.readEnvelope(request.Prompt, stdout, stderr, err)
}

// invocation returns the arguments that depend on a request, and the standard input.
func (b Backend) invocation(request model.Request) (args []string, prompt string) {
	prompt = lead + request.Prompt
	schemaText := string(accepted(request.Schema).Doc().JSON())
	if len(schemaText) > maxSchemaArgument {
		prompt += "\n\nThe answer must fit this JSON Schema:\n" + schemaText
		schemaText = `{"type":"object"}`
	}
	// Only the stream has the answer as the model wrote it, with all its digits.
	args = []string{
		"-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages",
		"--model", b.modelName(request.Model), "--json-schema", schemaText,
	}
	if len(request.Images) > 0 {
		args = append(args, "--input-format", "stream-json")
		message := value.NewObject("role", "user", "content", parts.WithImages(prompt, request.Images, parts.Anthropic))
		prompt = string(value.NewObject("type", "user", "message", message).JSON()) + "\n"
	}
	if request.Effort != "" { // the program takes no temperature and no seed
		args = append(args, "--effort", request.Effort)
	}
	return args, prompt
}

// Preview implements model.Previewer. It leaves out the arguments that isolate the process.
func (b Backend) Preview(request model.Request) []byte {
	args, prompt := b.invocation(request)
	return value.NewObject("arguments", value.Encode(args), "system", request.System, "stdin", prompt).JSON()
}

func (b Backend) modelName(name string) string { return cmp.Or(b.Names[name], b.Names["*"], name) }

// Check implements model.Configured. It asks for the login with the flags and variables that a call has.
func (b Backend) Check(ctx context.Context, _ bool) (string, error) {
	s, err := b.open()
	if err != nil {
		return "", err
	}
	defer s.close()
	version, stderr, err := s.run(ctx, []string{"--version"}, "")
	if err != nil {
		said := s.excerpt(stderr)
		return "", fmt.Errorf("`%s --version` failed (%w: %s); install Claude Code again", s.program, err, said)
	}
	stdout, stderr, err := s.run(ctx, slices.Concat(s.flags, []string{"auth", "status"}), "")
	var status struct {
		LoggedIn                bool
		AuthMethod, APIProvider string
	}
	if json.Unmarshal(stdout, &status) != nil {
		return "", s.noEnvelope(stdout, stderr, err)
	}
	if !status.LoggedIn {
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
