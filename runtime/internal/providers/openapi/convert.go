package openapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/conductor/conductor/runtime/internal/text/pattern"
	"github.com/conductor/conductor/runtime/value"
)

// converter writes the schemas of one tool as JSON Schema. One that occurs twice,
// as a recursive one does, goes under $defs, so that the result is no larger than its source.
type converter struct {
	uses  map[*openapi3.Schema]int
	names map[*openapi3.Schema]string
	defs  *value.Object
}

func newConverter(roots []*openapi3.SchemaRef) *converter {
	c := &converter{uses: map[*openapi3.Schema]int{}, names: map[*openapi3.Schema]string{}, defs: &value.Object{}}
	for _, root := range roots {
		c.count(root)
	}
	return c
}

// count stands in for convert, on a first pass whose result is dropped.
func (c *converter) count(ref *openapi3.SchemaRef) value.Value {
	if ref == nil || ref.Value == nil {
		return nil
	}
	c.uses[ref.Value]++
	if c.uses[ref.Value] > 1 {
		return nil
	}
	return write(ref.Value, c.count)
}

func (c *converter) convert(ref *openapi3.SchemaRef) value.Value {
	switch {
	case ref == nil || ref.Value == nil:
		return &value.Object{}
	case c.uses[ref.Value] < 2:
		return write(ref.Value, c.convert)
	case c.names[ref.Value] == "":
		name := unused(cmp.Or(asName(path.Base(ref.Ref)), "schema"), c.defs.Has)
		c.names[ref.Value] = name
		c.defs.Set(name, true) // holds its place
		c.defs.Set(name, write(ref.Value, c.convert))
	}
	return value.NewObject("$ref", "#/$defs/"+c.names[ref.Value])
}

// unused returns the name, with a number after it if it is taken.
func unused(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = fmt.Sprint(name, "_", n)
	}
	return free
}

// The keywords that are JSON Schema's too, and that a caller needs.
var keywords = strings.Fields(`type title description format enum const default deprecated
	minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
	minLength maxLength pattern contentEncoding contentMediaType
	items prefixItems minItems maxItems uniqueItems contains minContains maxContains unevaluatedItems
	properties required additionalProperties patternProperties propertyNames minProperties maxProperties
	dependentRequired dependentSchemas unevaluatedProperties
	allOf anyOf oneOf not if then else`)

// write converts one schema for a request, with inner for those in it.
func write(source *openapi3.Schema, inner func(*openapi3.SchemaRef) value.Value) value.Value {
	if source.Always != nil {
		return *source.Always
	}
	readOnly := func(name string) bool { return isReadOnly(source, name, 0) }
	s := *source
	s.Required = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(s.Required))), readOnly)
	s.Properties = maps.Clone(s.Properties)
	maps.DeleteFunc(s.Properties, func(name string, _ *openapi3.SchemaRef) bool { return readOnly(name) })
	written, _ := s.MarshalYAML() // a map of the keywords that are set
	members := written.(object)
	out := &value.Object{}
	for _, key := range keywords {
		if member, has := members[key]; has {
			out.Set(key, keyword(member, inner))
		}
	}
	return modern(out, s.Nullable)
}

func isReadOnly(s *openapi3.Schema, name string, depth int) bool {
	const deepest = 8
	if field := s.Properties[name]; field != nil && field.Value != nil && field.Value.ReadOnly {
		return true
	}
	return depth < deepest && slices.ContainsFunc(s.AllOf, func(part *openapi3.SchemaRef) bool {
		return part != nil && part.Value != nil && isReadOnly(part.Value, name, depth+1)
	})
}

func keyword(member any, inner func(*openapi3.SchemaRef) value.Value) value.Value {
	switch member := member.(type) {
	case *openapi3.SchemaRef:
		return inner(member)
	case openapi3.SchemaRefs:
		list := make([]value.Value, len(member))
		for i, ref := range member {
			list[i] = inner(ref)
		}
		return list
	case openapi3.Schemas:
		named := &value.Object{}
		for _, name := range slices.Sorted(maps.Keys(member)) {
			named.Set(name, inner(member[name]))
		}
		return named
	case *openapi3.BoolSchema:
		if member.Schema != nil {
			return inner(member.Schema)
		}
	}
	data, _ := json.Marshal(member) // it was read from JSON
	plain, _ := value.Parse(data)
	return plain
}

// modern rewrites what OpenAPI 3.0 says in its own way.
func modern(s *value.Object, nullable bool) *value.Object {
	for exclusive, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if flag, isFlag := s.Get(exclusive).(bool); flag && s.Has(bound) {
			s.Set(exclusive, s.Get(bound))
			s = s.Without(bound)
		} else if isFlag {
			s = s.Without(exclusive)
		}
	}
	if _, err := pattern.For(s.Text("pattern"), ""); err != nil {
		s = s.Without("pattern") // it is in another dialect, and the API's own to check
	}
	if s.Text("format") == "binary" {
		s = s.Without("format")
		s.Set("contentEncoding", "base64")
	}
	if nullable {
		return orNull(s)
	}
	return s
}

func orNull(s *value.Object) *value.Object {
	if s.Has("allOf") || s.Has("anyOf") || s.Has("oneOf") {
		return value.NewObject("anyOf", []value.Value{s, value.NewObject("type", "null")})
	}
	if s.Text("type") != "" {
		s.Set("type", []value.Value{s.Text("type"), "null"})
	}
	if s.Has("enum") && !slices.Contains(s.List("enum"), nil) {
		s.Set("enum", append(s.List("enum"), nil))
	}
	return s
}
