// Package schema is JSON Schema as a typed tree. Start at Schema, in this file, for reading one. validate.go checks
// values against it, faults.go words what is wrong with them, defaults.go fills them in, and rewrite.go derives one
// schema from another.
package schema

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/conductor/conductor/runtime/value"
)

// Schema is a JSON Schema or a part of one. It never changes, and is safe for concurrent use.
//
// Each part is parsed once, when it is first read, so a schema that no call uses costs next to nothing. The document
// is kept beside the tree, with its key order and its unknown keywords, and is what a Schema is written as.
//
// A nil *Schema has no keywords. It stands for a part that is absent, or is written as true or false.
type Schema struct {
	text json.RawMessage // set in place of doc, if it was read from a file

	parseOnce sync.Once
	node

	compileOnce sync.Once
	validator   *validator
	unusable    error

	documentsOnce sync.Once
	hasDocuments  bool

	resolved sync.Map // from a reference to its *Schema
}

// node holds the keywords of one schema that are more than a plain value.
type node struct {
	doc        *value.Object
	unreadable error

	types               []string
	required            []string
	properties          []Property
	byName, defs        map[string]*Schema
	additional, items   *Schema
	condition, then     *Schema
	prefixItems         []*Schema
	allOf, anyOf, oneOf []*Schema
}

// Property is a field that a schema declares.
type Property struct {
	Name     string
	Schema   *Schema
	Required bool
}

// New returns the schema that doc spells, or nil for nil. The caller must not change doc afterwards.
func New(doc *value.Object) *Schema {
	if doc == nil {
		return nil
	}
	return &Schema{node: node{doc: doc}}
}

// Of returns the schema of alternating keywords and values, as value.NewObject takes them.
func Of(pairs ...value.Value) *Schema { return New(value.NewObject(pairs...)) }

// UnmarshalJSON keeps the text of an object, to be parsed when it is first read.
func (s *Schema) UnmarshalJSON(data []byte) error {
	if text := jsontext.Value(data); text.Kind() != '{' || !text.IsValid() {
		return new(value.Object).UnmarshalJSON(data) // it says what is wrong
	}
	s.text = bytes.Clone(data)
	return nil
}

// MarshalJSON writes the schema's document.
func (s *Schema) MarshalJSON() ([]byte, error) { return value.Marshal(s.Doc()), s.parsed().unreadable }

var noKeywords node

func (s *Schema) parsed() *node {
	if s == nil {
		return &noKeywords
	}
	s.parseOnce.Do(s.parse)
	return &s.node
}

func (s *Schema) parse() {
	if s.text != nil {
		s.doc = &value.Object{}
		s.unreadable = s.doc.UnmarshalJSON(s.text)
	}
	s.types = texts(s.doc.OneOrList("type"))
	s.required = texts(s.doc.List("required"))
	if declared := s.doc.Object("properties"); declared != nil {
		s.properties = make([]Property, 0, declared.Len())
		s.byName = named(declared)
		for name := range declared.All() {
			s.properties = append(s.properties, Property{name, s.byName[name], slices.Contains(s.required, name)})
		}
	}
	s.defs = named(s.doc.Object("$defs"))
	s.additional = subschema(s.doc.Get("additionalProperties"))
	s.items = subschema(s.doc.Get("items"))
	s.condition = subschema(s.doc.Get("if"))
	s.then = subschema(s.doc.Get("then"))
	s.prefixItems = subschemas(s.doc.List("prefixItems"))
	s.allOf = subschemas(s.doc.List("allOf"))
	s.anyOf = subschemas(s.doc.List("anyOf"))
	s.oneOf = subschemas(s.doc.List("oneOf"))
}

func subschema(v value.Value) *Schema {
	doc, _ := v.(*value.Object)
	return New(doc)
}

func subschemas(list []value.Value) []*Schema {
	var parts []*Schema
	for _, item := range list {
		parts = append(parts, subschema(item))
	}
	return parts
}

func named(members *value.Object) map[string]*Schema {
	if members == nil {
		return nil
	}
	parts := make(map[string]*Schema, members.Len())
	for name, member := range members.All() {
		parts[name] = subschema(member)
	}
	return parts
}

