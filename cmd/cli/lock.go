package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/lockfile"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/cmd/internal/files"
	"github.com/conductor/conductor/runtime/gateway"
	"github.com/conductor/conductor/runtime/registry"
)

// readLock returns nil if there is no such file.
func readLock(path string) (*lockfile.Lock, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	lock, err := lockfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("cannot use the lock file %s: %w", path, err)
	}
	return lock, nil
}

// lockOf returns the lock that a config is served with, or nil.
func lockOf(c config.Config) (*lockfile.Lock, error) {
	lock, err := readLock(c.LockFile)
	if lock == nil && err == nil && c.NeedsLock {
		err = fmt.Errorf("the lock file %s does not exist; run `conductor lock --config FILE`, or mend lockFile", c.LockFile)
	}
	return lock, err
}

func (a *app) lock() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use: "lock [PROVIDER...]", Short: "Record the upstreams' tool definitions, so that a changed one is held back",
		Long: "Start the providers of the config that --config names, show how their tools differ from its lock file, and write that file.",
		RunE: func(cmd *cobra.Command, names []string) error {
			if a.configPath() == "" {
				return usagef("name the gateway's config with --config or CONDUCTOR_CONFIG")
			}
			c, err := a.loadConfig(cmd.Context(), config.ForProviders, printErrors)
			if err != nil {
				return err
			}
			return a.relock(cmd.Context(), c, names, check)
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and fail if anything differs")
	return cmd
}

func (a *app) relock(ctx context.Context, c config.Config, names []string, check bool) error {
	old, err := readLock(c.LockFile)
	if err != nil {
		return err
	}
	var pinnable []string
	for _, p := range c.Providers {
		if p.Pinnable() {
			pinnable = append(pinnable, p.Name)
		}
	}
	if pinnable == nil && (old == nil || len(old.Providers) == 0) {
		return usagef("%s has no upstream to pin; name the gateway's config with --config", a.configPath())
	}
	lock := cmp.Or(old, lockfile.New())
	if len(names) == 0 {
		names = pinnable
		maps.DeleteFunc(lock.Providers, func(name string, _ lockfile.Pinned) bool { return !slices.Contains(names, name) })
	}
	for _, name := range names {
		if !slices.Contains(pinnable, name) {
			return usagef("the config has no provider %q with an upstream to pin%s", name, registry.Suggest(name, pinnable))
		}
	}
	a.local.uncached = true // what is locked must be what the upstream says now
	g, err := a.startProviders(ctx, c, func(p gateway.ProviderConfig) bool { return slices.Contains(names, p.Name) })
	if err != nil {
		return err
	}
	changes, tools := 0, 0
	for _, name := range names {
		now, err := g.Offered(name)
		if err != nil {
			return fmt.Errorf("%w; nothing was written, and `conductor lock PROVIDER` locks the others", err)
		}
		diffs := lock.Providers[name].Changes(name, now)
		if changes, tools, lock.Providers[name] = changes+len(diffs), tools+len(now.Tools), now; old != nil {
			fmt.Print(strings.Join(diffs, ""))
		}
	}
	switch {
	case check && (changes > 0 || old == nil):
		return fmt.Errorf("%s lacks %s; review them, and run `conductor lock --config %s`", c.LockFile, counted(changes, "change"), a.configPath())
	case check:
		_, err = fmt.Printf("ok: %s as locked\n", counted(tools, "tool"))
	default:
		if err = files.Replace(c.LockFile, lock.Encode()); err == nil {
			_, err = fmt.Printf("locked %s in %s\n", counted(tools, "tool"), c.LockFile)
		}
	}
	return err
}
