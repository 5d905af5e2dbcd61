package cli

import (
	"context"
	"fmt"

	"github.com/conductor/conductor/runtime/local"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/registry"
)

// compilePlan needs no process of its own: a plan is JSON with JSON Schemas, so it evaluates no CUE.
func (a *app) compilePlan(definition []byte, layers []*registry.Registry) (*registry.Registry, []string) {
	files := []compiler.File{{Path: "plan.json", Data: definition}}
	compiled, diags := compiler.Compile(files, compiler.Options{Base: layers, Functions: a.Functions})
	var faults []string
	for _, d := range diags {
		if source := []rune(d.Source); d.Severity == "error" {
			from := min(len(source), max(0, d.Column-d.SourceColumn))
			faults = append(faults, fmt.Sprintf("at `%.40s`: %s", string(source[from:]), d.Message))
		}
	}
	return compiled, faults
}

func (a *app) goalCommand(
	cmd *cobra.Command, run func(door *local.Door, ctx context.Context, words string, input []byte) (local.Result, error),
) *cobra.Command {
	cmd.Args = arguments(2, 2)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		rt, err := a.runtime(cmd.Context())
		if err != nil {
			return err
		}
		input, err := inputArgument(cmd.Context(), args[1])
		if err != nil {
			return err
		}
		return printResult(run(a.door(rt, a.host(rt, true)), cmd.Context(), args[0], input))
	}
	return cmd
}

func (a *app) route() *cobra.Command {
	return a.goalCommand(&cobra.Command{
		Use: "route GOAL JSON", Short: "Have the command that fits a goal chosen and run",
		Example: `  conductor route 'make a URL slug' '{"text": "Crème brûlée"}'`,
	}, (*local.Door).Route)
}

func (a *app) plan() *cobra.Command {
	var keepInput bool
	cmd := a.goalCommand(&cobra.Command{
		Use: "plan GOAL JSON", Short: "Have several commands composed for a goal, and run",
		Example: `  conductor plan 'the links and the keywords of this page' @page.json`,
	}, func(door *local.Door, ctx context.Context, words string, input []byte) (local.Result, error) {
		return door.Plan(ctx, words, input, keepInput)
	})
	cmd.Flags().BoolVar(&keepInput, "keep-input", false, "keep the input and output with the plan, as its example")
	return cmd
}
