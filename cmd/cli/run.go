package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/manual"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
)

type running struct {
	explaining
	sets   []string
	batch  string
	resume bool
}

func (r *running) flags(cmd *cobra.Command) {
	r.explaining.flags(cmd)
	cmd.Flags().StringArrayVar(&r.sets, "set", nil, "set an input `field=value`, or field=@file (repeatable)")
	cmd.Flags().StringVar(&r.batch, "batch", "", "run each line of a JSON Lines `FILE`, or of - for standard input")
	cmd.Flags().BoolVar(&r.resume, "resume", false, "with --batch, reuse the results of the lines that an earlier run finished")
}

// explaining is the --explain flag.
type explaining struct{ explain bool }

func (e *explaining) flags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&e.explain, "explain", false, "add evidence: each rule's outcome, where each value was found, and how each field was checked")
}

func (e *explaining) options() []runtime.Option {
	if e.explain {
		return []runtime.Option{runtime.Explain()}
	}
	return nil
}

func (a *app) run() *cobra.Command {
	var r running
	cmd := &cobra.Command{
		Use:   "run NAME [JSON]",
		Short: "Run a command",
		Long:  "Run a command and print its result. JSON is literal, @file, or - for standard input.",
		Example: `  conductor run slugify '{"text": "Crème brûlée"}'` + "\n" +
			"  conductor run summarize --set text=@report.txt --set max_sentences=3\n" +
			"  conductor run translate --batch lines.jsonl --set target_language=French > results.jsonl",
		Args: arguments(1, 2), ValidArgsFunction: a.completeName,
		RunE: func(cmd *cobra.Command, args []string) error { return r.run(cmd, a, args) },
	}
	r.flags(cmd)
	return cmd
}

func (r *running) run(cmd *cobra.Command, a *app, args []string) error {
	ctx := cmd.Context()
	rt, c, err := a.command(ctx, args[0])
	if errors.As(err, &usageError{}) && !cmd.HasParent() {
		return misspeltSubcommand(cmd, args[0], err)
	} else if err != nil {
		return err
	}
	if err := arguments(1, 2)(cmd, args); err != nil {
		return err
	}
	if err := r.checkUsage(c, args); err != nil {
		return err
	}
	settings, err := readSettings(ctx, r.sets, c.Input)
	if err != nil {
		return err
	}
	door := a.door(rt, a.host(rt, r.batch != "-"))
	if r.batch != "" {
		b := &batch{rt: rt, door: door, command: c, path: r.batch, settings: settings, atOnce: rt.MaxModelCalls(), options: r.options()}
		if b.fingerprint, err = a.fingerprint(ctx, rt, c.Name); err != nil {
			return err
		}
		return b.run(ctx, r.resume)
	}
	input := []byte("{}")
	if len(args) > 1 {
		if input, err = inputArgument(ctx, args[1]); err != nil {
			return err
		}
	}
	return printResult(door.Run(ctx, c.Name, settings.apply(input), r.options()...))
}

func (r *running) checkUsage(c *registry.Command, args []string) error {
	readers := 0
	for _, arg := range slices.Concat(args[1:], r.sets, []string{r.batch}) {
		if arg == "-" || arg == "@-" || strings.HasSuffix(arg, "=@-") {
			readers++
		}
	}
	switch {
	case readers > 1:
		return usagef("standard input can be read only once; pass the other value as @file")
	case r.batch != "" && len(args) > 1:
		return usagef("--batch takes the inputs from its file; give what they share with --set")
	case r.batch == "" && r.resume:
		return usagef("--resume goes with --batch FILE")
	case r.batch == "" && len(args) == 1 && len(r.sets) == 0 && len(c.Input.Required()) > 0:
		return usagef("%s needs its input, as in: %s", c.Name, manual.Invocation(c))
	}
	return nil
}

func misspeltSubcommand(root *cobra.Command, name string, otherwise error) error {
	var names []string
	for _, sub := range root.Commands() {
		if !sub.Hidden {
			names = append(names, sub.Name())
		}
	}
	if meant := registry.Nearest(name, names); meant != "" {
		return usagef("unknown command %q; did you mean `conductor %s`?", name, meant)
	}
	return otherwise
}
