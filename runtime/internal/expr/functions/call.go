package functions

import (
	"context"

	"github.com/conductor/conductor/runtime/internal/expr/budget"
	"github.com/conductor/conductor/runtime/value"
)

// Call is what a standard function can use besides its arguments. A function takes one if it may need much time or
// memory, searches a text, or can say why it is false.
type Call struct {
	budget.Budget
	*Host
	Site Site
	// Reason says why the function that was last called returned false, if it knows.
	Reason func() string
}

// Host is what functions need from the program around them. The callbacks may be nil.
type Host struct {
	// Recompute gives the output of a pure command.
	Recompute func(ctx context.Context, name string, input value.Value) (value.Value, error)
	// Satisfies gives the faults that a command's rules find in an answer, or "".
	Satisfies func(ctx context.Context, name string, input, output value.Value) (string, error)
	// Grounded is told of each value that a function such as grounded finds.
	Grounded func(Span)

	cache cache
}

// Site is the place in an expression from which a function is called.
type Site interface {
	// Argument returns how the expression spells argument i. The text is built only if a message needs it.
	Argument(i int) func() string
	// Elements does so for each element of an argument that is written as a list. It returns nil for any other.
	Elements(i int) []func() string
}

// Failure is an error whose message is meant as feedback, just as it is.
type Failure struct{ Message string }

func (f *Failure) Error() string { return f.Message }

// falseBecause returns false, and keeps the reason for the rule's feedback.
func (c *Call) falseBecause(reason func() string) bool {
	c.Reason = reason
	return false
}
