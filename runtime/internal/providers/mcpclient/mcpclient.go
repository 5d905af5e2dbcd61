// Package mcpclient is the provider type mcp: a client of another MCP server, whose messages it passes on unchanged.
//
// Start at Kind, and then at connection.go. A connection lasts from a start to a loss, and has a link for each
// generation of the protocol that the server speaks. A link matches replies to requests (link.go) and routes what else
// the server sends (receive.go), over one of three transports: stdio.go, streamable.go and sse.go.
package mcpclient

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/conductor/conductor/runtime/internal/process"
	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/providers/settings"
	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/provider"
)

//go:embed schema.json
var configSchema string

// Kind is the type mcp.
var Kind = kind.Kind{
	Name:     "mcp",
	Schema:   settings.NewSchema(configSchema, remote.AccessSchema),
	New:      func() kind.Settings { return &config{} },
	Pinnable: true,
}

type config struct {
	Transport string `json:"transport"`
	Protocol  string `json:"protocol"`

	Command    string            `json:"command"`
	Args       []string          `json:"args"`
	Cwd        string            `json:"cwd"`
	Env        map[string]string `json:"env"`
	InheritEnv bool              `json:"inheritEnv"`

	URL string `json:"url"`
	remote.Access
}

func (c *config) Check(f *settings.Faults, path string) {
	c.Access.Check(f, path)
	if err := c.MissingProgram(); err != nil && c.Command != "" {
		f.Warn(path+".command", "%v", err)
	}
}

func (c *config) Secrets() kind.Secrets {
	found := c.SecretsAt(c.URL)
	found.Named = append(found.Named, c.Env)
	found.Texts = append(found.Texts, strings.Join(c.Args, " "))
	for _, variable := range c.environment() {
		name, text, _ := strings.Cut(variable, "=")
		found.Values = append(found.Values, redact.InSetting(name, text)...)
	}
	return found
}

func (c *config) Destination(string) kind.Destination {
	return kind.Destination{
		"command": c.Command, "args": c.Args, "cwd": c.Cwd, "env": c.Env, "inheritEnv": c.InheritEnv,
		"url": c.URL, "auth": c.Auth, "headers": c.Headers,
	}
}

func (c *config) Provider(env kind.Env) (provider.Provider, error) {
	return &upstream{config: c, env: env}, nil
}

// MissingProgram implements kind.Program.
func (c *config) MissingProgram() error {
	if c.Transport != "stdio" {
		return nil
	}
	if info, err := os.Stat(cmp.Or(c.Cwd, ".")); err != nil || !info.IsDir() {
		return fmt.Errorf("its cwd %q is no folder", c.Cwd)
	}
	program := c.Command
	isRelativePath := filepath.Base(program) != program && !filepath.IsAbs(program)
	if c.Cwd != "" && isRelativePath {
		program, _ = filepath.Abs(filepath.Join(c.Cwd, program))
	}
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("the command %q is not on PATH; install it, and give its arguments under args", c.Command)
	}
	return nil
}

// environment returns that of the server's program.
func (c *config) environment() []string {
	variables := process.MinimalEnvironment()
	if c.InheritEnv {
		variables = os.Environ()
	}
	for name, text := range c.Env {
		variables = append(variables, name+"="+text)
	}
	return variables
}
