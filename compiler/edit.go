package compiler

import (
	"github.com/conductor/conductor/compiler/internal/edit"
	"github.com/conductor/conductor/runtime/value"
)

// AddExample returns the file that defines a command, with the example's text inserted. The files must compile, and
// their Data be as it is on disk. Nothing is evaluated, so compile the result before you keep it.
func AddExample(files []File, command string, example *value.Object) (File, error) {
	return edit.AddExample(files, command, example)
}
