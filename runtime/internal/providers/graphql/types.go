package graphql

import (
	"encoding/json"
	"slices"
	"strings"
)

const introspection = `query IntrospectionQuery { __schema {
	queryType { name } mutationType { name }
	types { kind name description
		fields(includeDeprecated: true) { name description isDeprecated args { ...Input } type { ...Type } }
		inputFields { ...Input } enumValues(includeDeprecated: true) { name } possibleTypes { name } } } }
fragment Input on __InputValue { name description defaultValue type { ...Type } }
fragment Type on __Type { kind name ofType { kind name ofType { kind name ofType { kind name ofType { kind name
	ofType { kind name ofType { kind name ofType { kind name } } } } } } } }`

// typeSystem is what introspection gives.
type typeSystem struct {
	QueryType, MutationType struct{ Name string }
	Types                   []*namedType
	byName                  map[string]*namedType
	// readable has the types that a query can return. Nothing in a schema tells any other type's
	// fields from mutations that it groups.
	readable map[*namedType]bool
	// listed has the types of which a query can return a list.
	listed map[*namedType]bool
}

// readTypes returns nil unless data is a schema.
func readTypes(data []byte) *typeSystem {
	s := &typeSystem{byName: map[string]*namedType{}, readable: map[*namedType]bool{}, listed: map[*namedType]bool{}}
	if err := json.Unmarshal(data, s); err != nil || s.QueryType.Name == "" || slices.Contains(s.Types, nil) {
		return nil
	}
	for _, t := range s.Types {
		s.byName[t.Name] = t
	}
	s.markFields(s.named(s.QueryType.Name))
	return s
}

func (s *typeSystem) markReadable(t *namedType) {
	if s.readable[t] || s.isRoot(t) {
		return
	}
	s.readable[t] = true
	s.markFields(t)
	for _, possible := range t.PossibleTypes {
		s.markReadable(s.named(possible.Name))
	}
}

func (s *typeSystem) markFields(t *namedType) {
	for _, f := range t.Fields {
		inner := s.of(f.Type)
		s.listed[inner] = s.listed[inner] || strings.HasPrefix(f.Type.String(), "[")
		s.markReadable(inner)
	}
}

// offers reports whether an operation may select fields of t unasked. A query may reach a group of mutations
// too, so a mutation needs more: a type of which there are many, each with an id or in a list.
func (s *typeSystem) offers(operation string, t *namedType) bool {
	if operation == "query" || !s.readable[t] {
		return s.readable[t]
	}
	return s.listed[t] || slices.Contains(t.fieldNames(), "id")
}

type namedType struct {
	Kind, Name, Description string
	Fields                  []field
	InputFields             []input
	EnumValues              []struct{ Name string }
	PossibleTypes           []struct{ Name string }
}

type field struct {
	Name, Description string
	IsDeprecated      bool
	Args              []input
	Type              typeRef
}

type input struct {
	Name, Description string
	DefaultValue      *string
	Type              typeRef
}

type typeRef struct {
	Kind, Name string
	OfType     *typeRef
}

func (t typeRef) String() string {
	switch {
	case t.OfType == nil:
		return t.Name
	case t.Kind == "LIST":
		return "[" + t.OfType.String() + "]"
	}
	return t.OfType.String() + "!"
}

func (s *typeSystem) of(t typeRef) *namedType { return s.named(strings.Trim(t.String(), "[]!")) }

func (s *typeSystem) named(name string) *namedType {
	if t := s.byName[name]; t != nil {
		return t
	}
	return &namedType{Kind: "SCALAR", Name: name}
}

func (s *typeSystem) isRoot(t *namedType) bool {
	return t.Name == s.QueryType.Name || t.Name == s.MutationType.Name
}

func (t *namedType) isLeaf() bool { return t.Kind == "SCALAR" || t.Kind == "ENUM" }

func (t *namedType) fieldNames() []string {
	var names []string
	for _, f := range t.Fields {
		names = append(names, f.Name)
	}
	return names
}

func (i input) required() bool { return i.Type.Kind == "NON_NULL" && i.DefaultValue == nil }
