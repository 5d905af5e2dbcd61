package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/input"
)

// Limits is what today's definitions must reach. A nil field sets no limit.
type Limits struct {
	Min, MaxWrong *float64
	baseline      []Report
}

// Limit says whether a report kept to one of them.
type Limit struct {
	Name    string `json:"name"`
	OK      bool   `json:"ok"`
	Message string `json:"message"`
}

// ParseRate reads a share, as in 0.9 or 90%.
func ParseRate(text string) (*float64, error) {
	number, isPercent := strings.CutSuffix(text, "%")
	if isPercent {
		number += "e-2" // exact, where a division would round twice
	}
	if rate, err := strconv.ParseFloat(number, 64); err == nil && rate >= 0 && rate <= 1 {
		return &rate, nil
	}
	return nil, errors.New("a rate is from 0 to 1, or a percentage, as in 0.9 or 90%")
}

// ReadBaseline reads what --json printed earlier, and makes sure that each column has something to be held to.
func (l *Limits) ReadBaseline(path string, columns []*Column, suites []Suite) error {
	const advice = "make one with `conductor eval --json`, into another file than the one that is read"
	data, err := input.ReadFile(path)
	if err != nil {
		return err
	}
	hasAnswers := func(r Result) bool { return len(r.Answers) > 0 }
	isWhole := func(r Report) bool {
		return r.Loop != nil && len(r.Loop.Results) > 0 && all(r.Loop.Results, hasAnswers)
	}
	if err := json.Unmarshal(data, &l.baseline); err != nil || !all(l.baseline, isWhole) {
		return fmt.Errorf("%s is not a report with each case's answers; %s", path, advice)
	}
	for _, s := range suites {
		for _, col := range columns {
			earlier := l.baselineOf(s.name, col.model)
			isKnown := func(c testCase) bool { return len(earlier[c.id()].Answers) > 0 }
			if col.version == "" && !slices.ContainsFunc(s.cases, isKnown) {
				return fmt.Errorf("%s has none of these cases of %s for this model; %s", path, s.name, advice)
			}
		}
	}
	return nil
}

// baselineOf returns a command's earlier results by their ids: those of the same model, or of the only one.
func (l *Limits) baselineOf(command, model string) map[string]Result {
	reports := slices.DeleteFunc(slices.Clone(l.baseline), func(r Report) bool {
		return r.Command != command || r.Version != ""
	})
	results := map[string]Result{}
	for _, r := range reports {
		if r.Model != model && len(reports) > 1 {
			continue
		}
		for _, result := range r.Loop.Results {
			result.Answers = slices.Concat(results[result.ID].Answers, result.Answers) // a set may have a case twice
			results[result.ID] = result
		}
	}
	return results
}

// Hold notes on each report of today's definitions how it kept to the limits. It returns those that were missed.
func (l *Limits) Hold(reports []Report) error {
	var missed []error
	for i, r := range reports {
		if r.Version != "" {
			continue
		}
		reports[i].Limits = l.of(r)
		for _, limit := range reports[i].Limits {
			if !limit.OK {
				missed = append(missed, fmt.Errorf("%s (%s) misses --%s: %s", r.Command, r.Loop.Name, limit.Name, limit.Message))
			}
		}
	}
	return errors.Join(missed...)
}

func (l *Limits) of(r Report) (limits []Limit) {
	s, runs := r.Loop, r.Cases*r.Repeat
	share := func(count int) float64 { return float64(count) / float64(runs) }
	if l.Min != nil {
		message := fmt.Sprintf("%d of %d right, and at least %.4g%% must be", s.Right.Count, runs, 100**l.Min)
		limits = append(limits, Limit{"min", share(s.Right.Count) >= *l.Min, message})
	}
	if l.MaxWrong != nil { // an error could hide a wrong answer, so an outage must not pass
		const format = "%d of %d wrong and %d ended by an error, and at most %.4g%% may be"
		message := fmt.Sprintf(format, s.Wrong, runs, s.Errors, 100**l.MaxWrong)
		limits = append(limits, Limit{"max-wrong", share(s.Wrong+s.Errors) <= *l.MaxWrong, message})
	}
	if l.baseline != nil {
		limits = append(limits, againstBaseline(s, l.baselineOf(r.Command, r.Model)))
	}
	return limits
}

func againstBaseline(s *Side, earlier map[string]Result) Limit {
	var worse []string
	known := 0
	for _, now := range s.Results {
		then, found := earlier[now.ID]
		if !found {
			continue
		}
		known++
		if now.share(right) < then.share(right) || now.share(wrong) > then.share(wrong) {
			worse = append(worse, fmt.Sprintf("; case %d was %s, and is %s", now.Line, then.Summary(), now.Summary()))
		}
	}
	if unknown := len(s.Results) - known; unknown > 0 {
		console.Warnf("the baseline lacks %d of %s, which are not compared", unknown, console.Count(len(s.Results), "case"))
	}
	message := fmt.Sprintf("%d of its %s got worse", len(worse), console.Count(known, "case"))
	return Limit{"baseline", worse == nil, message + strings.Join(worse, "")}
}
