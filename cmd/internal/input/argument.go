package input

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/value"
)

// Argument returns an argument that is literal, @file, or - for standard input. See ReadUpTo for the limit.
func Argument(ctx context.Context, arg string, limit int64) ([]byte, error) {
	path, isFile := strings.CutPrefix(arg, "@")
	if !isFile && arg != "-" {
		return []byte(arg), nil
	}
	return Interruptible(ctx, func() ([]byte, error) { return ReadText(path, limit) })
}

// JSON is Argument for a command's input. One that is too large is left for the runtime to refuse.
func JSON(ctx context.Context, arg string) ([]byte, error) {
	data, err := Argument(ctx, arg, runtime.MaxInput)
	if err != nil || len(data) > runtime.MaxInput || json.Valid(data) {
		return data, err
	}
	if info, err := os.Stat(arg); err == nil && !info.IsDir() {
		return nil, exit.Usagef("the input is not JSON; to read that file, write @%s", arg)
	}
	const advice = `pass an object in single quotes, as in '{"text": "hello"}', or @file, or - for standard input`
	_, err = value.Parse(data)
	return nil, exit.Usagef("the input: %w; %s", err, advice)
}

// Confirm asks for an approval at the terminal. Anything but a yes is a no.
func Confirm(ctx context.Context, question string) (bool, error) {
	fmt.Fprintf(os.Stderr, "%s\n\nApprove? [y/N] ", question)
	line, err := Interruptible(ctx, func() ([]byte, error) { return bufio.NewReader(os.Stdin).ReadBytes('\n') })
	answer := strings.ToLower(strings.TrimSpace(string(line)))
	return answer == "y" || answer == "yes", err
}

// Interruptible returns when ctx ends, even though read is waiting for a terminal or a pipe.
func Interruptible(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, exit.ErrSilent
	}
}
