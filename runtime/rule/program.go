package rule

import (
	"context"
	"errors"

	"github.com/conductor/conductor/runtime/rule/internal/eval"
	"github.com/conductor/conductor/runtime/rule/internal/functions"
	"github.com/conductor/conductor/runtime/value"
)

// Program is a compiled expression, safe for concurrent use.
type Program struct {
	code *eval.Program
}

// Env is what expressions see. One Env serves all the rules on one answer, one at a time, so that they share indexes.
type Env struct {
	Vars map[string]value.Value
	// Size is the number of bytes in the variables, as JSON. The limits of time and memory grow with it.
	Size int
	// Recompute gives the output of a pure command.
	Recompute func(ctx context.Context, name string, input value.Value) (value.Value, error)
	// Satisfies gives the faults that a command's rules find in an answer, or "".
	Satisfies func(ctx context.Context, name string, input, output value.Value) (string, error)
	// Grounded, if set, is told of each value that grounded finds.
	Grounded func(Span)

	cache functions.Cache
}

// Span is where grounded found a value.
type Span struct {
	// Path names the value, and Source the text that has it.
	Path   string `json:"path"`
	Source string `json:"source"`
	// Start and End count code points in the source.
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
	// Value is what was looked for.
	Value value.Value `json:"-"`
}

// Failure is the error of an expression that called fail.
type Failure struct{ Message string }

func (f *Failure) Error() string { return f.Message }

// Compile prepares an expression to run. It does not check types; CheckRule and its like do.
func (l *Library) Compile(source string) (*Program, error) {
	tree, problem := l.functions.Parser.Parse(source)
	if problem != nil {
		return nil, errors.New(problem.Message)
	}
	code, err := eval.Compile(l.functions, tree)
	if err != nil {
		return nil, err
	}
	return &Program{code}, nil
}

// Eval returns the value of the expression.
func (p *Program) Eval(ctx context.Context, env *Env) (value.Value, error) {
	result, err := p.code.Value(ctx, env.forEval())
	return result, publicError(err)
}

// Test runs the expression as a rule. When it is false, why says which part decided that.
// A rule that gives an error has not passed.
func (p *Program) Test(ctx context.Context, env *Env) (passed bool, why string, err error) {
	passed, why, err = p.code.Test(ctx, env.forEval())
	return passed, why, publicError(err)
}

func (e *Env) forEval() eval.Env {
	host := functions.Host{Recompute: e.Recompute, Satisfies: e.Satisfies, Cache: &e.cache}
	if e.Grounded != nil {
		host.Grounded = func(s functions.Span) { e.Grounded(Span(s)) }
	}
	return eval.Env{Vars: e.Vars, Size: e.Size, Host: host}
}

// publicError gives the error of fail a type that other packages can name.
func publicError(err error) error {
	if failure, ok := errors.AsType[*functions.Failure](err); ok {
		return &Failure{failure.Message}
	}
	return err
}
