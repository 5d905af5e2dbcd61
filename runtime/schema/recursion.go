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

var errTangled = errors.New("it is nested too deeply for a schema whose alternatives look alike; " +
	"give each alternative a field with a constant value")

// metered returns root with a step of the meter at each reference, and with
// each tagged alternative tried only when its tag fits.
func metered(root *Schema, c *jsonschema.Compiler) (*Schema, *meter) {
	var refs []string
	counted := root.Rewrite(func(s *Schema) *Schema {
		if !s.Has("$ref") {
			return s
		}
		refs = append(refs, s.Ref())
		step := value.NewObject("format", meterFormat)
		return s.With("allOf", append(slices.Clone(s.Doc().List("allOf")), step))
	})
	if len(refs) == 0 {
		return root, nil
	}
	m := &meter{}
	c.RegisterFormat(&jsonschema.Format{Name: meterFormat, Validate: m.step})
	// A reference into an alternative would lose its target.
	if slices.ContainsFunc(refs, func(ref string) bool { return strings.Contains(ref, "Of/") }) {
		return counted, m
	}
	return counted.Rewrite(func(s *Schema) *Schema { return withTagsFirst(root, s) }), m
}

// withTagsFirst makes each alternative of s fail on its tag, before its other fields are looked at.
func withTagsFirst(root, s *Schema) *Schema {
	for _, keyword := range []string{"anyOf", "oneOf"} {
		choices := slices.Clone(s.Doc().List(keyword))
		for i, choice := range choices {
			if tag := tagOf(root, subschema(choice)); tag != nil {
				choices[i] = value.NewObject("if", tag, "then", choice, "else", tag)
			}
		}
		if choices != nil {
			s = s.With(keyword, choices)
		}
	}
	return s
}

// tagOf returns the part of an alternative that looks only at its constant fields, or nil.
func tagOf(root, choice *Schema) *value.Object {
	if ref := choice.Ref(); ref != "" {
		choice = root.Resolve(ref)
	}
	tags := &value.Object{}
	for _, p := range choice.Properties() {
		for _, keyword := range []string{"const", "enum"} {
			if p.Schema.Has(keyword) {
				tags.Set(p.Name, value.NewObject(keyword, p.Schema.Keyword(keyword)))
			}
		}
	}
	if tags.Len() == 0 {
		return nil
	}
	return value.NewObject("properties", tags)
}

func (m *meter) step(value.Value) error {
	m.left--
	if m.left < 0 {
		panic(undecided{errTangled})
	}
	return nil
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
