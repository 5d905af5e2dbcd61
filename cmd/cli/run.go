package cli

import (
	"context"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/batch"
	"github.com/conductor/conductor/cmd/internal/batch/source"
	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/cmd/internal/manual"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

func runCommand(w *workspace.Workspace) *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run NAME [JSON]",
		Short: "Run a command",
		Long:  "Run a command and print its result. JSON is literal, @file, or - for standard input.",
		Example: `  conductor run slugify '{"text": "Crème brûlée"}'
  conductor run summarize --set text=@report.txt --set max_sentences=3
  conductor run translate --batch texts.csv --set target_language=French --out french.xlsx`,
		Args:              f.arguments,
		ValidArgsFunction: completeName(w),
		RunE:              func(cmd *cobra.Command, args []string) error { return f.run(cmd, w, args) },
	}
	f.declare(cmd)
	return cmd
}

type runFlags struct {
	detail detailFlags
	model  string
	dryRun bool
	sets   []string
	batch  batchFlags
	resume bool
}

func (f *runFlags) declare(cmd *cobra.Command) {
	f.detail.declare(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.model, "model", "", "ask the model `NAME` in place of the ones that the definitions name")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the first request to a model, and send nothing")
	flags.StringArrayVar(&f.sets, "set", nil, "set an input `field=value`, or field=@file (repeatable)")
	f.batch.declare(cmd, "run each row of a CSV, XLSX or JSON file at `PATH`, or each document of a folder or a glob")
	flags.BoolVar(&f.resume, "resume", false, "with --batch, reuse the results of the rows that an earlier run finished")
}

// detailFlags add to a result.
type detailFlags struct{ explain, trace bool }

func (f *detailFlags) declare(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.explain, "explain", false,
		"add evidence: each rule's outcome, where each value was found, and how each field was checked")
	cmd.Flags().BoolVar(&f.trace, "trace", false, "add every attempt, with its requests and its answer, even if refused")
}

func (f *detailFlags) options() (options []runtime.Option) {
	if f.explain {
		options = append(options, runtime.Explain())
	}
	if f.trace {
		options = append(options, runtime.Trace())
	}
	return options
}

// run is for `conductor run NAME` and for the short form, `conductor NAME`.
func (f *runFlags) run(cmd *cobra.Command, w *workspace.Workspace, args []string) error {
	ctx := cmd.Context()
	if err := w.ChooseModel(f.model); err != nil {
		return err
	}
	rt, c, err := w.Command(ctx, args[0])
	if exit.IsUsage(err) && !cmd.HasParent() {
		return suggestSubcommand(cmd, args[0], err)
	}
	if err != nil {
		return err
	}
	if err := f.arguments(cmd, args); err != nil {
		return err
	}
	if err := f.checkUsage(c, args); err != nil {
		return err
	}
	fields, err := input.ParseSet(ctx, f.sets, c.Input, w.Documents.Read)
	if err != nil {
		return err
	}
	if f.batch.path != "" || f.batch.outs != nil {
		return f.runBatch(ctx, w, rt, c, fields, args[1:])
	}
	in, err := input.JSON(ctx, firstOr(args[1:], "{}"))
	if err != nil {
		return err
	}
	documents := runtime.WithDocuments(fields.Documents...)
	if f.dryRun {
		return printFirstRequest(ctx, w, rt, c.Name, fields.Apply(in), documents)
	}
	var status console.Status
	options := append(f.detail.options(), runtime.Progress(status.Set), documents)
	result, err := w.Door(rt, w.Host(rt, true)).Run(ctx, c.Name, fields.Apply(in), options...)
	status.End()
	return printResult(result, err)
}

func printFirstRequest(
	ctx context.Context, w *workspace.Workspace, rt *runtime.Runtime, name string, in []byte, documents runtime.Option,
) error {
	request, err := rt.FirstRequest(ctx, name, in, documents)
	if err != nil {
		return err
	}
	body, err := w.Preview(request)
	if err != nil {
		return err
	}
	if !console.IsTerminal(os.Stdout) {
		return console.JSON(body)
	}
	var text strings.Builder
	parsed, _ := value.Parse(body) // a back end wrote it
	requestText(&text, "", parsed)
	return printReadable(text.String())
}

// runBatch also runs the one input of a call with --out.
func (f *runFlags) runBatch(
	ctx context.Context, w *workspace.Workspace, rt *runtime.Runtime, c *registry.Command, fields input.Fields,
	args []string,
) error {
	mayAsk := f.batch.path != "-" // or an answer would be taken from the rows
	b := &batch.Batch{
		Runtime: rt, Door: w.Door(rt, w.Host(rt, mayAsk)), Options: f.detail.options(), Read: w.Documents.Read,
		Fields: fields, Resume: f.resume, JournalDir: workspace.JournalDir(),
	}
	if f.batch.path == "" {
		in, err := input.JSON(ctx, firstOr(args, "{}"))
		if err != nil {
			return err
		}
		b.Source = source.Single(in)
	} else {
		var err error
		if b.Fingerprint, err = w.Fingerprint(ctx, rt, c.Name); err != nil {
			return err
		}
	}
	return f.batch.run(ctx, b, c, args)
}

// arguments takes any number after --batch, which a shell may have made of a glob.
func (f *runFlags) arguments(cmd *cobra.Command, args []string) error {
	if f.batch.path != "" {
		return arguments(1, math.MaxInt)(cmd, args)
	}
	return arguments(1, 2)(cmd, args)
}

func (f *runFlags) checkUsage(c *registry.Command, args []string) error {
	stdinReaders := 0
	for _, arg := range slices.Concat(args[1:], f.sets, []string{f.batch.path}) {
		if arg == "-" || arg == "@-" || strings.HasSuffix(arg, "=@-") {
			stdinReaders++
		}
	}
	hasInput := f.batch.path != "" || len(args) > 1 || len(f.sets) > 0
	switch {
	case stdinReaders > 1:
		return exit.Usagef("standard input can be read only once; pass the other value as @file")
	case f.batch.path != "" && !areFiles(args[1:]):
		return exit.Usagef("--batch takes the inputs from its file; give what they share with --set")
	case f.batch.outs != nil && f.dryRun:
		return exit.Usagef("--dry-run gives no result; leave out --out")
	case f.batch.path != "" && f.dryRun:
		return exit.Usagef("--dry-run shows one request; give it one input in place of --batch")
	case f.batch.path == "" && f.resume:
		return exit.Usagef("--resume goes with --batch FILE")
	case !hasInput && len(c.Input.Required()) > 0:
		return exit.Usagef("%s needs its input, as in: %s", c.Name, manual.Invocation(c))
	}
	return f.batch.checkUsage()
}

// suggestSubcommand is for a name that is no command, and may be a misspelt subcommand.
func suggestSubcommand(root *cobra.Command, name string, otherwise error) error {
	var names []string
	for _, sub := range root.Commands() {
		if !sub.Hidden {
			names = append(names, sub.Name())
		}
	}
	if meant := registry.Nearest(name, names); meant != "" {
		return exit.Usagef("unknown command %q; did you mean `conductor %s`?", name, meant)
	}
	return otherwise
}
