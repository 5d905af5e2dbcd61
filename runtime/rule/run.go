package rule

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/value"
)

// The budget of one expression grows with its data, so that linear work on a
// large input is never refused.
const (
	baseTime        = 5 * time.Second
	timePerMegabyte = 2 * time.Second
	baseMemory      = 64 << 20
	memoryPerByte   = 128
	slotBytes       = 16
)

// Env is what expressions see. One Env serves all the rules on one answer, one
// at a time, so that they share indexes.
type Env struct {
	Vars map[string]value.Value
	// Size is the number of bytes in the variables, as JSON.
	Size int
	// Recompute gives the output of a pure command.
	Recompute func(ctx context.Context, name string, input value.Value) (value.Value, error)
	// Satisfies gives the faults that a command's rules find in an answer, or "".
	Satisfies func(ctx context.Context, name string, input, output value.Value) (string, error)
	// Grounded, if set, is told of each value that grounded finds.
	Grounded func(Span)

	sources []*source // the latest first
	// searched is the text that a pattern last ran over, and runes is it as the matcher wants it.
	searched string
	runes    []rune
}

// Failure is the error of an expression that called fail.
type Failure struct{ Message string }

func (f *Failure) Error() string { return f.Message }

// run is the state of one evaluation.
type run struct {
	ctx      context.Context
	env      *Env
	deadline time.Time
	memory   int
	ticks    uint
	cursors  []cursor      // by loop
	kept     []value.Value // by slot: values that do not change from one turn of a loop to the next
	sets     map[listID]*value.Set
	text     indexedText // the long string that was last indexed
	args     []ast.Node  // of the function being called
	loop     *loop       // around the function being called
	reason   func() string
	last     outcome
}

func (e *Env) timeLimit() time.Duration { return baseTime + timePerMegabyte*time.Duration(e.Size>>20) }

func (e *Env) memoryLimit() int { return baseMemory + memoryPerByte*e.Size }

// tick is called for each small step of work.
func (r *run) tick() error {
	if r.ticks++; r.ticks%64 != 0 {
		return nil
	}
	return r.inTime()
}

func (r *run) inTime() error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	if time.Until(r.deadline) < 0 {
		return fmt.Errorf("it ran past its time limit of %s", r.env.timeLimit())
	}
	return nil
}

var errMemory = errors.New("it ran past its memory limit")

// room reports whether count things of the given size would fit the budget.
func (r *run) room(count, size int) error {
	if size > 0 && count > r.memory/size {
		return errMemory
	}
	return nil
}

func (r *run) charge(bytes int) error {
	if r.memory -= bytes; r.memory < 0 {
		return errMemory
	}
	return nil
}

// weigh walks v under the time limit, before work that cannot be interrupted.
// Shared parts can make a value far larger than the memory that it holds.
func (r *run) weigh(v value.Value) error {
	switch v := v.(type) {
	case []value.Value:
		for _, item := range v {
			if err := r.weigh(item); err != nil {
				return err
			}
		}
	case *value.Object:
		for _, member := range v.All() {
			if err := r.weigh(member); err != nil {
				return err
			}
		}
	}
	return r.tick()
}
