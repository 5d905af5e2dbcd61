package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/eval"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/files"
	"github.com/conductor/conductor/cmd/internal/workspace"
)

func evalCommand(w *workspace.Workspace) *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval [NAME...]",
		Short: "Measure a command on cases, and compare models or versions of it",
		Long: "Run cases through one plain model call and through the loop, and judge both against the expected values.\n" +
			"With --against or several --model, compare those instead.\n" +
			"The cases are the command's shipped set, its examples, or a file. This asks a model many times.",
		Example: `  conductor eval triage_ticket --model haiku --model sonnet --html report.html
  conductor eval my_command --defs defs --cases cases.jsonl --against HEAD --min 90%`,
		ValidArgsFunction: completeName(w),
		RunE: func(cmd *cobra.Command, names []string) error {
			for _, name := range []string{"cases", "baseline", "junit", "html"} {
				// An unset variable in a CI script must not turn a check off.
				if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
					return exit.Usagef("--%s is empty; name a file, or leave the flag out", name)
				}
			}
			return f.run(cmd.Context(), w, names)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.cases, "cases", "", "read cases of {input, output} from a `FILE` of JSON Lines, or a JSON array")
	flags.StringArrayVar(&f.models, "model", nil, "ask the model `NAME` in place of the definition's (repeatable)")
	flags.StringArrayVar(&f.versions, "against", nil,
		"compare with another `VERSION` of the definitions: a path or a git revision (repeatable)")
	flags.IntVar(&f.repeat, "repeat", 1, "run each case `N` times, to show how stable it is")
	flags.Func("min", "exit with 1 if less than this `RATE` is right, such as 90%", rateInto(&f.limits.Min))
	flags.Func("max-wrong", "exit with 1 if more than this `RATE` is wrong", rateInto(&f.limits.MaxWrong))
	flags.StringVar(&f.baseline, "baseline", "", "exit with 1 if a case does worse than in this `FILE` from --json")
	flags.StringVar(&f.junit, "junit", "", "write a JUnit report to `FILE`")
	flags.StringVar(&f.html, "html", "", "write a report with a chart to `FILE`")
	flags.BoolVar(&f.dryRun, "dry-run", false, "only show how many model calls it would make")
	flags.BoolVar(&f.asJSON, "json", false, "print the results as JSON, with every case's answers")
	return cmd
}

type evalFlags struct {
	cases, baseline, junit, html string
	models, versions             []string
	repeat                       int
	limits                       eval.Limits
	dryRun, asJSON               bool
}

func rateInto(rate **float64) func(string) error {
	return func(text string) (err error) {
		*rate, err = eval.ParseRate(text)
		return err
	}
}

func (f *evalFlags) check(names []string) error {
	const mostRepeats = 1000
	if f.cases != "" && len(names) != 1 {
		return exit.Usagef("--cases is for one command; name it, as in: conductor eval summarize --cases %s", f.cases)
	}
	if f.repeat < 1 || f.repeat > mostRepeats {
		return exit.Usagef("--repeat is %d; give a number from 1 to %d", f.repeat, mostRepeats)
	}
	taken := slices.Concat([]string{f.cases, f.baseline}, f.versions)
	for _, report := range []string{f.junit, f.html} {
		if report == "" {
			continue
		}
		info, err := os.Stat(report)
		isReport := func(path string) bool { return files.Resolve(path) == files.Resolve(report) }
		if err == nil && info.IsDir() || slices.ContainsFunc(taken, isReport) {
			return exit.Usagef("%s is a folder, or another flag names it too; give the report a file of its own", report)
		}
		if !eval.MayReplace(report) {
			return exit.Usagef("%s is not an earlier report, and is left as it is; give the report another name", report)
		}
		taken = append(taken, report)
	}
	return nil
}

func (f *evalFlags) run(ctx context.Context, w *workspace.Workspace, names []string) error {
	if err := f.check(names); err != nil {
		return err
	}
	if !f.dryRun {
		if err := eval.ClearReports(f.junit, f.html); err != nil {
			return err
		}
	}
	columns, err := eval.Columns(ctx, w, f.versions, f.models)
	if err != nil {
		return err
	}
	suites, err := f.load(ctx, columns, names)
	if err != nil {
		return exit.Usage(err)
	}
	evaluator := eval.Evaluator{Columns: columns, Repeat: f.repeat}
	cases, calls := evaluator.Estimate(suites)
	fmt.Fprintf(os.Stderr, "%s: about %s, and at most %d\n",
		console.Count(cases, "case"), console.Count(calls.Usual, "model call"), calls.Most)
	if f.dryRun {
		return nil
	}

	runs := cases * len(columns) * f.repeat
	progress := &caseProgress{bar: console.NewProgress(int64(runs)), total: runs}
	evaluator.Progress = progress.advance
	reports, err := evaluator.Run(ctx, suites)
	progress.bar.Clear()
	if len(reports) == 0 {
		return err
	}
	// What was paid for is shown, even after a fault.
	missed := f.limits.Hold(reports)
	errJUnit, errHTML := writeReport(f.junit, eval.JUnit, reports), writeReport(f.html, eval.HTML, reports)
	return errors.Join(err, missed, errJUnit, errHTML, f.print(reports))
}

// load reads the cases, and the baseline that they are held to.
func (f *evalFlags) load(ctx context.Context, columns []*eval.Column, names []string) ([]eval.Suite, error) {
	if len(names) == 0 {
		names = eval.Shipped()
	}
	var suites []eval.Suite
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			continue
		}
		s, err := eval.Load(ctx, columns, name, f.cases)
		if err != nil {
			return nil, err
		}
		suites = append(suites, s)
	}
	if f.baseline == "" {
		return suites, nil
	}
	return suites, f.limits.ReadBaseline(f.baseline, columns, suites)
}

// caseProgress shows a bar on a terminal, and elsewhere a line for each tenth.
type caseProgress struct {
	mu           sync.Mutex
	bar          *console.Progress
	ended, total int
}

func (p *caseProgress) advance() {
	p.mu.Lock()
	defer p.mu.Unlock()
	tenthsBefore := 10 * p.ended / p.total
	p.ended++
	if p.bar != nil {
		p.bar.Advance(1, console.Count(p.ended, "case"))
	} else if 10*p.ended/p.total > tenthsBefore {
		fmt.Fprintf(os.Stderr, "%d of %d done\n", p.ended, p.total)
	}
}

func writeReport(path string, render func([]eval.Report) ([]byte, error), reports []eval.Report) error {
	if path == "" {
		return nil
	}
	data, err := render(reports)
	if err != nil {
		return err
	}
	return files.Replace(path, data)
}

func (f *evalFlags) print(reports []eval.Report) error {
	if f.asJSON {
		return console.JSON(reports)
	}
	if err := console.Table(eval.Table(reports)); err != nil {
		return err
	}
	for _, group := range eval.Groups(reports) {
		fmt.Println()
		for _, finding := range group.Findings() {
			fmt.Println(console.OneLine(finding))
		}
		if changes := group.Changes(); changes != nil {
			fmt.Println()
			if err := console.Table(changes); err != nil {
				return err
			}
		}
	}
	return nil
}
