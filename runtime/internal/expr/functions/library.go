// Package functions is the library that expressions call. Each group of docs/functions.md is one file here, such as
// text.go or dates.go, which starts with the table of its functions.
//
// To add a function, write it in plain Go in the file of its group, and add one line to that file's table:
//
//	define("weekday(date)", weekday, "The day of the week, from 1 for Monday to 7 for Sunday."),
//
// The Go types give the function its types in rules; define lists those that it may use. Then state a property of
// it in testdata/properties.txt, and run `go generate ./...` to update the manual.
package functions

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/conductor/conductor/runtime/internal/expr/syntax"
	"github.com/conductor/conductor/runtime/internal/text"
)

// standard holds the standard functions by name. It is built when it is first needed.
var standard = sync.OnceValue(func() map[string]*Function {
	all := map[string]*Function{}
	add := func(group string, functions []*Function) {
		for _, f := range functions {
			f.Group = group
			f.position = len(all)
			all[f.Name] = f
		}
	}
	add("Verifying", verifyingFunctions())
	add("Finding things in text", findingFunctions())
	add("Documents", documentFunctions())
	add("Translating", translatingFunctions())
	add("Personal data", redactingFunctions())
	add("Patterns", patternFunctions())
	add("Text", textFunctions())
	add("Numbers", numberFunctions())
	add("Dates", dateFunctions())
	add("Lists", listFunctions())
	add("Lists, with a predicate", loopFunctions())
	add("Objects and JSON", objectFunctions())
	return all
})

// Library is the standard functions and a program's own, with a parser that knows their names.
type Library struct {
	Parser   syntax.Parser
	byName   map[string]*Function
	ownNames []string
}

var validName = text.Pattern(`^[A-Za-z_]\w*$`)

// Standard returns the library without any functions of a program's own.
func Standard() *Library { return &Library{Parser: syntax.NewParser(nil), byName: standard()} }

// With returns a library that also has a program's own function, which replaces one of the same name.
func (l *Library) With(name string, params []string, doc string, goFunc any) (*Library, error) {
	if !validName().MatchString(name) {
		return nil, fmt.Errorf("function %q: a name is letters, digits and underscores", name)
	}
	f := &Function{Name: name, Doc: doc, Group: "Your own", position: len(standard()) + len(l.ownNames), own: true}
	if err := f.bind(goFunc, params); err != nil {
		return nil, fmt.Errorf("function %s: %w", name, err)
	}
	byName := maps.Clone(l.byName)
	byName[name] = f
	ownNames := append(slices.Clone(l.ownNames), name)
	return &Library{Parser: syntax.NewParser(ownNames), byName: byName, ownNames: ownNames}, nil
}

// Find returns the function of that name, or nil.
func (l *Library) Find(name string) *Function { return l.byName[name] }

// Names returns the names of the functions, sorted.
func (l *Library) Names() []string { return slices.Sorted(maps.Keys(l.byName)) }

// All returns the functions in the order of the manual.
func (l *Library) All() []*Function {
	return slices.SortedFunc(maps.Values(l.byName), func(a, b *Function) int { return a.position - b.position })
}
