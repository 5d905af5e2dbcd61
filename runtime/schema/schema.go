// Package schema validates values against JSON Schema and words the faults.
package schema

import (
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conductor/conductor/runtime/internal/text/pattern"
	"github.com/conductor/conductor/runtime/value"
)

const location = "conductor:///schema.json"

// Schema is a compiled JSON Schema, safe for concurrent use.
type Schema struct {
	doc      *value.Object
	compiled *jsonschema.Schema
	// checked is doc as it was compiled.
	checked *value.Object
	meter   *meter // nil unless the schema may recurse
}

// Compile prepares doc. References to files and URLs are refused.
func Compile(doc *value.Object) (*Schema, error) {
	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{})
	c.AssertFormat()
	c.UseRegexpEngine(func(source string) (jsonschema.Regexp, error) {
		_, err := pattern.For(source, "")
		return limitedPattern(source), err
	})
	s := &Schema{doc: doc}
	s.checked, s.meter = metered(doc, c)
	err := c.AddResource(location, value.Plain(s.checked))
	if err == nil {
		s.compiled, err = c.Compile(location)
	}
	if err != nil {
		return nil, malformed(s.checked, err)
	}
	return s, nil
}

// Check returns why doc is not a usable schema. A default must fit its own
// field, or every value that leaves the field out would be refused.
func Check(doc *value.Object) error {
	var err error
	Rewrite(doc, func(s *value.Object) *value.Object {
		if err == nil && s.Has("pattern") {
			_, err = pattern.For(s.Text("pattern"), "")
		}
		if err == nil && refersToItself(doc, s) {
			err = fmt.Errorf("the $ref %s leads only to itself; point it at a schema", s.Text("$ref"))
		}
		return s
	})
	if err == nil {
		_, err = Compile(doc)
	}
	Rewrite(doc, func(s *value.Object) *value.Object {
		if err != nil || !s.Has("default") {
			return s
		}
		alone := s.Without()
		if doc.Has("$defs") {
			alone.Set("$defs", doc.Get("$defs"))
		}
		if field, failed := Compile(alone); failed == nil {
			if faults := field.Faults("the default", s.Get("default")); len(faults) > 0 {
				err = errors.New(strings.Join(faults, "; "))
			}
		}
		return s
	})
	return err
}

type limitedPattern string

// undecided carries a time-out past an interface that has no error.
// Answering "no match" would let `not: {pattern: ...}` pass.
type undecided struct{ err error }

func (p limitedPattern) String() string { return string(p) }

func (p limitedPattern) MatchString(text string) bool {
	found, err := pattern.Match(string(p), text)
	if err != nil {
		panic(undecided{err})
	}
	return found
}

// Faults returns what is wrong with v, each fault under a path that begins with root.
func (s *Schema) Faults(root string, v value.Value) (faults []string) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case undecided:
			faults = []string{fmt.Sprintf("%s: %v", root, r.err)}
		default:
			panic(r)
		}
	}()
	if s.meter != nil {
		defer s.meter.start(v)()
	}
	if err := s.compiled.Validate(value.Plain(v)); err != nil {
		return describe(s.checked, root, v, err)
	}
	return nil
}
