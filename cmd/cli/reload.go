package cli

import (
	"context"
	"log/slog"
	"slices"

	"github.com/conductor/conductor/runtime/lockfile"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/gateway"
)

// reloader applies the config again when it, or a file that it names, changes.
type reloader struct {
	*app
	use config.Use
	// adapt gives the gateway's config of the file's.
	adapt   func(config.Config) gateway.Config
	changes <-chan struct{}
	watched []string
	stop    context.CancelFunc
	// log is set once the gateway runs.
	log    *slog.Logger
	pinned *lockfile.Lock
}

// watchFiles starts before the files are read, so that no change falls between. It reports whether there are other files now.
func (r *reloader) watchFiles(ctx context.Context, c config.Config) bool {
	defs, _ := r.userPaths()
	paths := slices.DeleteFunc(slices.Concat([]string{r.configPath()}, defs, c.Files()), func(path string) bool { return path == "" })
	if slices.Equal(paths, r.watched) {
		return false
	} else if r.stop != nil {
		defer r.stop()
	}
	var err error
	ctx, r.stop = context.WithCancel(ctx)
	if r.changes, err = watch(ctx, paths); err != nil {
		warnf("the config will not be loaded again when it changes: %v", err)
	}
	r.watched = paths
	return true
}

func (r *reloader) load(ctx context.Context, report func(compiler.Diagnostics)) (config.Config, error) {
	if r.watched == nil {
		r.watchFiles(ctx, config.Config{})
	}
	for {
		var diags compiler.Diagnostics
		c, err := r.loadConfig(ctx, r.use, func(found compiler.Diagnostics) { diags = found })
		if err != nil || !r.watchFiles(ctx, c) {
			if report(diags); err == nil {
				c.Lock, err = r.currentLock(c)
			}
			return c, err
		}
	}
}

// currentLock keeps the last one over a file that is damaged or gone, as it may be for a moment during a checkout.
func (r *reloader) currentLock(c config.Config) (*lockfile.Lock, error) {
	lock, err := lockOf(c)
	switch {
	case lock != nil:
		r.pinned = lock
	case r.log == nil:
		return nil, err
	case err != nil:
		r.log.Error("still serving with the last good lock file", "error", err)
	case r.pinned != nil:
		r.log.Warn("the lock file is gone; its tools stay pinned until a restart")
	}
	return r.pinned, nil
}

func logDiagnostics(log *slog.Logger, diags compiler.Diagnostics) {
	for _, d := range diags {
		level := map[string]slog.Level{"error": slog.LevelError, "warning": slog.LevelWarn}[d.Severity]
		log.Log(context.Background(), level, d.Message, "file", d.File, "at", []int{d.Line, d.Column}, "code", d.Code)
	}
}

// follow returns when ctx ends.
func (r *reloader) follow(ctx context.Context, g *gateway.Gateway, first config.Config) {
	log := g.Logger()
	r.log = log
	for {
		select {
		case <-r.hangUps:
		case _, open := <-r.changes:
			if !open {
				r.changes = nil
				continue
			}
		case <-ctx.Done():
			return
		}
		c, err := r.load(ctx, func(diags compiler.Diagnostics) { logDiagnostics(log, diags) })
		if err == nil {
			err = g.Apply(ctx, r.adapt(c))
		}
		switch {
		case ctx.Err() != nil:
		case err != nil:
			log.Error("still serving the last good config", "error", err)
		case r.use == config.ForServing && (c.Server.Address() != first.Server.Address() || (c.Server.TLS == nil) != (first.Server.TLS == nil)) || c.Telemetry != first.Telemetry || c.Ledger != first.Ledger:
			log.Warn("config reloaded, but the address, the use of TLS, the ledger and the telemetry change only at a restart")
		default:
			log.Info("config reloaded")
		}
	}
}
