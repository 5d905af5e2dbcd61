// Package budget limits the time and the memory of one evaluation. Start with New.
package budget

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/conductor/conductor/runtime/value"
)

// The limits grow with the data, so that linear work on a large input is never refused.
const (
	baseTime        = 5 * time.Second
	timePerMegabyte = 2 * time.Second
	baseMemory      = 64 << 20
	memoryPerByte   = 128
)

// SlotBytes is the memory that a list needs for each element.
const SlotBytes = 16

// ErrMemory is the error of an evaluation that has used up its memory.
var ErrMemory = errors.New("it ran past its memory limit")

// Budget is what one evaluation may still use.
type Budget struct {
	ctx       context.Context
	timeLimit time.Duration
	deadline  time.Time
	memory    int
	ticks     uint
}

// New starts the budget of an expression whose variables take size bytes as JSON.
func New(ctx context.Context, size int) Budget {
	timeLimit := baseTime + timePerMegabyte*time.Duration(size>>20)
	return Budget{
		ctx:       ctx,
		timeLimit: timeLimit,
		deadline:  time.Now().Add(timeLimit),
		memory:    baseMemory + memoryPerByte*size,
	}
}

// Context returns the context of the evaluation.
func (b *Budget) Context() context.Context { return b.ctx }

// CheckTime returns an error if the evaluation was cancelled, or its time is up.
func (b *Budget) CheckTime() error {
	if err := b.ctx.Err(); err != nil {
		return err
	}
	if time.Until(b.deadline) < 0 {
		return fmt.Errorf("it ran past its time limit of %s", b.timeLimit)
	}
	return nil
}

// Tick is CheckTime for each small step of a loop. It looks at the clock only now and then.
func (b *Budget) Tick() error {
	b.ticks++
	if b.ticks%64 != 0 {
		return nil
	}
	return b.CheckTime()
}

// Walk visits all of v under the time limit. Call it before work on v that cannot be interrupted: shared parts can
// make a value far larger than the memory that it holds.
func (b *Budget) Walk(v value.Value) error {
	switch v := v.(type) {
	case []value.Value:
		for _, item := range v {
			if err := b.Walk(item); err != nil {
				return err
			}
		}
	case *value.Object:
		for _, member := range v.All() {
			if err := b.Walk(member); err != nil {
				return err
			}
		}
	}
	return b.Tick()
}

// MemoryLeft returns the bytes that may still be charged.
func (b *Budget) MemoryLeft() int { return max(0, b.memory) }

// CheckRoom returns an error unless count things of the given size would fit. It charges nothing.
func (b *Budget) CheckRoom(count, size int) error {
	if size > 0 && count > b.memory/size {
		return ErrMemory
	}
	return nil
}

// Charge takes bytes from the budget.
func (b *Budget) Charge(bytes int) error {
	b.memory -= bytes
	if b.memory < 0 {
		return ErrMemory
	}
	return nil
}
