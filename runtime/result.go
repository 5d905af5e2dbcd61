package runtime

import (
	"encoding/json"
	"math"
	"strings"

	"github.com/conductor/conductor/runtime/internal/check/support"
)

// Code says why a call failed.
type Code string

// The codes of a failed Result.
const (
	InvalidInput Code = "invalid_input"
	Rejected     Code = "rejected"
	Backend      Code = "backend"
	Cancelled    Code = "cancelled"
	OverBudget   Code = "budget"
	// NotRecorded ends a call at once, so that no other answer takes the place of the missing one.
	NotRecorded Code = "not_recorded"
	// Pending waits for a person's approval, after which the same call goes through.
	Pending Code = "pending"
	Denied  Code = "denied"
	// Unverifiable is for an answer that was made elsewhere, when a rule reads a pipeline's steps.
	Unverifiable Code = "unverifiable"
)

// Result is the outcome of a call. It has an Output only when OK.
type Result struct {
	OK     bool            `json:"ok"`
	Code   Code            `json:"code,omitempty"`
	Output json.RawMessage `json:"output,omitempty"`
	// Via is the body or fallback that answered, or the last that was tried.
	Via string `json:"via"`
	// Attempts counts the tries of that body.
	Attempts int     `json:"attempts"`
	Verdict  Verdict `json:"verdict"`
	// Unchecked names the output fields that no rule has checked in full.
	Unchecked []string `json:"unchecked,omitempty"`
	// ModelCalls counts those of every body, step, judge and checker.
	ModelCalls int `json:"modelCalls"`
	// CostUSD covers every body, and is nil when any part of it is unknown.
	CostUSD *float64 `json:"costUsd"`
	// Outage says why a model or a tool gave no answer, if a fallback answered in its place.
	Outage string `json:"outage,omitempty"`
	// Steps says what each step of a pipeline did, and FailedAt which one ended it.
	Steps    []StepResult `json:"steps,omitempty"`
	FailedAt string       `json:"failedAt,omitempty"`
	// ApprovalID names the approval that is pending, or was denied.
	ApprovalID string `json:"approvalId,omitempty"`
	// Ran is set if an effect took place or may have, even when the result is a failure.
	Ran bool `json:"ran,omitempty"`
	// Evidence is set by the option Explain, once the input has been accepted.
	Evidence *Evidence `json:"evidence,omitempty"`
	// Trace is set by the option Trace.
	Trace []TracedAttempt `json:"trace,omitempty"`

	// reasons has the reason for each field under Unchecked.
	reasons map[string]string
	// checker is set for a step that passed.
	checker *support.Checker
	// declined is set if the failure is an API's own no to the request, and no outage.
	declined bool
}

// Verdict is what the rules said of an answer.
type Verdict struct {
	OK     bool     `json:"ok"`
	Score  int      `json:"score"`
	Failed []string `json:"failed,omitempty"`
	// Skipped names the rules that did not run, when all the others passed. An answer can be OK without its
	// supported rules, and their fields are then unchecked.
	Skipped  []string `json:"skipped,omitempty"`
	Feedback string   `json:"feedback,omitempty"`
}

// Names in Verdict.Failed for the faults that no rule of the definition found.
const (
	failedSchema = "output_schema"
	failedBody   = "run"
)

var passed = Verdict{OK: true, Score: 1}

// fault is one reason to refuse an answer.
type fault struct{ name, message string }

func refuse(faults ...fault) Verdict {
	var v Verdict
	messages := make([]string, len(faults))
	for i, f := range faults {
		v.Failed = append(v.Failed, f.name)
		messages[i] = f.name + ": " + f.message
	}
	v.Feedback = strings.Join(messages, "; ")
	return v
}

// Failure returns the result of a call that failed before any body ran.
func Failure(via string, code Code, feedback string) Result {
	return Result{Code: code, Via: via, CostUSD: new(0.0), Verdict: Verdict{Feedback: feedback}}
}

// AddCost returns the sum of two costs, which is unknown if either is.
func AddCost(a, b *float64) *float64 {
	if a == nil || b == nil {
		return nil
	}
	const nano = 1e9 // keeps binary noise out of a sum of decimal prices
	return new(math.Round((*a+*b)*nano) / nano)
}
