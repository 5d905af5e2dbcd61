package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/eval"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime"
)

func evalCommand(w *workspace.Workspace) *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval [NAME...]",
		Short: "Compare the loop with one plain model call",
		Long: "Run cases through one plain model call and through the loop, and judge both against the expected values.\n" +
			"The cases are the command's shipped set, its examples, or a file. This asks a model many times.",
		ValidArgsFunction: completeName(w),
		RunE:              func(cmd *cobra.Command, names []string) error { return f.run(cmd.Context(), w, names) },
	}
	cmd.Flags().StringVar(&f.cases, "cases", "", "read the cases from a JSON Lines `FILE` of {input, output}")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "only show how many model calls it would make")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print the results as JSON")
	return cmd
}

type evalFlags struct {
	cases          string
	dryRun, asJSON bool
}

func (f *evalFlags) run(ctx context.Context, w *workspace.Workspace, names []string) error {
	if f.cases != "" && len(names) != 1 {
		return exit.Usagef("--cases is for one command; name it, as in: conductor eval summarize --cases %s", f.cases)
	}
	if len(names) == 0 {
		names = eval.Shipped()
	}
	o, err := w.RuntimeOptions(ctx)
	if err != nil {
		return err
	}
	o.Record = nil // scores and routes are about real use
	rt, err := runtime.New(o)
	if err != nil {
		return err
	}
	var suites []eval.Suite
	for _, name := range names {
		s, err := eval.Load(ctx, rt, name, f.cases)
		if err != nil {
			return exit.Usage(err)
		}
		suites = append(suites, s)
	}
	cases, calls := eval.Estimate(rt, suites)
	fmt.Fprintf(os.Stderr, "%s: about %s, and at most %d\n",
		console.Count(cases, "case"), console.Count(calls.Usual, "model call"), calls.Most)
	if f.dryRun {
		return nil
	}

	progress := &caseProgress{bar: console.NewProgress(int64(cases)), total: cases}
	evaluator := eval.Evaluator{Runtime: rt, Model: o.Model, AtOnce: o.MaxModelCalls, Progress: progress.advance}
	reports, err := evaluator.Run(ctx, suites)
	progress.bar.Clear()
	if len(reports) == 0 {
		return err
	}
	return errors.Join(err, f.print(reports)) // what was paid for is shown, even after a fault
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

func (f *evalFlags) print(reports []eval.Report) error {
	if f.asJSON {
		return console.JSON(reports)
	}
	rows := [][]string{{"COMMAND", "SIDE", "CASES", "RIGHT", "WRONG LET THROUGH", "REFUSED", "ERRORS", "USD", "MEDIAN MS"}}
	for _, r := range reports {
		rows = append(rows, sideRow(r, "naive", r.Naive), sideRow(r, "loop", r.Loop))
	}
	return console.Table(rows)
}

func sideRow(r eval.Report, name string, s eval.Side) []string {
	return []string{
		r.Command, name, strconv.Itoa(r.Cases), percent(s.Right, r.Cases),
		strconv.Itoa(s.Wrong), strconv.Itoa(s.Refused), strconv.Itoa(s.Errors),
		dollars(s.CostUSD), milliseconds(s.MedianMs),
	}
}
