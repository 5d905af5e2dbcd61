// Package exit turns the error that ends a subcommand into a message and an exit code. Start at Code.
package exit

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/conductor/conductor/runtime/value"
)

// ErrSilent ends a subcommand that has nothing more to say: it has printed its own account of the failure, or it was
// interrupted. Joined with an *exec.ExitError, it passes that program's exit code on.
var ErrSilent = errors.New("failed")

type usageError struct{ error }

// Usage marks err as a fault in how the program was called.
func Usage(err error) error { return usageError{err} }

// Usagef is Usage for a new error.
func Usagef(format string, args ...any) error { return Usage(fmt.Errorf(format, args...)) }

// IsUsage reports whether err is a fault in how the program was called.
func IsUsage(err error) bool { return errors.As(err, &usageError{}) }

// Code prints err, and returns 0 for success, 2 for wrong usage, and 1 for any other failure.
func Code(err error) int {
	var child *exec.ExitError
	switch {
	case err == nil:
		return 0
	case errors.Is(err, ErrSilent) && errors.As(err, &child):
		return max(child.ExitCode(), 1)
	case errors.Is(err, ErrSilent), errors.Is(err, syscall.EPIPE):
		return 1
	}
	fmt.Fprintln(os.Stderr, "conductor:", value.Inert(err.Error()))
	if IsUsage(err) {
		return 2
	}
	return 1
}
