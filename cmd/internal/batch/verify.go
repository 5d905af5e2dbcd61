package batch

import (
	"context"
	"errors"
	"fmt"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/value"
)

// verify holds a row's answer to the command, and leaves the task with the input alone.
func (b *Batch) verify(ctx context.Context, t *task) error {
	pair, err := readPair(t.Input)
	if err != nil {
		t.Input, t.result = nil, b.invalid(err)
		return nil
	}
	t.Input = pair.Raw("input")
	t.result, err = b.Door.Verify(ctx, b.Command, t.Input, pair.Raw("output"), b.Options...)
	return err
}

func readPair(line []byte) (*value.Object, error) {
	if len(line) > runtime.MaxInput {
		return nil, fmt.Errorf("the line is larger than the limit of %d MiB; verify it alone", runtime.MaxInput>>20)
	}
	parsed, err := value.Parse(line)
	if err != nil {
		return nil, err
	}
	pair, _ := parsed.(*value.Object)
	if !pair.Has("input") || !pair.Has("output") {
		return nil, errors.New(`each line must be an object such as {"input": {...}, "output": {...}}`)
	}
	return pair, nil
}
