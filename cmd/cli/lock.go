package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/files"
	"github.com/conductor/conductor/cmd/internal/workspace"
)

func lockCommand(w *workspace.Workspace) *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "lock [PROVIDER...]",
		Short: "Record the upstreams' tool definitions, so that a changed one is held back",
		Long: "Start the providers of the config that --config names, " +
			"show how their tools differ from its lock file, and write that file.",
		RunE: func(cmd *cobra.Command, names []string) error { return lock(cmd.Context(), w, names, check) },
	}
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and fail if anything differs")
	return cmd
}

func lock(ctx context.Context, w *workspace.Workspace, names []string, onlyCheck bool) error {
	if w.ConfigPath() == "" {
		return exit.Usagef("name the gateway's config with --config or CONDUCTOR_CONFIG")
	}
	update, err := w.UpdateLock(ctx, names)
	if update.Exists {
		fmt.Print(strings.Join(update.Changes, ""))
	}
	if err != nil {
		return err
	}
	tools := console.Count(update.Tools, "tool")
	if onlyCheck {
		if len(update.Changes) > 0 || !update.Exists {
			return fmt.Errorf("%s lacks %s; review them, and run `conductor lock --config %s`",
				update.Path, console.Count(len(update.Changes), "change"), w.ConfigPath())
		}
		_, err = fmt.Printf("ok: %s as locked\n", tools)
		return err
	}
	if err := files.Replace(update.Path, update.Lock.Encode()); err != nil {
		return err
	}
	_, err = fmt.Printf("locked %s in %s\n", tools, update.Path)
	return err
}
