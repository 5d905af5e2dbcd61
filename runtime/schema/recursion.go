package schema

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conductor/conductor/runtime/value"
)

// meter bounds the references that one validation follows. The validator tries
// every alternative in full, so a recursive choice doubles its work at each level.
type meter struct {
	sync.Mutex
	left int
}

const meterFormat = "conductor-step"

var errTangled = errors.New("it is nested too deeply for a schema whose alternatives look alike; give each alternative a field with a constant value")

// metered returns doc with a step of the meter at each reference, and with
// each tagged alternative tried only when its tag fits.
func metered(doc *value.Object, c *jsonschema.Compiler) (*value.Object, *meter) {
	var refs []string
	counted := Rewrite(doc, func(s *value.Object) *value.Object {
		if s.Has("$ref") {
			refs = append(refs, s.Text("$ref"))
			s.Set("allOf", append(slices.Clone(s.List("allOf")), value.NewObject("format", meterFormat)))
		}
		return s
	})
	if len(refs) == 0 {
		return doc, nil
	}
	m := &meter{}
	c.RegisterFormat(&jsonschema.Format{Name: meterFormat, Validate: func(any) error {
		if m.left--; m.left < 0 {
			panic(undecided{errTangled})
		}
		return nil
	}})
	// A reference into an alternative would lose its target.
	if slices.ContainsFunc(refs, func(ref string) bool { return strings.Contains(ref, "Of/") }) {
		return counted, m
	}
	return Rewrite(counted, func(s *value.Object) *value.Object {
		for _, choices := range [][]value.Value{s.List("anyOf"), s.List("oneOf")} {
			for i, choice := range choices {
				if tag := tagOf(doc, choice); tag != nil {
					choices[i] = value.NewObject("if", tag, "then", choice, "else", tag)
				}
			}
		}
		return s
	}), m
}

// tagOf returns the part of an alternative that looks only at its constant fields, or nil.
func tagOf(doc *value.Object, choice value.Value) *value.Object {
	s, _ := choice.(*value.Object)
	if ref := s.Text("$ref"); ref != "" {
		s = Resolve(doc, ref)
	}
	tags := &value.Object{}
	for name := range s.Object("properties").All() {
		for _, keyword := range []string{"const", "enum"} {
			if field := s.Object("properties").Object(name); field.Has(keyword) {
				tags.Set(name, value.NewObject(keyword, field.Get(keyword)))
			}
		}
	}
	if tags.Len() == 0 {
		return nil
	}
	return value.NewObject("properties", tags)
}

func (m *meter) start(v value.Value) (stop func()) {
	m.Lock()
	m.left = 10_000 + 32*size(v)
	return m.Unlock
}

func size(v value.Value) int {
	n := 1
	switch v := v.(type) {
	case []value.Value:
		for _, item := range v {
			n += size(item)
		}
	case *value.Object:
		for _, member := range v.All() {
			n += size(member)
		}
	}
	return n
}

func refersToItself(doc, s *value.Object) bool {
	const longestChain = 100
	for range longestChain {
		if !s.Has("$ref") {
			return false
		}
		s = Resolve(doc, s.Text("$ref"))
	}
	return true
}
