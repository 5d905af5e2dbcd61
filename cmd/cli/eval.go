package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/eval"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

type evaluating struct {
	file           string
	dryRun, asJSON bool
}

type suite struct {
	command *registry.Command
	cases   []eval.Case
}

func (a *app) eval() *cobra.Command {
	var e evaluating
	cmd := &cobra.Command{
		Use:   "eval [NAME...]",
		Short: "Compare the loop with one plain model call",
		Long: "Run cases through one plain model call and through the loop, and judge both against the expected values.\n" +
			"The cases are the command's shipped set, its examples, or a file. This asks a model many times.",
		ValidArgsFunction: a.completeName,
		RunE: func(cmd *cobra.Command, names []string) error {
			if e.file != "" && len(names) != 1 {
				return usagef("--cases is for one command; name it, as in: conductor eval summarize --cases %s", e.file)
			} else if len(names) == 0 {
				names = eval.Shipped()
			}
			return e.run(cmd.Context(), a, names)
		},
	}
	cmd.Flags().StringVar(&e.file, "cases", "", "read the cases from a JSON Lines `FILE` of {input, output}")
	cmd.Flags().BoolVar(&e.dryRun, "dry-run", false, "only show how many model calls it would make")
	cmd.Flags().BoolVar(&e.asJSON, "json", false, "print the results as JSON")
	return cmd
}

func (e *evaluating) run(ctx context.Context, a *app, names []string) error {
	o, err := a.options(ctx)
	if err != nil {
		return err
	}
	o.Record = nil // scores and routes are about real use
	rt, err := runtime.New(o)
	if err != nil {
		return err
	}
	var suites []suite
	var cases, usual, most int
	for _, name := range names {
		s, err := e.suite(ctx, rt, name)
		if err != nil {
			return usageError{err}
		}
		calls := rt.ModelCalls(name)
		suites, cases, usual, most = append(suites, s), cases+len(s.cases), usual+len(s.cases)*(1+calls.Usual), most+len(s.cases)*(1+calls.Most)
	}
	if fmt.Fprintf(os.Stderr, "%s: about %s, and at most %d\n", counted(cases, "case"), counted(usual, "model call"), most); e.dryRun {
		return nil
	}
	progress, done := caseProgress(cases)
	var reports []eval.Report
	for i := 0; i < len(suites) && err == nil; i++ {
		var report eval.Report
		if report, err = (eval.Evaluator{Runtime: rt, Model: o.Model, AtOnce: o.MaxModelCalls, Progress: progress}).Run(ctx, suites[i].command, suites[i].cases); err == nil {
			reports = append(reports, report)
		}
	}
	if done(); len(reports) == 0 {
		return err
	}
	return errors.Join(err, e.print(reports)) // what was paid for is shown, even after a fault
}

func (e *evaluating) suite(ctx context.Context, rt *runtime.Runtime, name string) (s suite, err error) {
	if s.command, err = rt.Command(name); err != nil {
		return s, err
	}
	source := name
	if e.file == "" {
		s.cases, err = eval.CasesOf(s.command, rt.Registries()[0].Find(name) == s.command)
	} else {
		data, unread := readFile(e.file)
		if unread != nil {
			return s, unread
		}
		source = e.file
		s.cases, err = eval.Read(source, data)
	}
	// A slip in a case would be paid for, and then counted against the model.
	fields := s.command.Output.Names()
	for _, c := range s.cases {
		if !rt.Accepts(ctx, name, c.Input, len(value.Marshal(c.Input))) {
			return s, fmt.Errorf("%s:%d: %s refuses this input; `conductor run` on it says why", source, c.Line, name)
		}
		for _, key := range c.Output.Keys() {
			if !slices.Contains(fields, key) && s.command.Output.Closed() {
				return s, fmt.Errorf("%s:%d: the output of %s has no field %q%s", source, c.Line, name, key, registry.Suggest(key, fields))
			}
		}
	}
	return s, err
}

// caseProgress shows a bar on a terminal, and elsewhere a line for each tenth.
func caseProgress(total int) (advance, done func()) {
	var mu sync.Mutex
	bar, ended := newProgress(int64(total)), 0
	return func() {
		mu.Lock()
		defer mu.Unlock()
		ended++
		if bar.advance(1, counted(ended, "case")); bar == nil && 10*ended/total > 10*(ended-1)/total {
			fmt.Fprintf(os.Stderr, "%d of %d done\n", ended, total)
		}
	}, bar.clear
}

func (e *evaluating) print(reports []eval.Report) error {
	if e.asJSON {
		return printJSON(reports)
	}
	rows := [][]string{{"COMMAND", "SIDE", "CASES", "RIGHT", "WRONG LET THROUGH", "REFUSED", "ERRORS", "USD", "MEDIAN MS"}}
	for _, r := range reports {
		for i, s := range []eval.Side{r.Naive, r.Loop} {
			rows = append(rows, []string{
				r.Command, []string{"naive", "loop"}[i], strconv.Itoa(r.Cases), percent(s.Right, r.Cases), strconv.Itoa(s.Wrong), strconv.Itoa(s.Refused), strconv.Itoa(s.Errors),
				dollars(s.CostUSD), fmt.Sprintf("%.1f", s.MedianMs),
			})
		}
	}
	return printTable(rows)
}
