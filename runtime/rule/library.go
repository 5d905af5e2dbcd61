// Package rule is the expression language of bodies, rules and prompts: expr's syntax with the meaning that JSON gives
// it, and a library of pure functions.
//
// A program that extends the language needs only [Function]. To run or check an expression, start with [NewLibrary],
// and then [Library.Compile] or [Library.CheckRule].
//
// The work is done in the folders under internal:
//
//	syntax     parses expressions and templates
//	typecheck  finds faults before an expression runs, and what it reads
//	dataflow   follows copies and unchecked values through a definition
//	eval       compiles and runs an expression, and says why a rule is false
//	operators  gives +, ==, in and indexing their meaning
//	functions  is the library; its package comment says how to add a function
//	budget     limits time and memory
package rule

import "github.com/conductor/conductor/runtime/rule/internal/functions"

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

// Library is the set of functions that expressions can call.
type Library struct {
	functions *functions.Library
}

// NewLibrary returns the standard functions and the given ones, which take the place of standard ones of the same name.
func NewLibrary(own ...Function) (*Library, error) {
	all, err := functions.NewLibrary(convertEach(own, func(f Function) functions.Own { return functions.Own(f) }))
	if err != nil {
		return nil, err
	}
	return &Library{all}, nil
}

// Reference describes one function for a manual.
type Reference struct {
	Group, Signature, Result, Doc string
}

// Reference lists the functions by group.
func (l *Library) Reference() []Reference {
	return convertEach(l.functions.All(), func(f *functions.Function) Reference {
		return Reference{Group: f.Group, Signature: f.Signature(), Result: f.GeneralResult().String(), Doc: f.Doc}
	})
}

// convertEach returns nil for an empty list.
func convertEach[From, To any](list []From, convert func(From) To) []To {
	var out []To
	for _, item := range list {
		out = append(out, convert(item))
	}
	return out
}
