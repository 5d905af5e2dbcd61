package runtime

import (
	"context"
	"errors"
	"fmt"

	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

type nestingKey struct{}

// The compiler refuses cycles, but a registry file can be edited.
const maxNesting = 16

func nested(ctx context.Context) (context.Context, error) {
	nesting, _ := ctx.Value(nestingKey{}).(int)
	if nesting >= maxNesting {
		return nil, fmt.Errorf("commands are nested more than %d deep", maxNesting)
	}
	return context.WithValue(ctx, nestingKey{}, nesting+1), nil
}

// satisfies gives a rule the faults that another command finds in an answer.
func (rt *Runtime) satisfies(
	ctx context.Context, t *task, name string, input, output value.Value, size int,
) (string, error) {
	ctx, err := nested(ctx)
	if err != nil {
		return "", err
	}
	c := t.scope[name]
	if c == nil || c.Judged() {
		return "", errors.New("satisfies needs a command without a judge")
	}
	other, verdict, err := rt.admit(ctx, c, input, size)
	if other != nil {
		other.checker = t.checker
		_, verdict = other.verify(ctx, output, 0)
		t.inherited.noteCommand(name, other.uncheckedIn(&registry.Body{}))
	}
	if other != nil && verdict.OK {
		t.inherited.noteCommand(name, other.unsupportedIn(ctx))
	}
	return verdict.Feedback, err
}

// recompute gives a rule of t the output of a pure command.
func (rt *Runtime) recompute(ctx context.Context, t *task, name string, input value.Value) (value.Value, error) {
	ctx, err := nested(ctx)
	if err != nil {
		return nil, err
	}
	c := t.scope[name]
	if c == t.command && t.ownAnswer != nil && value.Equal(input, t.input) {
		return t.ownAnswer, nil // a pure body gives the same again
	}
	data, fits := value.MarshalWithin(input, MaxInput)
	switch {
	case c == nil || !c.pure() || c == t.command && c.Run.Expr == "":
		return nil, fmt.Errorf("recompute: %s is not a pure command", name)
	case !fits:
		return nil, errors.New("recompute: the input is too large")
	case c == t.command:
		return t.ownBody(ctx, input)
	}
	// It is part of a rule and not an attempt at an answer, so the ledger is not told.
	result, err := (&call{rt: rt, command: c, cost: new(0.0)}).solve(ctx, data)
	if err != nil {
		return nil, err
	}
	if !result.OK {
		return nil, fmt.Errorf("%s failed: %s", name, result.Verdict.Feedback)
	}
	t.inherited.noteCommand(name, result.reasons)
	return value.Parse(result.Output)
}

// ownBody runs the body without the rules, which are what is asking.
func (t *task) ownBody(ctx context.Context, input value.Value) (value.Value, error) {
	bodies, err := t.bodies()
	if err != nil {
		return nil, err
	}
	env := t.env
	env.Vars = map[string]value.Value{"input": t.contract.input.WithDefaults(input)}
	body, err := bodies[0].expr.Eval(ctx, &env)
	return t.contract.output.WithDefaults(t.contract.output.WithoutNils(body)), err
}
