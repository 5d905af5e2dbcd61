// Package types is the static type of a JSON value, as the rule checker sees it. Start at Type. FromSchema makes one
// of a JSON Schema, and Misfits says why one type cannot serve as another.
package types

import (
	"slices"
	"strings"
)

// Kind is a set of JSON types.
type Kind uint8

// The JSON types. Integers are numbers: arithmetic does not tell them apart.
const (
	Null Kind = 1 << iota
	Bool
	Number
	String
	List
	Object
	All = Null | Bool | Number | String | List | Object
)

// Type describes the values that an expression may have. It is never changed once built.
type Type struct {
	Kinds  Kind
	Elem   *Type    // of a list; nil for a list known to be empty
	Fields []Field  // of an object
	Rest   *Type    // of an object's other keys; nil when it is closed
	Enum   []string // the only strings that it can be; nil for any
	// Origins are the paths in a variable that the value may come from
	// unchanged, such as "output.items[].name".
	Origins []string
}

// Field is a named member of an object.
type Field struct {
	Name     string
	Type     *Type
	Optional bool // may be absent
	Required bool // must be given, having no default
}

// Any is the type of a value about which nothing is known.
var Any = func() *Type {
	t := &Type{Kinds: All}
	t.Elem, t.Rest = t, t
	return t
}()

// Of returns the type of all values of the given kinds.
func Of(kinds Kind) *Type { return &Type{Kinds: kinds, Elem: Any, Rest: Any} }

// ListOf returns the type of lists of elem.
func ListOf(elem *Type) *Type { return &Type{Kinds: List, Elem: elem} }

// MapOf returns the type of objects whose every member is a member.
func MapOf(member *Type) *Type { return &Type{Kinds: Object, Rest: member} }

// Unknown reports whether the type says nothing, so that no use of it is a fault.
func (t *Type) Unknown() bool { return t.Kinds|Null == All }

// May reports whether a value of the type can be of one of the kinds.
func (t *Type) May(kinds Kind) bool { return t.Kinds&kinds != 0 }

// Nullable reports whether the type is declared to allow nil beside something else.
func (t *Type) Nullable() bool { return t.May(Null) && t.Kinds != Null && !t.Unknown() }

// Only returns the type narrowed to the kinds.
func (t *Type) Only(kinds Kind) *Type {
	narrowed := *t
	narrowed.Kinds &= kinds
	if narrowed.Kinds == 0 {
		return t
	}
	return &narrowed
}

// OrNull returns the type with nil allowed.
func (t *Type) OrNull() *Type {
	widened := *t
	widened.Kinds |= Null
	return &widened
}

// From returns the type marked as coming from the given paths.
func (t *Type) From(origins ...string) *Type {
	marked := *t
	marked.Origins = origins
	return &marked
}

// Item returns the type of a list's elements.
func (t *Type) Item() *Type {
	if t.Elem == nil {
		return Any
	}
	return t.below(t.Elem, "[]")
}

// Member returns the type of a key's value, or nil when the object cannot have the key.
func (t *Type) Member(name string) *Type {
	if f := t.Field(name); f != nil {
		if f.Optional {
			return t.below(f.Type.OrNull(), "."+name)
		}
		return t.below(f.Type, "."+name)
	}
	if t.Rest == nil {
		return nil
	}
	return t.below(t.Rest, "[]")
}

// AnyMember returns the type of a member whose key is not known.
func (t *Type) AnyMember() *Type {
	var all *Type
	for _, f := range t.Fields {
		all = Union(all, t.below(f.Type, "."+f.Name))
	}
	if t.Rest != nil {
		all = Union(all, t.below(t.Rest, "[]"))
	}
	if all == nil {
		return Any
	}
	return all
}

func (t *Type) below(member *Type, step string) *Type {
	if len(t.Origins) == 0 {
		return member
	}
	origins := slices.Clone(member.Origins)
	for _, origin := range t.Origins {
		origins = append(origins, origin+step)
	}
	return member.From(origins...)
}

// Field returns the declared field of that name, or nil.
func (t *Type) Field(name string) *Field {
	if i := slices.IndexFunc(t.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return &t.Fields[i]
	}
	return nil
}

// Names returns the names of the declared fields.
func (t *Type) Names() []string {
	names := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = f.Name
	}
	return names
}

// Union returns the type of a value that is an a or a b. Either may be nil.
func Union(a, b *Type) *Type {
	switch {
	case a == nil || a == b:
		return b
	case b == nil:
		return a
	case a.Unknown() || b.Unknown():
		return Any.From(merged(a.Origins, b.Origins)...)
	}
	u := &Type{Kinds: a.Kinds | b.Kinds, Origins: merged(a.Origins, b.Origins)}
	for _, t := range []*Type{a, b} {
		if t.May(List) {
			u.Elem = Union(u.Elem, t.Elem)
		}
		if t.May(Object) {
			u.Rest = Union(u.Rest, t.Rest)
		}
	}
	if (!a.May(String) || a.Enum != nil) && (!b.May(String) || b.Enum != nil) {
		u.Enum = merged(a.Enum, b.Enum)
	}
	u.Fields = unionFields(a, b)
	return u
}

func unionFields(a, b *Type) []Field {
	switch {
	case !a.May(Object):
		return b.Fields
	case !b.May(Object):
		return a.Fields
	}
	var fields []Field
	for _, name := range merged(a.Names(), b.Names()) {
		f, g := a.Field(name), b.Field(name)
		if f == nil {
			f, g = g, nil
		}
		// A field that only one of them has is not made optional: which one a rule means is for its author to know.
		field := Field{Name: name, Type: f.Type, Optional: f.Optional}
		if g != nil {
			field.Type = Union(f.Type, g.Type)
			field.Optional = f.Optional || g.Optional
			field.Required = f.Required && g.Required
		}
		fields = append(fields, field)
	}
	return fields
}

func merged(a, b []string) []string {
	out := slices.Clone(a)
	for _, s := range b {
		if !slices.Contains(a, s) {
			out = append(out, s)
		}
	}
	return out
}

var kindNames = []struct {
	kind Kind
	name string
}{{String, "string"}, {Number, "number"}, {Bool, "boolean"}, {List, "list"}, {Object, "object"}, {Null, "nil"}}

// String names the type for a message.
func (t *Type) String() string {
	if t.Unknown() {
		return "any"
	}
	var names []string
	for _, k := range kindNames {
		if !t.May(k.kind) {
			continue
		}
		if k.kind == List && t.Elem != nil && !t.Elem.Unknown() {
			k.name += " of " + t.Elem.String()
		}
		names = append(names, k.name)
	}
	return strings.Join(names, " or ")
}
