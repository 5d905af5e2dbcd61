package schema

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/value"
)

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// Resolve returns the part of s that a reference such as "#/$defs/a" names, or nil.
func (s *Schema) Resolve(ref string) *Schema {
	if s == nil {
		return nil
	}
	target, known := s.resolved.Load(ref)
	if !known {
		target, _ = s.resolved.LoadOrStore(ref, subschema(lookUp(s.Doc(), ref)))
	}
	return target.(*Schema)
}

// Definition returns the entry of $defs that a reference names, and reports whether the reference is into $defs.
func (s *Schema) Definition(ref string) (*Schema, bool) {
	name, ok := strings.CutPrefix(ref, "#/$defs/")
	if !ok {
		return nil, false
	}
	return s.parsed().defs[name], true
}

// lookUp follows the JSON pointer after the # of a reference.
func lookUp(doc *value.Object, ref string) value.Value {
	_, pointer, _ := strings.Cut(ref, "#")
	pointer, err := url.PathUnescape(pointer)
	if err != nil {
		return nil
	}
	var at value.Value = doc
	for _, step := range strings.Split(pointer, "/")[1:] {
		at = child(at, pointerEscapes.Replace(step))
	}
	return at
}

func child(v value.Value, step string) value.Value {
	switch v := v.(type) {
	case *value.Object:
		return v.Get(step)
	case []value.Value:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(v) {
			return v[i]
		}
	}
	return nil
}

// leadsToItself reports whether a chain of references from part never arrives at a schema.
func (s *Schema) leadsToItself(part *Schema) bool {
	const longestChain = 100
	for range longestChain {
		if !part.Has("$ref") {
			return false
		}
		part = s.Resolve(part.Ref())
	}
	return true
}
