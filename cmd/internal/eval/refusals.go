package eval

import (
	"cmp"
	"slices"

	"github.com/conductor/conductor/runtime"
)

// Refusal is an attempt that rules refused. Its Answer is as the body gave it, and need not be JSON.
type Refusal struct {
	Step     string   `json:"step,omitempty"`
	Answer   string   `json:"answer,omitempty"`
	Failed   []string `json:"failed"`
	Feedback string   `json:"feedback"`
	command  string
}

// RuleCount is how many answers a rule refused, counting those that a later attempt mended.
type RuleCount struct {
	Rule  string `json:"rule"`
	Count int    `json:"count"`
}

func refusalsIn(trace []runtime.TracedAttempt) (refusals []Refusal) {
	for _, a := range trace {
		if len(a.Failed) > 0 {
			refusals = append(refusals, Refusal{a.Step, a.Answer, a.Failed, a.Feedback, a.Command})
		}
	}
	return refusals
}

// failingRules returns the rule that failed most first. A step's rule has its command's name in front.
func failingRules(trials []trial) []RuleCount {
	counts := map[string]int{}
	for _, t := range trials {
		for _, r := range t.refusals {
			for _, rule := range r.Failed {
				if r.Step != "" {
					rule = r.command + "." + rule
				}
				counts[rule]++
			}
		}
	}
	ranked := []RuleCount{}
	for rule, count := range counts {
		ranked = append(ranked, RuleCount{rule, count})
	}
	slices.SortFunc(ranked, func(a, b RuleCount) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Rule, b.Rule)) })
	return ranked
}
