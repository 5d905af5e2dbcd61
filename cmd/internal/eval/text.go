package eval

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/runtime/ledger"
)

// Table returns a heading, and a row for each side of each report.
func Table(reports []Report) [][]string {
	rows := [][]string{{
		"COMMAND", "SIDE", "CASES", "RIGHT", "WRONG LET THROUGH", "REFUSED", "ERRORS", "USD", "MEDIAN MS", "FAILING RULES",
	}}
	for _, r := range reports {
		for _, s := range r.sides() {
			cost := "?"
			if s.CostUSD != nil {
				cost = fmt.Sprintf("%.4f", *s.CostUSD)
			}
			var failing []string
			for _, rule := range s.Failing[:min(3, len(s.Failing))] {
				failing = append(failing, fmt.Sprintf("%s (%d)", rule.Rule, rule.Count))
			}
			rows = append(rows, []string{
				r.Command, s.Name, strconv.Itoa(r.Cases), percent(s.Right), counted(s.WrongRate), counted(s.RefusedRate),
				strconv.Itoa(s.Errors), cost, fmt.Sprintf("%.1f", s.MedianMs), strings.Join(failing, ", "),
			})
		}
	}
	return rows
}

func percent(r ledger.Rate) string {
	return fmt.Sprintf("%.0f%% (%.0f-%.0f)", 100*r.Rate, 100*r.Low, 100*r.High)
}

func counted(r ledger.Rate) string { return fmt.Sprintf("%d = %s", r.Count, percent(r)) }

// Summary returns a case's outcome, or how often it had each.
func (r Result) Summary() string {
	if r.stable() {
		return r.Answers[0].Outcome
	}
	var parts []string
	for _, outcome := range outcomes {
		if n := r.count(outcome); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, outcome))
		}
	}
	return strings.Join(parts, ", ")
}

// Group is the reports of one command.
type Group []Report

// Groups splits reports by their command.
func Groups(reports []Report) (groups []Group) {
	for i, r := range reports {
		if i == 0 || r.Command != reports[i-1].Command {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], r)
	}
	return groups
}

func (g Group) sides() (sides []*Side) {
	for _, r := range g {
		sides = append(sides, r.sides()...)
	}
	return sides
}

// Findings says in sentences which differences are more than noise, and how stable the cases are.
func (g Group) Findings() (findings []string) {
	for _, r := range g {
		if r.Comparison != nil {
			findings = append(findings, r.Command+": "+r.Comparison.sentence(r.Loop))
		}
	}
	if g[0].Repeat == 1 {
		return findings
	}
	for _, s := range g.sides() {
		stable := len(slices.DeleteFunc(slices.Clone(s.Results), func(r Result) bool { return !r.stable() }))
		const format = "%s: %s had the same outcome all %d times in %d of %s."
		cases := console.Count(len(s.Results), "case")
		findings = append(findings, fmt.Sprintf(format, g[0].Command, s.Name, g[0].Repeat, stable, cases))
	}
	return findings
}

func (c *Comparison) sentence(s *Side) string {
	verdict := "is worse than"
	switch {
	case c.WithinNoise:
		verdict = "is within noise of"
	case c.Better > c.Worse:
		verdict = "is better than"
	}
	const format = "%s %s %s (%s better, %d worse, p = %.2g)."
	return fmt.Sprintf(format, s.Name, verdict, c.Against, console.Count(c.Better, "case"), c.Worse, c.P)
}

// Changes returns a heading, and a row for each case that differs between sides or between repeats. It is nil if there
// is no such case.
func (g Group) Changes() [][]string {
	sides := g.sides()
	heading := []string{"CASE"}
	for _, s := range sides {
		heading = append(heading, s.Name)
	}
	rows := [][]string{append(heading, "INPUT")}
	for i, first := range sides[0].Results {
		if !changed(sides, i) {
			continue
		}
		row := []string{strconv.Itoa(first.Line)}
		for _, s := range sides {
			row = append(row, s.Results[i].Summary())
		}
		rows = append(rows, append(row, console.Shorten(string(first.Input), 60)))
	}
	if len(rows) == 1 {
		return nil
	}
	return rows
}

func changed(sides []*Side, i int) bool {
	return slices.ContainsFunc(sides, func(s *Side) bool {
		return !s.Results[i].stable() || s.Results[i].Summary() != sides[0].Results[i].Summary()
	})
}
