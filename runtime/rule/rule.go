// Package rule is the door to the expression language, which is in runtime/internal/expr. A program that extends the
// language needs only [Function]. The rest is for the compiler, which starts with [NewLibrary].
package rule

import "github.com/conductor/conductor/runtime/internal/expr/functions"

// Function is a pure Go function that expressions can call.
type Function struct {
	Name string
	// Params names the parameters, for messages and documentation.
	Params []string
	Doc    string
	// Func takes and returns anything that encoding/json can read and write,
	// and may return an error too, which fails the rule or body. It must not
	// touch files, the network, the clock or a model: its results are cached.
	Func any
}

// Library checks expressions against the functions that they can call.
type Library struct {
	Functions *functions.Library
}

// NewLibrary returns the standard functions and the given ones, which take the place of standard ones of the same name.
func NewLibrary(own ...Function) (*Library, error) {
	library := functions.Standard()
	for _, f := range own {
		var err error
		library, err = library.With(f.Name, f.Params, f.Doc, f.Func)
		if err != nil {
			return nil, err
		}
	}
	return &Library{library}, nil
}
