package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/example"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/value"
)

func exampleCommand(w *workspace.Workspace) *cobra.Command {
	var f exampleFlags
	cmd := &cobra.Command{
		Use:   "example NAME INPUT",
		Short: "Add a refused or corrected answer to a definition's examples",
		Long: "Add an example to the file that defines a command, if `check` passes with it.\n" +
			"INPUT and each ANSWER are JSON: literal, @file, or - for standard input.",
		Example:           `  conductor example room '{"text": "In B4"}' --reject '{"room": "B5"}' --output '{"room": "B4"}'`,
		Args:              arguments(2, 2),
		ValidArgsFunction: completeName(w),
	}
	cmd.Flags().StringVar(&f.output, "output", "", "the right `ANSWER`, which must pass from now on")
	cmd.Flags().StringArrayVar(&f.rejects, "reject", nil, "a wrong `ANSWER`, which must be refused (repeatable)")
	cmd.Flags().BoolVar(&f.shot, "shot", false, "show the example to the model too")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		given, err := f.read(cmd.Context(), args[1])
		if err != nil {
			return err
		}
		path, err := example.Add(cmd.Context(), w, args[0], given)
		switch {
		case err != nil:
			return err
		case path == "":
			fmt.Println(args[0], "has this example already")
		default:
			fmt.Println("added an example to", console.OneLine(path))
		}
		return nil
	}
	return cmd
}

type exampleFlags struct {
	output  string
	rejects []string
	shot    bool
}

// read returns the example as a definition has it.
func (f *exampleFlags) read(ctx context.Context, inputArgument string) (*value.Object, error) {
	if f.output == "" && (f.rejects == nil || f.shot) {
		return nil, exit.Usagef("give the right answer with --output, or a wrong one with --reject; --shot needs --output")
	}
	in, err := valueOf(ctx, "INPUT", inputArgument)
	if err != nil {
		return nil, err
	}
	given := value.NewObject("input", in)
	if f.output != "" {
		output, err := valueOf(ctx, "--output", f.output)
		if err != nil {
			return nil, err
		}
		given.Set("output", output)
	}
	for _, argument := range f.rejects {
		answer, err := valueOf(ctx, "--reject", argument)
		if err != nil {
			return nil, err
		}
		given.Set("rejects", append(given.List("rejects"), answer))
	}
	if f.shot {
		given.Set("shot", true)
	}
	return given, nil
}

func valueOf(ctx context.Context, what, argument string) (value.Value, error) {
	data, err := input.Argument(ctx, argument, runtime.MaxInput)
	if err != nil {
		return nil, err
	}
	parsed, err := value.Parse(data)
	if err != nil {
		return nil, exit.Usagef("%s: %w; pass JSON in single quotes, or @file", what, err)
	}
	return parsed, nil
}
