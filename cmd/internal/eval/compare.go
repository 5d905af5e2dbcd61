package eval

import (
	"math"
	"slices"
)

// Comparison sets a side against an earlier one, case by case.
type Comparison struct {
	Against string `json:"against"`
	// Better and Worse count the cases that are right more often, and less often.
	Better int `json:"better"`
	Worse  int `json:"worse"`
	// P is the chance of a split as uneven as that between two sides that are equally good.
	P           float64 `json:"p"`
	WithinNoise bool    `json:"withinNoise"`
	// Changed has the line of each case whose outcomes differ.
	Changed []int `json:"changed"`
}

const significance = 0.05

// counterpart returns the side that a report is set against, or nil. The two differ in one thing only: the version if
// there is an earlier one on this model, and otherwise the model.
func counterpart(r Report, earlier []Report) *Side {
	if len(earlier) == 0 {
		return r.Naive
	}
	sameModel := slices.IndexFunc(earlier, func(e Report) bool { return e.Model == r.Model })
	return earlier[max(sameModel, 0)].Loop
}

// compare takes two sides that ran the same cases.
func compare(before, after *Side) *Comparison {
	c := &Comparison{Against: before.Name, Changed: []int{}}
	for i, now := range after.Results {
		then := before.Results[i]
		switch {
		case now.count(right) > then.count(right):
			c.Better++
		case now.count(right) < then.count(right):
			c.Worse++
		}
		if slices.ContainsFunc(outcomes, func(o string) bool { return now.count(o) != then.count(o) }) {
			c.Changed = append(c.Changed, now.Line)
		}
	}
	c.P = signTest(c.Better, c.Worse)
	c.WithinNoise = c.P >= significance
	return c
}

// signTest returns the exact two-sided p-value. With one run of each case, this is McNemar's test.
func signTest(better, worse int) float64 {
	n := better + worse
	logTerm := -float64(n) * math.Ln2 // in logarithms, since 2 to the -n soon underflows
	tail := 0.0
	for k := range min(better, worse) + 1 {
		tail += math.Exp(logTerm)
		logTerm += math.Log(float64(n-k) / float64(k+1))
	}
	return min(1, 2*tail)
}
