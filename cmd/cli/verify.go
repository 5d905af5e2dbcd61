package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/batch"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime"
)

func verifyCommand(w *workspace.Workspace) *cobra.Command {
	var detail detailFlags
	var rows batchFlags
	cmd := &cobra.Command{
		Use:   "verify NAME INPUT OUTPUT",
		Short: "Check an answer that was made elsewhere",
		Long: "Hold an answer to a command's schema and rules. " +
			"INPUT and OUTPUT are JSON: literal, @file, or - for standard input.",
		Example: `  conductor verify extract_keywords '{"text": "Solar panels cut the bill."}' ` +
			`'{"keywords": ["solar panels"]}'`,
		Args:              arguments(1, 3),
		ValidArgsFunction: completeName(w),
	}
	detail.declare(cmd)
	rows.declare(cmd, "check each {input, output} of a JSON file at `PATH`, or each row of a CSV or XLSX file")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if err := rows.checkUsage(); err != nil {
			return err
		}
		if rows.path != "" {
			return verifyBatch(ctx, w, args, &rows, detail.options())
		}
		if rows.outs != nil {
			return exit.Usagef("verify takes --out only with --batch FILE")
		}
		if err := arguments(3, 3)(cmd, args); err != nil {
			return err
		}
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
		return printResult(w.Door(rt, nil).Verify(ctx, c.Name, in, answer, detail.options()...))
	}
	return cmd
}

func verifyBatch(ctx context.Context, w *workspace.Workspace, args []string, f *batchFlags, o []runtime.Option) error {
	if len(args) > 1 {
		return exit.Usagef("--batch takes the inputs and the answers from its file; give the command's name alone")
	}
	rt, c, err := w.Command(ctx, args[0])
	if err != nil {
		return err
	}
	return f.run(ctx, &batch.Batch{Runtime: rt, Door: w.Door(rt, nil), Options: o, Verify: true}, c, nil)
}