func texts(list []value.Value) []string {
	var all []string
	for _, item := range list {
		if text, isText := item.(string); isText {
			all = append(all, text)
		}
	}
	return all
}

// Doc returns the schema as JSON, for writing it out or building another around it. The caller must not change it.
func (s *Schema) Doc() *value.Object {
	if s != nil && s.text == nil {
		return s.doc
	}
	return s.parsed().doc
}

// Has reports whether a keyword is present, whatever its value.
func (s *Schema) Has(keyword string) bool { return s.Doc().Has(keyword) }

// Keyword returns the value of a keyword that has no method of its own, such as a bound or an extension, or nil.
func (s *Schema) Keyword(name string) value.Value { return s.Doc().Get(name) }

// Text is Keyword for a string. It returns "" for any other value.
func (s *Schema) Text(keyword string) string { return s.Doc().Text(keyword) }

// Type returns the type if it is given as one name, and "" otherwise.
func (s *Schema) Type() string { return s.Text("type") }

// Types returns the names under type, whether it is one or a list.
func (s *Schema) Types() []string { return s.parsed().types }

// HasType reports whether a name is among Types.
func (s *Schema) HasType(name string) bool { return slices.Contains(s.Types(), name) }

// Description returns the schema's description, or "".
func (s *Schema) Description() string { return s.Text("description") }

// Default returns the default value, and whether there is one.
func (s *Schema) Default() (value.Value, bool) { return s.Keyword("default"), s.Has("default") }

// Enum returns the values under enum, or nil.
func (s *Schema) Enum() []value.Value { return s.Doc().List("enum") }

// Constants returns the only values that fit, by const or else by enum. It is nil if there is neither.
func (s *Schema) Constants() []value.Value {
	if s.Has("const") {
		return []value.Value{s.Keyword("const")}
	}
	return s.Enum()
}

// Properties returns the declared fields in their order. It is nil without the keyword, and empty if that lists none.
func (s *Schema) Properties() []Property { return s.parsed().properties }

// Property returns the schema of a declared field, or nil.
func (s *Schema) Property(name string) *Schema { return s.parsed().byName[name] }

// Declares reports whether a field is among Properties.
func (s *Schema) Declares(name string) bool {
	_, declared := s.parsed().byName[name]
	return declared
}

// Names returns the names of Properties, in a slice that the caller may change.
func (s *Schema) Names() []string { return s.Doc().Object("properties").Keys() }

// Required returns the names of the fields that must be present.
func (s *Schema) Required() []string { return s.parsed().required }

// Additional returns the schema of the fields that are not declared, or nil.
func (s *Schema) Additional() *Schema { return s.parsed().additional }

// Closed reports whether additionalProperties is false. That says nothing of what patternProperties selects.
func (s *Schema) Closed() bool { return s.Keyword("additionalProperties") == false }

// Member returns the schema of a field: its own if it is declared, and Additional otherwise.
func (s *Schema) Member(name string) *Schema {
	if s.Declares(name) {
		return s.Property(name)
	}
	return s.Additional()
}

// Items returns the schema of a list's elements after PrefixItems, or nil.
func (s *Schema) Items() *Schema { return s.parsed().items }

// PrefixItems returns the schemas of a list's first elements, or nil.
func (s *Schema) PrefixItems() []*Schema { return s.parsed().prefixItems }

// AllOf returns the parts that must all fit.
func (s *Schema) AllOf() []*Schema { return s.parsed().allOf }

// AnyOf returns the alternatives under anyOf alone.
func (s *Schema) AnyOf() []*Schema { return s.parsed().anyOf }

// Alternatives returns those under anyOf, and then those under oneOf.
func (s *Schema) Alternatives() []*Schema { return slices.Concat(s.parsed().anyOf, s.parsed().oneOf) }

// If returns the condition under if, and what must then fit. Both are nil without one.
func (s *Schema) If() (condition, then *Schema) { return s.parsed().condition, s.parsed().then }

// Ref returns the reference under $ref, or "". Resolve it in the outermost schema.
func (s *Schema) Ref() string { return s.Text("$ref") }
