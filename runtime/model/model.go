// Package model is the interface between the loop and whatever answers prompts. Start at Backend.
// The back ends are in api and claude.
package model

import (
	"context"
	"fmt"
	"time"

	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
)

// Backend answers one request. It must stop when ctx ends.
type Backend interface {
	// Complete may return a cost beside an error, which should be an *Error.
	Complete(ctx context.Context, request Request) (Reply, error)
}

// Configured is a back end that can tell of its own set-up, without asking a model.
type Configured interface {
	Backend
	// Check describes the set-up, or returns what would make every request fail.
	// With needsCost, that includes a cost that cannot be known.
	Check(ctx context.Context, needsCost bool) (string, error)
	// Fingerprint changes with each setting that can change an answer. It holds no secret.
	Fingerprint() string
}

// Previewer is a back end that can show a request as it would send it.
type Previewer interface {
	// Preview returns JSON that holds no key. It sends nothing.
	Preview(request Request) []byte
}

// Request is one self-contained question.
type Request struct {
	Model string
	// Otherwise, if set, is asked in place of Model by a back end that has no model of that name.
	Otherwise string
	System    string
	Prompt    string
	// Images are JPEG files of pages whose text is in the prompt. A back end leaves them out if its model cannot see.
	Images  [][]byte
	Schema  *schema.Schema
	Timeout time.Duration
	// A back end sends those of these settings that its model takes.
	registry.Sampling
	// NeedsCost asks the back end to fail if it cannot tell what the request costs.
	NeedsCost bool
	// Divisible is set if the caller asks again in smaller parts after an Error that is TooLarge.
	Divisible bool
}

// Reply is a model's answer, not yet verified.
type Reply struct {
	// Answer should be JSON, but is whatever the model gave.
	Answer []byte
	// CostUSD is nil when unknown.
	CostUSD *float64
	// Tokens counts all that were read and written, or is 0 when unknown.
	Tokens int
	// Model is the one that was asked, by its full name, if that is known.
	Model string
	// Recording is the file that it was read from, if it is not a new answer.
	Recording string
}

// Fault says what is worth trying after an error.
type Fault int

const (
	// Transient may pass at once, as a crash may. It does not use up an attempt.
	Transient Fault = iota
	// Late means that the request's time-out passed.
	Late
	// BadAnswer means that the model was reached and gave nothing usable.
	BadAnswer
	// BadRequest will recur with this model, or has outlasted the back end's own retries,
	// but perhaps not with another.
	BadRequest
	// Unavailable will recur with every model until a person acts.
	Unavailable
	// Unpriced means that the request needs its cost, and that cannot be known.
	Unpriced
	// NotRecorded means that the answer had to come from a recording or go into one, and could not.
	NotRecorded
)

// Error is a failed request. Its message names the cause and the next step.
type Error struct {
	Fault   Fault
	Message string
	// Unsent is set if no model was asked.
	Unsent bool
	// TooLarge is set if the prompt did not fit the model's context or, for a BadAnswer, the answer its limit.
	TooLarge bool
}

func (e *Error) Error() string { return e.Message }

// NoVerdict returns the error for a judge or a checker whose last reply was of no use.
func NoVerdict(message string, last Reply) *Error {
	if last.Recording != "" {
		message += "; that reply is recorded in " + last.Recording + ", so delete the file to have it asked again"
	}
	return &Error{Fault: BadAnswer, Message: message}
}

// TimedOut returns the error for a request that got no answer in time.
func TimedOut(request Request) *Error {
	const message = "the model timed out: no answer within %s; raise the command's timeout if it needs longer"
	return &Error{Fault: Late, Message: fmt.Sprintf(message, request.Timeout)}
}
