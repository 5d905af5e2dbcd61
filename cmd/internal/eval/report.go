package eval

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

// Report is how one command did in one column.
type Report struct {
	Command string `json:"command"`
	// Version is "" for today's definitions, and Model for the one that the definition names.
	Version string `json:"version,omitempty"`
	Model   string `json:"model,omitempty"`
	Cases   int    `json:"cases"`
	Repeat  int    `json:"repeat"`
	// Naive is nil if there are several columns.
	Naive *Side `json:"naive,omitempty"`
	Loop  *Side `json:"loop"`
	// Comparison sets Loop against Naive, or against an earlier column.
	Comparison *Comparison `json:"comparison,omitempty"`
	// Limits has an entry for each that the report was held to.
	Limits []Limit `json:"limits,omitempty"`
}

func (r Report) sides() []*Side {
	if r.Naive == nil {
		return []*Side{r.Loop}
	}
	return []*Side{r.Naive, r.Loop}
}

// Side is how one way of answering did. Its counts and its cost are over all repeats.
type Side struct {
	Name  string      `json:"name"`
	Right ledger.Rate `json:"right"`
	// Wrong counts the wrong answers that were let through, and WrongLines names their cases.
	Wrong      int         `json:"wrong"`
	WrongRate  ledger.Rate `json:"wrongRate"`
	WrongLines []int       `json:"wrongLines"`
	// Refused counts the cases that gave no answer but a verdict, and Errors those that a back end or a budget ended.
	Refused     int         `json:"refused"`
	RefusedRate ledger.Rate `json:"refusedRate"`
	Errors      int         `json:"errors"`
	CostUSD     *float64    `json:"costUsd"`
	ModelCalls  int         `json:"modelCalls"`
	MedianMs    float64     `json:"medianMs"`
	Failing     []RuleCount `json:"failing"`
	Results     []Result    `json:"results"`
}

// Result is a case with its answers, one for each repeat.
type Result struct {
	Line     int             `json:"line"`
	ID       string          `json:"id"`
	Input    json.RawMessage `json:"input"`
	Expected json.RawMessage `json:"expected"`
	Answers  []Answer        `json:"answers"`
}

// Answer is what one run of a case gave.
type Answer struct {
	Outcome  string          `json:"outcome"`
	Output   json.RawMessage `json:"output,omitempty"`
	Code     runtime.Code    `json:"code,omitempty"`
	Feedback string          `json:"feedback,omitempty"`
	CostUSD  *float64        `json:"costUsd"`
	Ms       float64         `json:"ms"`
	// Refusals has the attempts that rules refused on the way.
	Refusals []Refusal `json:"refusals,omitempty"`
}

// The outcomes of an Answer.
const (
	right   = "right"
	wrong   = "wrong"
	refused = "refused"
	failed  = "error"
)

var outcomes = []string{right, wrong, refused, failed}

func (r Result) count(outcome string) (n int) {
	for _, a := range r.Answers {
		if a.Outcome == outcome {
			n++
		}
	}
	return n
}

func (r Result) share(outcome string) float64 {
	return float64(r.count(outcome)) / float64(len(r.Answers))
}

func (r Result) stable() bool { return r.count(r.Answers[0].Outcome) == len(r.Answers) }

func grade(t trial, one testCase) Answer {
	a := Answer{Code: t.code, Feedback: t.feedback, CostUSD: t.cost, Ms: float64(t.latency.Microseconds()) / 1000}
	a.Refusals = t.refusals
	answer, err := value.Parse(t.answer)
	if err == nil {
		a.Output = value.Marshal(answer)
	}
	switch {
	case t.code == runtime.Rejected:
		a.Outcome = refused
	case t.code != "":
		a.Outcome = failed
	case one.right(answer):
		a.Outcome = right
	default:
		a.Outcome = wrong
	}
	return a
}

// tally counts trials, in which the repeats of each case stand together.
func tally(name string, trials []trial, cases []testCase) *Side {
	s := &Side{Name: name, WrongLines: []int{}, Failing: failingRules(trials), CostUSD: new(0.0)}
	repeat := len(trials) / len(cases)
	counts := map[string]int{}
	var latencies []float64
	for i, one := range cases {
		result := Result{Line: one.line, ID: one.id(), Input: one.input.JSON(), Expected: one.output.JSON()}
		for _, t := range trials[i*repeat : (i+1)*repeat] {
			a := grade(t, one)
			result.Answers = append(result.Answers, a)
			counts[a.Outcome]++
			latencies = append(latencies, a.Ms)
			s.CostUSD = runtime.AddCost(s.CostUSD, t.cost)
			s.ModelCalls += t.modelCalls
		}
		if result.count(wrong) > 0 {
			s.WrongLines = append(s.WrongLines, one.line)
		}
		s.Results = append(s.Results, result)
	}
	s.Wrong, s.Refused, s.Errors = counts[wrong], counts[refused], counts[failed]
	s.Right = rate(counts[right], len(cases), repeat)
	s.WrongRate = rate(s.Wrong, len(cases), repeat)
	s.RefusedRate = rate(s.Refused, len(cases), repeat)
	slices.Sort(latencies)
	s.MedianMs = latencies[len(latencies)/2]
	return s
}

// rate takes its interval from the number of cases, since asking one case again is no new case.
func rate(count, cases, repeat int) ledger.Rate {
	r := ledger.NewRate(count, cases*repeat)
	r.Low = ledger.NewRate(count/repeat, cases).Low
	r.High = ledger.NewRate(int(math.Ceil(float64(count)/float64(repeat))), cases).High
	return r
}
