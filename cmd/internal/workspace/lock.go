package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/runtime/gateway"
	"github.com/conductor/conductor/runtime/lockfile"
	"github.com/conductor/conductor/runtime/registry"
)

// readLock returns nil if there is no such file.
func readLock(path string) (*lockfile.Lock, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	data, err := input.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lock, err := lockfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("cannot use the lock file %s: %w", path, err)
	}
	return lock, nil
}

// LockOf returns the lock that a config is served with, or nil if it has none and needs none.
func LockOf(c config.Config) (*lockfile.Lock, error) {
	lock, err := readLock(c.LockFile)
	if lock == nil && err == nil && c.NeedsLock {
		const advice = "run `conductor lock --config FILE`, or mend lockFile"
		return nil, fmt.Errorf("the lock file %s does not exist; %s", c.LockFile, advice)
	}
	return lock, err
}

// LockUpdate is what the lock file would hold for the upstreams as they are now.
type LockUpdate struct {
	Path string
	Lock *lockfile.Lock
	// Exists is set if there is a file at Path already.
	Exists bool
	// Changes describes each difference from that file.
	Changes []string
	// Tools counts those of the providers that were asked.
	Tools int
}

// UpdateLock asks the named providers for their tools, or all that have an upstream. It writes nothing. Beside an
// error, it returns the changes that it had found by then.
func (w *Workspace) UpdateLock(ctx context.Context, names []string) (LockUpdate, error) {
	c, lock, err := w.loadProviders(ctx)
	if err != nil {
		return LockUpdate{}, err
	}
	exists := lock != nil
	if !exists {
		lock = lockfile.New()
	}
	update := LockUpdate{Path: c.LockFile, Lock: lock, Exists: exists}

	pinnable := pinnableNames(c)
	if pinnable == nil && len(lock.Providers) == 0 {
		return update, exit.Usagef("%s has no upstream to pin; name the gateway's config with --config", w.ConfigPath())
	}
	if len(names) == 0 {
		names = pinnable
		gone := func(name string, _ lockfile.Pinned) bool { return !slices.Contains(pinnable, name) }
		maps.DeleteFunc(lock.Providers, gone)
	}
	for _, name := range names {
		if !slices.Contains(pinnable, name) {
			suggestion := registry.Suggest(name, pinnable)
			return update, exit.Usagef("the config has no provider %q with an upstream to pin%s", name, suggestion)
		}
	}

	o := w.GatewayOptions()
	o.CacheDir = "" // what is locked must be what the upstream says now
	g, err := w.startProviders(ctx, c, o, func(p gateway.ProviderConfig) bool { return slices.Contains(names, p.Name) })
	if err != nil {
		return update, err
	}
	for _, name := range names {
		offered, err := g.Offered(name)
		if err != nil {
			return update, fmt.Errorf("%w; nothing was written, and `conductor lock PROVIDER` locks the others", err)
		}
		update.Changes = append(update.Changes, lock.Providers[name].Changes(name, offered)...)
		update.Tools += len(offered.Tools)
		lock.Providers[name] = offered
	}
	return update, nil
}

func pinnableNames(c config.Config) (names []string) {
	for _, p := range c.Providers {
		if p.Pinnable() {
			names = append(names, p.Name)
		}
	}
	return names
}
