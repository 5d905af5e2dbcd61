package batch

import (
	"context"
	"errors"
	"fmt"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/value"
)

// verify holds a line's answer to the command. Keys other than input and output are passed over.
func (b *Batch) verify(ctx context.Context, line []byte) (local.Result, error) {
	pair, err := readPair(line)
	if err != nil {
		failure := runtime.Failure(b.Command, runtime.InvalidInput, "invalid input: "+err.Error())
		return local.Result{Result: failure, Command: b.Command}, nil //nolint:nilerr // the other lines go on
	}
	return b.Door.Verify(ctx, b.Command, pair.Raw("input"), pair.Raw("output"), b.Options...)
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
