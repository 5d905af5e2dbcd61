package cli

import (
	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime"
)

func verifyCommand(w *workspace.Workspace) *cobra.Command {
	var explain explainFlag
	cmd := &cobra.Command{
		Use:   "verify NAME INPUT OUTPUT",
		Short: "Check an answer that was made elsewhere",
		Long: "Hold an answer to a command's schema and rules. " +
			"INPUT and OUTPUT are JSON: literal, @file, or - for standard input.",
		Example: `  conductor verify extract_keywords '{"text": "Solar panels cut the bill."}' ` +
			`'{"keywords": ["solar panels"]}'`,
		Args:              arguments(3, 3),
		ValidArgsFunction: completeName(w),
	}
	explain.declare(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if args[1] == "-" && args[2] == "-" {
			return exit.Usagef("only one of INPUT and OUTPUT can come from standard input; pass the other as @file")
		}
		rt, c, err := w.Command(ctx, args[0])
		if err != nil {
			return err
		}
		in, err := input.JSON(ctx, args[1])
		if err != nil {
			return err
		}
		answer, err := input.Argument(ctx, args[2], runtime.MaxAnswer)
		if err != nil {
			return err
		}
		return printResult(w.Door(rt, nil).Verify(ctx, c.Name, in, answer, explain.options()...))
	}
	return cmd
}
