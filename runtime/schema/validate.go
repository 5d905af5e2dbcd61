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

type validator struct {
	compiled *jsonschema.Schema
	// source is what was compiled, and so what the library's errors point into.
	source *Schema
	meter  *meter // nil unless the schema may recurse
}

// Compile prepares s for Faults, once, and returns why it cannot be used. References to files and URLs are refused.
func (s *Schema) Compile() error {
	if s == nil {
		return nil
	}
	s.compileOnce.Do(func() { s.validator, s.unusable = newValidator(s) })
	return s.unusable
}

func newValidator(s *Schema) (*validator, error) {
	if err := s.parsed().unreadable; err != nil {
		return nil, err
	}
	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{})
	c.AssertFormat()
	c.UseRegexpEngine(func(source string) (jsonschema.Regexp, error) {
		_, err := pattern.For(source, "")
		return limitedPattern(source), err
	})
	v := &validator{}
	v.source, v.meter = metered(s, c)
	err := c.AddResource(location, value.Plain(v.source.Doc()))
	if err == nil {
		v.compiled, err = c.Compile(location)
	}
	if err != nil {
		return nil, malformed(v.source, err)
	}
	return v, nil
}

// Faults returns what is wrong with v, each fault under a path that begins with root.
// If s does not compile, that is the one fault.
func (s *Schema) Faults(root string, v value.Value) []string {
	if s == nil {
		return nil
	}
	if err := s.Compile(); err != nil {
		return []string{err.Error()}
	}
	return s.validator.faults(root, v)
}

func (c *validator) faults(root string, v value.Value) (faults []string) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case undecided:
			faults = []string{fmt.Sprintf("%s: %v", root, r.err)}
		default:
			panic(r)
		}
	}()
	if c.meter != nil {
		stop := c.meter.start(v)
		defer stop()
	}
	if err := c.compiled.Validate(value.Plain(v)); err != nil {
		return describe(c.source, root, v, err)
	}
	return nil
}

// Check is Compile for a schema that an author wrote. It also finds the mistakes that would only show in use.
func (s *Schema) Check() error {
	parts := s.parts()
	for _, part := range parts {
		if part.Has("pattern") {
			if _, err := pattern.For(part.Text("pattern"), ""); err != nil {
				return err
			}
		}
		if s.leadsToItself(part) {
			return fmt.Errorf("the $ref %s leads only to itself; point it at a schema", part.Ref())
		}
	}
	if err := s.Compile(); err != nil {
		return err
	}
	for _, part := range parts {
		if faults := s.faultsOfDefault(part); len(faults) > 0 {
			return errors.New(strings.Join(faults, "; "))
		}
	}
	return nil
}

// faultsOfDefault holds a default to its own field. One that does not fit would have every value refused that leaves
// the field out.
func (s *Schema) faultsOfDefault(field *Schema) []string {
	fallback, ok := field.Default()
	if !ok {
		return nil
	}
	if s.Has("$defs") {
		field = field.With("$defs", s.Keyword("$defs"))
	}
	if field.Compile() != nil {
		return nil // it refers to some other part of s, and cannot be checked alone
	}
	return field.Faults("the default", fallback)
}

// limitedPattern is a regular expression that is matched within a time limit.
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
