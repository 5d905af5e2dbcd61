package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/runtime/document/table"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// deepestField bounds the listing of a schema's fields, which may refer to themselves.
const deepestField = 3

// field is a place in the input that a column can fill.
type field struct {
	path   []string
	schema *schema.Schema
	// root is what the schema's references are resolved in.
	root *schema.Schema
	// needed is set if every row must have it.
	needed bool
	// given is set if --set fills it.
	given bool
	// ofAnswer is set in a batch of answers to verify, which has no --set.
	ofAnswer bool
	// keys are the names that it answers to, as table.Key has them.
	keys []string
	// mapped is set if --map names its column. An empty one is none.
	mapped bool
	column string
}

func (f *field) name() string { return strings.Join(f.path, ".") }

// overlaps reports whether two fields are the same, or one is a part of the other.
func (f *field) overlaps(other *field) bool {
	n := min(len(f.path), len(other.path))
	return slices.Equal(f.path[:n], other.path[:n])
}

// fields are all those of a command, each object before its members.
type fields struct {
	command string
	all     []*field
	// input is nil for a batch of answers to verify.
	input *schema.Schema
}

func newFields(o Options) (*fields, error) {
	f := &fields{command: o.Command.Name}
	if o.Verify {
		f.addSide("input", o.Command.Input)
		f.addSide("output", o.Command.Output)
	} else {
		parsed, _ := value.Parse(o.Given.Apply([]byte("{}")))
		given, _ := parsed.(*value.Object)
		f.input = o.Command.Input
		f.addMembers(&field{schema: f.input, root: f.input, needed: true}, given)
	}
	for _, mapping := range o.Maps {
		if err := f.applyMap(mapping); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *fields) addMembers(object *field, given *value.Object) {
	for _, p := range object.schema.Properties() {
		member := &field{path: append(slices.Clip(object.path), p.Name), root: object.root}
		member.schema = member.resolve(p.Schema)
		_, hasDefault := p.Schema.Default()
		member.given = object.given || given.Has(p.Name) && given.Object(p.Name) == nil
		member.needed = object.needed && p.Required && !hasDefault && !member.given
		member.keys = []string{table.Key(member.name())}
		f.all = append(f.all, member)
		if len(member.path) < deepestField {
			f.addMembers(member, given.Object(p.Name))
		}
		member.needed = member.needed && !given.Has(p.Name)
	}
}

// addSide adds the input or the output of an answer. Its fields also answer to their own names, if those are free.
func (f *fields) addSide(name string, s *schema.Schema) {
	side := &field{path: []string{name}, schema: s, root: s, needed: true, keys: []string{name}}
	f.all = append(f.all, side)
	first := len(f.all)
	f.addMembers(side, nil)
	for _, member := range f.all[first:] {
		member.ofAnswer = true
		if own := strings.Join(member.path[1:], "."); f.named(own) == nil {
			member.keys = append(member.keys, table.Key(own))
		}
	}
	side.needed = false // its fields say what is missing
}

func (f *field) resolve(s *schema.Schema) *schema.Schema {
	for range deepestField {
		if target := f.root.Resolve(s.Ref()); s.Ref() != "" && target != nil {
			s = target
		}
	}
	return s
}

// named returns the field of a name, whatever its case and spacing, or nil. A name with a dot may also be that of a
// new member of an object that takes any.
func (f *fields) named(name string) *field {
	if i := slices.IndexFunc(f.all, func(c *field) bool { return c.name() == name }); i >= 0 {
		return f.all[i]
	}
	key := table.Key(name)
	if i := slices.IndexFunc(f.all, func(c *field) bool { return key != "" && slices.Contains(c.keys, key) }); i >= 0 {
		return f.all[i]
	}
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 || dot == len(name)-1 || strings.Count(name, ".") >= deepestField {
		return nil
	}
	object := f.named(name[:dot])
	if object == nil || !object.schema.HasType("object") || object.schema.Closed() {
		return nil
	}
	member := &field{path: append(slices.Clip(object.path), name[dot+1:]), root: object.root, given: object.given}
	member.schema = member.resolve(object.schema.Additional())
	return member
}

func (f *fields) applyMap(mapping string) error {
	name, column, found := strings.Cut(mapping, "=")
	target := f.named(name)
	switch {
	case !found:
		return exit.Usagef("--map %s names no column; write --map field=column", value.Brief(mapping))
	case target == nil:
		return exit.Usagef("--map %s: %s has no field %q; write --map field=column, with one of %s",
			mapping, f.command, name, namesOf(f.all))
	case target.given:
		return exit.Usagef("both --set and --map give %s; keep one", target.name())
	case target.mapped:
		return exit.Usagef("--map gives %s twice; keep one", target.name())
	}
	target.mapped, target.column = true, column
	if !slices.Contains(f.all, target) {
		f.all = append(f.all, target)
	}
	return nil
}

// filledBy returns the fields that a column or a key fills.
func (f *fields) filledBy(column string) (filled []*field) {
	for _, c := range f.all {
		if c.column != "" && sameName(c.column, column) {
			filled = append(filled, c)
		}
	}
	if own := f.named(column); filled == nil && own != nil && !own.mapped && !own.given {
		return []*field{own}
	}
	return filled
}

func sameName(a, b string) bool { return a == b || table.Key(a) != "" && table.Key(a) == table.Key(b) }

// unfilled returns the fields that nothing fills, in whole or in part.
func (f *fields) unfilled(filled []*field) []*field {
	return slices.DeleteFunc(slices.Clone(f.all), func(c *field) bool {
		return c.given || slices.ContainsFunc(filled, c.overlaps)
	})
}

// misspelt finds a name that was probably meant for a field that nothing fills. The noun is column or key.
func misspelt(noun string, names []string, unfilled []*field) error {
	for _, c := range unfilled {
		for _, name := range names {
			if c.mapped || !slices.ContainsFunc(c.keys, func(key string) bool { return nearMiss(table.Key(name), key) }) {
				continue
			}
			advice := "add " + mapFlag(c, name)
			if !c.needed {
				advice += fmt.Sprintf(", or --map %s= if it is something else", c.name())
			}
			return fmt.Errorf("the %s %q is almost the field %s; %s", noun, name, c.name(), advice)
		}
	}
	return nil
}

// nearMiss allows short names less, since date and rate are different words.
func nearMiss(typed, name string) bool {
	if len(name) < 3 || len(typed) < 3 || len(typed) > len(name)+2 {
		return false
	}
	sorted := func(s string) []byte { return slices.Sorted(slices.Values([]byte(s))) }
	switch levenshtein.ComputeDistance(typed, name) {
	case 1:
		return len(name) > 4 || len(typed) != len(name)
	case 2:
		return len(name) > 8 || slices.Equal(sorted(typed), sorted(name)) && typed[0] == name[0]
	}
	return false
}

func mapFlag(f *field, column string) string {
	if strings.ContainsAny(column, " ()'&;|<>*?#") {
		return fmt.Sprintf("--map %q", f.name()+"="+column)
	}
	return "--map " + f.name() + "=" + column
}

func namesOf(fields []*field) string {
	var names []string
	for _, f := range fields {
		names = append(names, f.name())
	}
	return listed(names)
}

// listed joins the first of many names.
func listed(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func quoted(names []string) string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = value.Brief(name)
	}
	return listed(all)
}

// put sets a value at a path, and makes the objects on the way.
func put(into *value.Object, path []string, v value.Value) {
	if len(path) > 1 {
		inner := into.Object(path[0]).Without() // a copy, or a new object
		put(inner, path[1:], v)
		v = inner
	}
	into.Set(path[0], v)
}
