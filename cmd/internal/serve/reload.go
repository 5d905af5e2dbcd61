package serve

import (
	"context"
	"log/slog"
	"os"
	"slices"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/watch"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/gateway"
	"github.com/conductor/conductor/runtime/lockfile"
)

// reloader applies the config again when it, a file that it names, or a definition changes.
type reloader struct {
	w *workspace.Workspace
	// use is ForServing over HTTP, and ForProviders on standard input and output.
	use config.Use
	// hangUps, if set, ask for a reload.
	hangUps <-chan os.Signal

	watched      []string
	changes      <-chan struct{}
	stopWatching context.CancelFunc

	// log is set once the gateway runs.
	log      *slog.Logger
	lastLock *lockfile.Lock
}

// load reads the config with its lock. A file is watched before it is read, so that no change falls between: if the
// config names files that were not watched yet, it is read once more.
func (r *reloader) load(ctx context.Context) (config.Config, compiler.Diagnostics, error) {
	if r.watched == nil {
		r.watch(ctx, r.pathsOf(config.Config{}))
	}
	for {
		c, diags, err := r.w.LoadConfig(ctx, r.use)
		if err != nil {
			return c, diags, err
		}
		if paths := r.pathsOf(c); !slices.Equal(paths, r.watched) {
			r.watch(ctx, paths)
			continue
		}
		c.Lock, err = r.currentLock(c)
		return c, diags, err
	}
}

func (r *reloader) pathsOf(c config.Config) []string {
	paths := slices.Concat([]string{r.w.ConfigPath()}, r.w.Definitions().Paths, c.Files())
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// watch watches the paths in place of the earlier ones.
func (r *reloader) watch(ctx context.Context, paths []string) {
	ctx, stop := context.WithCancel(ctx)
	changes, err := watch.Changes(ctx, paths, workspace.Home())
	if err != nil {
		console.Warnf("the config will not be loaded again when it changes: %v", err)
	}
	if r.stopWatching != nil {
		r.stopWatching()
	}
	r.watched = paths
	r.changes = changes
	r.stopWatching = stop
}

// currentLock keeps the last one over a file that is damaged or gone, as it may be for a moment during a checkout.
func (r *reloader) currentLock(c config.Config) (*lockfile.Lock, error) {
	lock, err := workspace.LockOf(c)
	switch {
	case lock != nil:
		r.lastLock = lock
	case r.log == nil: // nothing is being served yet
		return nil, err
	case err != nil:
		r.log.Error("still serving with the last good lock file", "error", err)
	case r.lastLock != nil:
		r.log.Warn("the lock file is gone; its tools stay pinned until a restart")
	}
	return r.lastLock, nil
}

// gatewayConfig returns what is served of a config.
func (r *reloader) gatewayConfig(c config.Config) gateway.Config {
	if r.use == config.ForServing {
		return c.Config
	}
	return withCommands(c.Config)
}

// follow keeps g, which started with the config first, up to date until ctx ends.
func (r *reloader) follow(ctx context.Context, g *gateway.Gateway, first config.Config) {
	r.log = g.Logger()
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.hangUps:
			r.reload(ctx, g, first)
		case _, open := <-r.changes:
			if open {
				r.reload(ctx, g, first)
			} else {
				r.changes = nil
			}
		}
	}
}

func (r *reloader) reload(ctx context.Context, g *gateway.Gateway, first config.Config) {
	c, diags, err := r.load(ctx)
	logDiagnostics(r.log, diags)
	if err == nil {
		err = g.Apply(ctx, r.gatewayConfig(c))
	}
	switch {
	case ctx.Err() != nil: // the server is stopping, which is no fault of the config's
	case err != nil:
		r.log.Error("still serving the last good config", "error", err)
	case r.needsRestart(first, c):
		r.log.Warn("config reloaded, but the address, the use of TLS, the ledger and the telemetry " +
			"change only at a restart")
	default:
		r.log.Info("config reloaded")
	}
}

func (r *reloader) needsRestart(first, now config.Config) bool {
	if now.Telemetry != first.Telemetry || now.Ledger != first.Ledger {
		return true
	}
	moved := now.Server.Address() != first.Server.Address()
	switchedTLS := (now.Server.TLS == nil) != (first.Server.TLS == nil)
	return r.use == config.ForServing && (moved || switchedTLS)
}

func logDiagnostics(log *slog.Logger, diags compiler.Diagnostics) {
	for _, d := range diags {
		level := slog.LevelInfo
		switch d.Severity {
		case "error":
			level = slog.LevelError
		case "warning":
			level = slog.LevelWarn
		}
		log.Log(context.Background(), level, d.Message, "file", d.File, "at", []int{d.Line, d.Column}, "code", d.Code)
	}
}
