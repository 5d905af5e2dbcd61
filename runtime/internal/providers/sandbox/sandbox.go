// Package sandbox is the provider type sandbox, which runs allowed programs under bubblewrap, and in no other way.
// Start at Kind. tool.go reads a call, layout.go says what the program sees, and run_linux.go runs it.
package sandbox

import (
	_ "embed"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/internal/providers/settings"
	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/provider"
)

//go:embed schema.json
var configSchema string

// Kind is the type sandbox.
var Kind = kind.Kind{
	Name:   "sandbox",
	Schema: settings.NewSchema(configSchema),
	New:    func() kind.Settings { return &config{} },
}

type config struct {
	// Programs are names or absolute paths.
	Programs       []string `json:"allow_commands"`
	ReadOnlyPaths  []string `json:"readOnlyPaths"`
	TimeoutSeconds int64    `json:"timeoutSeconds"`
	MemoryMB       int64    `json:"memoryMb"`
	MaxOutputBytes int64    `json:"maxResponseBytes"`
}

// sandbox is a config with the gateway's files and folders, which it hides.
type sandbox struct {
	*config
	private []string
}

func (c *config) Check(f *settings.Faults, path string) {
	for i, folder := range c.ReadOnlyPaths {
		if !mayBeShown(folder) {
			f.Add(settings.Path(path, "readOnlyPaths", i), "bad-value",
				"this must be an absolute path, other than /, and outside /proc, /dev, /sys, /run and /work")
		}
	}
	if _, err := exec.LookPath("bwrap"); err != nil {
		f.Warn(path+".type",
			"bubblewrap is not on PATH, so this provider refuses to start; install the package bubblewrap")
	}
}

func mayBeShown(folder string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(filepath.Clean(folder), "/"), "/")
	return filepath.IsAbs(folder) && !slices.Contains([]string{"", "proc", "dev", "sys", "run", "work"}, top)
}

func (*config) Secrets() kind.Secrets { return kind.Secrets{} }

func (c *config) Destination(string) kind.Destination {
	return kind.Destination{"readOnlyPaths": c.ReadOnlyPaths}
}

func (c *config) Provider(env kind.Env) (provider.Provider, error) {
	return toolset.New(env, 0, sandbox{config: c, private: env.Private}.load), nil
}

// CallTimeout implements kind.TimeLimited. A call may wait for its turn before it runs.
func (c *config) CallTimeout() time.Duration { return c.runTime() + time.Minute }

func (c *config) runTime() time.Duration { return time.Duration(c.TimeoutSeconds) * time.Second }

// memory is in bytes. It bounds the processes, and the work folder too.
func (c *config) memory() int64 { return c.MemoryMB << 20 }
