// Package supervise connects the supervisor to Claude Code. Launch starts Claude Code with the supervisor's plugin, and
// Hook answers each event that the plugin then sends. The supervising itself is behind runtime/supervisor.
package supervise

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/files"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/cmd/plugins"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/supervisor"
)

// The variables in which Launch tells the hooks about their run.
const (
	gatesVariable   = "CONDUCTOR_GATES"
	auditorVariable = "CONDUCTOR_AUDITOR_MODEL"
)

const (
	gatesFile           = "gates.json"
	modelNameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:/@[]"
)

// Launch runs Claude Code with args until it ends. auditor is the model that auditors run on, or "" for the default.
func Launch(ctx context.Context, w *workspace.Workspace, auditor string, args []string) error {
	program, err := exec.LookPath(cmp.Or(os.Getenv("CONDUCTOR_CLAUDE"), "claude"))
	if err != nil {
		return errors.New("claude is not on PATH; install it with `npm install -g @anthropic-ai/claude-code`, " +
			"or name it in CONDUCTOR_CLAUDE")
	}
	if strings.Trim(auditor, modelNameCharacters) != "" {
		return exit.Usagef("--auditor-model must be a model's name, such as haiku")
	}
	plugin, env, err := prepare(ctx, w, auditor)
	if err != nil {
		return err
	}
	args = append([]string{"--plugin-dir", plugin, "--agent", supervisor.Orchestrator}, args...)
	return runInForeground(program, args, env)
}

// prepare writes the plugin and the gates where no agent may write. It returns the plugin's folder and the hooks'
// variables.
func prepare(ctx context.Context, w *workspace.Workspace, auditor string) (plugin string, env []string, _ error) {
	// A hook cannot fail, so whatever it needs is tried here, where a fault can be told.
	gates, errGates := projectGates(ctx, w)
	_, errBuiltIn := builtInDefinitions(w)
	self, errSelf := os.Executable()
	home, errHome := filepath.Abs(workspace.Home())
	errLedger := w.Ledger.Ready()
	errClose := w.Ledger.Close()
	if err := cmp.Or(errGates, errBuiltIn, errSelf, errHome, errLedger, errClose); err != nil {
		return "", nil, err
	}

	folder, err := install(home, pluginFiles(gates, cmp.Or(auditor, "sonnet")))
	if err != nil {
		return "", nil, fmt.Errorf("cannot write the plugin: %w; set CONDUCTOR_HOME to a folder that you can write", err)
	}
	env = []string{
		"CONDUCTOR_BIN=" + self,
		"CONDUCTOR_HOME=" + home,
		gatesVariable + "=" + filepath.Join(folder, gatesFile),
		auditorVariable + "=" + auditor,
	}
	if path := w.ConfigPath(); path != "" {
		path, _ = filepath.Abs(path)
		env = append(env, "CONDUCTOR_CONFIG="+path)
	}
	return filepath.Join(folder, "conductor-supervisor"), env, nil
}

// pluginFiles returns the plugin and the project's gates, by their paths.
func pluginFiles(gates []registry.Gate, auditor string) map[string][]byte {
	content := map[string][]byte{}
	built := &registry.Registry{Format: registry.Format, Version: registry.Version, Gates: gates}
	content[gatesFile], _ = built.Encode() // they were read from JSON

	auditorLine := fmt.Appendf(nil, "\nmodel: %q\n", auditor)
	_ = fs.WalkDir(plugins.Supervisor, ".", func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			data, _ := plugins.Supervisor.ReadFile(path) // it is embedded
			content[path] = bytes.Replace(data, []byte("\nmodel: sonnet\n"), auditorLine, 1)
		}
		return nil
	})
	return content
}

// install names the folder after its content, since runs side by side may differ in their gates.
func install(home string, content map[string][]byte) (folder string, _ error) {
	digest := sha256.Sum256(fmt.Append(nil, content))
	folder = filepath.Join(home, "plugins", fmt.Sprintf("%.8x", digest))
	for name, data := range content {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", err
		}
		if err := files.Replace(path, data); err != nil {
			return "", err
		}
	}
	return folder, nil
}

// runInForeground hands the terminal to a program, and passes its exit code on.
func runInForeground(program string, args, env []string) error {
	// An interrupt is for the program, which gets it from the terminal too.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), env...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	err := cmd.Run()
	if errors.As(err, new(*exec.ExitError)) {
		return errors.Join(exit.ErrSilent, err)
	}
	return err
}
