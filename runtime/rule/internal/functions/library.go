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

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/rule/internal/syntax"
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
	Parser syntax.Parser
	byName map[string]*Function
}

// Own is a program's own function. rule.Function describes it.
type Own struct {
	Name   string
	Params []string
	Doc    string
	Func   any
}

var validName = text.Pattern(`^[A-Za-z_]\w*$`)

// NewLibrary returns the standard functions and the given ones, which replace standard ones of the same name.
func NewLibrary(own []Own) (*Library, error) {
	byName := standard()
	if len(own) > 0 {
		byName = maps.Clone(byName)
	}
	var ownNames []string
	for i, o := range own {
		if !validName().MatchString(o.Name) {
			return nil, fmt.Errorf("function %q: a name is letters, digits and underscores", o.Name)
		}
		f := &Function{Name: o.Name, Doc: o.Doc, Group: "Your own", position: len(standard()) + i, own: true}
		if err := f.bind(o.Func, o.Params); err != nil {
			return nil, fmt.Errorf("function %s: %w", o.Name, err)
		}
		byName[o.Name] = f
		ownNames = append(ownNames, o.Name)
	}
	return &Library{Parser: syntax.NewParser(ownNames), byName: byName}, nil
}

// Find returns the function of that name, or nil.
func (l *Library) Find(name string) *Function { return l.byName[name] }

// Names returns the names of the functions, sorted.
func (l *Library) Names() []string { return slices.Sorted(maps.Keys(l.byName)) }

// All returns the functions in the order of the manual.
func (l *Library) All() []*Function {
	return slices.SortedFunc(maps.Values(l.byName), func(a, b *Function) int { return a.position - b.position })
}
