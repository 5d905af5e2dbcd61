package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime/local"
)

func routeCommand(w *workspace.Workspace) *cobra.Command {
	return &cobra.Command{
		Use:     "route GOAL JSON",
		Short:   "Have the command that fits a goal chosen and run",
		Example: `  conductor route 'make a URL slug' '{"text": "Crème brûlée"}'`,
		Args:    arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			door, in, err := doorAndInput(cmd.Context(), w, args[1])
			if err != nil {
				return err
			}
			return printResult(door.Route(cmd.Context(), args[0], in))
		},
	}
}

// doorAndInput is what route and plan start with.
func doorAndInput(ctx context.Context, w *workspace.Workspace, arg string) (*local.Door, []byte, error) {
	rt, err := w.Runtime(ctx)
	if err != nil {
		return nil, nil, err
	}
	in, err := input.JSON(ctx, arg)
	if err != nil {
		return nil, nil, err
	}
	return w.Door(rt, w.Host(rt, true)), in, nil
}
