package cli

import (
	"github.com/spf13/cobra"

	"github.com/conductor/conductor/runtime"
)

func (a *app) verify() *cobra.Command {
	var e explaining
	cmd := &cobra.Command{
		Use:     "verify NAME INPUT OUTPUT",
		Short:   "Check an answer that was made elsewhere",
		Long:    "Hold an answer to a command's schema and rules. INPUT and OUTPUT are JSON: literal, @file, or - for standard input.",
		Example: `  conductor verify extract_keywords '{"text": "Solar panels cut the bill."}' '{"keywords": ["solar panels"]}'`,
		Args:    arguments(3, 3), ValidArgsFunction: a.completeName,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if args[1] == "-" && args[2] == "-" {
				return usagef("only one of INPUT and OUTPUT can come from standard input; pass the other as @file")
			}
			rt, c, err := a.command(ctx, args[0])
			if err != nil {
				return err
			}
			input, err := inputArgument(ctx, args[1])
			if err != nil {
				return err
			}
			output, err := argumentData(ctx, args[2], runtime.MaxAnswer)
			if err != nil {
				return err
			}
			return printResult(a.door(rt, nil).Verify(ctx, c.Name, input, output, e.options()...))
		},
	}
	e.flags(cmd)
	return cmd
}
