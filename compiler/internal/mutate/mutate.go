// Package mutate corrupts a right answer in the ways that a model gets one wrong. Start at All.
// values.go makes up the wrong values, and fields.go lists the fields in which an answer can be wrong.
package mutate

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Mutant is a value with one corruption.
type Mutant struct {
	// Field is the path of what was corrupted, with [] for an element.
	Field string
	// SwappedWith is set if the corruption swaps Field with another, which says nothing of either one.
	SwappedWith *string
	// Change says what was done, as in `total: 12 -> 13`.
	Change string
	Value  value.Value
}

const (
	// Of a long list or object, only this many members are corrupted.
	mostItems = 3
	mostKeys  = 64

	mostMutants = 500
)

type mutator struct {
	root    *schema.Schema
	random  *rand.Rand
	mutants []Mutant
}

// place is where a value stands within the whole.
type place struct {
	// path has the indexes of lists, and field has [] for them.
	path, field string
	schema      *schema.Schema
	// with returns the whole with another value in this place.
	with        func(value.Value) value.Value
	swappedWith *string
}

// member returns the place of a key of the object here, without the way to replace it.
func (at place) member(key string) place {
	below := place{path: value.Member(at.path, key), field: at.field, schema: at.schema.Member(key)}
	if at.schema.Declares(key) { // the other keys of an open object are one field
		below.field = value.Member(at.field, key)
	}
	return below
}

// item does so for an element of the list here.
func (at place) item(i int) place {
	below := place{path: value.Item(at.path, i), field: at.field + "[]", schema: at.schema.Items()}
	if prefix := at.schema.PrefixItems(); i < len(prefix) {
		below.schema = prefix[i]
	}
	return below
}

// All returns the corruptions of v, which fits root. The same seed gives the same ones.
func All(v value.Value, root *schema.Schema, seed uint64) []Mutant {
	m := &mutator{root: root, random: rand.New(rand.NewPCG(seed, 1))}
	m.visit(v, place{schema: root, with: func(whole value.Value) value.Value { return whole }})
	var seen value.Set
	seen.Add(v)
	return slices.DeleteFunc(m.mutants, func(mutant Mutant) bool { return !seen.Add(mutant.Value) })
}

func (m *mutator) add(at place, to value.Value, format string, args ...any) {
	if len(m.mutants) < mostMutants {
		m.mutants = append(m.mutants, Mutant{at.field, at.swappedWith, fmt.Sprintf(format, args...), at.with(to)})
	}
}

func (m *mutator) replace(at place, from value.Value, others ...value.Value) {
	for _, to := range others {
		before, after := contrast(from, to)
		m.add(at, to, "%s: %s -> %s", at.path, before, after)
	}
}

// contrast shows two values, and of long strings only the place where they part.
func contrast(from, to value.Value) (before, after string) {
	const lead, width = 12, 40
	a, _ := from.(string)
	b, _ := to.(string)
	x, y := []rune(a), []rune(b)
	shared := 0
	for shared < min(len(x), len(y)) && x[shared] == y[shared] {
		shared++
	}
	excerpt := func(v value.Value, letters []rune) string {
		if max(len(x), len(y)) <= width || len(letters) == 0 {
			return value.Brief(v)
		}
		start := max(0, shared-lead)
		end := min(len(letters), start+width)
		text := string(letters[start:end])
		if start > 0 {
			text = "…" + text
		}
		if end < len(letters) {
			text += "…"
		}
		return value.Brief(text)
	}
	return excerpt(from, x), excerpt(to, y)
}

func (m *mutator) visit(v value.Value, at place) {
	declared := at.schema
	at.schema = choiceFor(m.root, declared, v)
	if v != nil && at.path != "" && allowsNull(m.root, declared) {
		m.replace(at, v, nil)
	}
	switch v := v.(type) {
	case *value.Object:
		m.object(v, at)
	case []value.Value:
		m.list(v, at)
	case nil:
		m.replace(at, nil, m.invent(declared, 0))
	default:
		m.replace(at, v, m.variants(v, at.schema)...)
	}
}

func (m *mutator) object(o *value.Object, at place) {
	member := func(key string) place {
		below := at.member(key)
		below.with = func(v value.Value) value.Value { return at.with(o.With(key, v)) }
		return below
	}
	keys := o.Keys()[:min(o.Len(), mostKeys)]
	for i, key := range keys {
		below := member(key)
		m.visit(o.Get(key), below)
		m.add(place{field: below.field, with: at.with}, o.Without(key), "%s dropped", below.path)
		m.swap(o, at, key, keys[i+1:])
	}
	absent := slices.DeleteFunc(at.schema.Names(), o.Has)
	if !at.schema.Closed() && at.path != "" {
		absent = append(absent, m.word())
	}
	for _, key := range absent {
		below := member(key)
		invented := m.invent(below.schema, 0)
		m.add(below, invented, "%s: %s added", below.path, value.Brief(invented))
	}
}

// swap exchanges a key's value with that of the first of the later keys that could be taken for it.
func (m *mutator) swap(o *value.Object, at place, key string, later []string) {
	i := slices.IndexFunc(later, func(other string) bool { return sameScalarType(o.Get(key), o.Get(other)) })
	if i < 0 {
		return
	}
	other := later[i]
	first, second := at.member(key), at.member(other)
	swapped := o.With(key, o.Get(other)).With(other, o.Get(key))
	both := place{field: first.field, swappedWith: &second.field, with: at.with}
	m.add(both, swapped, "%s and %s swapped", first.path, second.path)
}

func sameScalarType(a, b value.Value) bool {
	kind := value.TypeName(a)
	return kind == value.TypeName(b) && (kind == "string" || kind == "number")
}

func (m *mutator) list(list []value.Value, at place) {
	chosen := m.random.Perm(len(list))[:min(len(list), mostItems)]
	slices.Sort(chosen)
	for _, i := range chosen {
		below := at.item(i)
		below.with = func(v value.Value) value.Value {
			changed := slices.Clone(list)
			changed[i] = v
			return at.with(changed)
		}
		m.visit(list[i], below)
	}
	invented := m.invent(at.schema.Items(), 0)
	m.add(at, append(slices.Clone(list), invented), "%s: %s added", at.path, value.Brief(invented))
	if len(list) == 0 {
		return
	}
	i := chosen[len(chosen)-1]
	m.add(at, slices.Delete(slices.Clone(list), i, i+1), "%s dropped", value.Item(at.path, i))
	m.add(at, append(slices.Clone(list), list[i]), "%s repeated", value.Item(at.path, i))
	m.add(at, []value.Value{}, "%s emptied", at.path)
	if len(list) > 1 {
		swapped := slices.Concat(list[1:2], list[:1], list[2:])
		m.add(at, swapped, "%s and %s swapped", value.Item(at.path, 0), value.Item(at.path, 1))
	}
}
