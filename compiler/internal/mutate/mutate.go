// Package mutate corrupts a right answer in the ways that a model gets one wrong.
package mutate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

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
	// Of a long list or object, this many members are corrupted.
	sampled    = 3
	mostOfKeys = 64
	mostTotal  = 500
)

type mutator struct {
	root    *value.Object
	random  *rand.Rand
	mutants []Mutant
}

// place is a value within the whole, with the way to put another in its stead.
type place struct {
	path, field string
	schema      *value.Object
	with        func(value.Value) value.Value
	swappedWith *string
}

// member returns the place of a key of the object here, without the way to replace it.
func (at place) member(key string) place {
	below := place{path: value.Member(at.path, key), field: value.Member(at.field, key)}
	below.schema = at.schema.Object("properties").Object(key)
	if !at.schema.Object("properties").Has(key) { // the keys of an open object are one field
		below.field, below.schema = at.field, at.schema.Object("additionalProperties")
	}
	return below
}

// item does so for an element of the list here.
func (at place) item(i int) place {
	below := place{path: value.Item(at.path, i), field: at.field + "[]", schema: at.schema.Object("items")}
	if prefix := at.schema.List("prefixItems"); i < len(prefix) {
		below.schema, _ = prefix[i].(*value.Object)
	}
	return below
}

// All returns the corruptions of v, which fits schema. The same seed gives the same ones.
func All(v value.Value, schema *value.Object, seed uint64) []Mutant {
	m := &mutator{root: schema, random: rand.New(rand.NewPCG(seed, 1))}
	m.visit(v, place{schema: schema, with: func(whole value.Value) value.Value { return whole }})
	var seen value.Set
	seen.Add(v)
	return slices.DeleteFunc(m.mutants, func(mutant Mutant) bool { return !seen.Add(mutant.Value) })
}

func (m *mutator) add(at place, to value.Value, format string, args ...any) {
	if len(m.mutants) < mostTotal {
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
	x, y, shared := []rune(a), []rune(b), 0
	for shared < min(len(x), len(y)) && x[shared] == y[shared] {
		shared++
	}
	excerpt := func(v value.Value, letters []rune) string {
		if max(len(x), len(y)) <= width || len(letters) == 0 {
			return value.Brief(v)
		}
		start := max(0, shared-lead)
		end := min(len(letters), start+width)
		return value.Brief(strings.Repeat("…", min(start, 1)) + string(letters[start:end]) + strings.Repeat("…", min(len(letters)-end, 1)))
	}
	return excerpt(from, x), excerpt(to, y)
}

func (m *mutator) visit(v value.Value, at place) {
	declared := at.schema
	if at.schema = m.resolve(declared, v); v != nil && at.path != "" && m.allowsNull(declared) {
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
	set := func(pairs ...value.Value) *value.Object {
		changed := o.Without()
		for i := 0; i < len(pairs); i += 2 {
			changed.Set(pairs[i].(string), pairs[i+1])
		}
		return changed
	}
	member := func(key string) place {
		below := at.member(key)
		below.with = func(v value.Value) value.Value { return at.with(set(key, v)) }
		return below
	}
	keys := o.Keys()[:min(o.Len(), mostOfKeys)]
	for i, key := range keys {
		below := member(key)
		m.visit(o.Get(key), below)
		m.add(place{field: below.field, with: at.with}, o.Without(key), "%s dropped", below.path)
		if j := slices.IndexFunc(keys[i+1:], func(other string) bool { return sameScalarType(o.Get(key), o.Get(other)) }); j >= 0 {
			other := keys[i+1+j]
			both := place{field: below.field, swappedWith: new(at.member(other).field), with: at.with}
			swapped := set(key, o.Get(other), other, o.Get(key))
			m.add(both, swapped, "%s and %s swapped", below.path, value.Member(at.path, other))
		}
	}
	absent := slices.DeleteFunc(at.schema.Object("properties").Keys(), o.Has)
	if at.schema.Get("additionalProperties") != false && at.path != "" {
		absent = append(absent, m.word())
	}
	for _, key := range absent {
		below := member(key)
		invented := m.invent(below.schema, 0)
		m.add(below, invented, "%s: %s added", below.path, value.Brief(invented))
	}
}

func sameScalarType(a, b value.Value) bool {
	kind := value.TypeName(a)
	return kind == value.TypeName(b) && (kind == "string" || kind == "number")
}

func (m *mutator) list(list []value.Value, at place) {
	chosen := m.random.Perm(len(list))[:min(len(list), sampled)]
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
	invented := m.invent(at.schema.Object("items"), 0)
	m.add(at, append(slices.Clone(list), invented), "%s: %s added", at.path, value.Brief(invented))
	if len(list) == 0 {
		return
	}
	i := chosen[len(chosen)-1]
	m.add(at, slices.Delete(slices.Clone(list), i, i+1), "%s dropped", value.Item(at.path, i))
	m.add(at, append(slices.Clone(list), list[i]), "%s repeated", value.Item(at.path, i))
	m.add(at, []value.Value{}, "%s emptied", at.path)
	if len(list) > 1 {
		m.add(at, slices.Concat(list[1:2], list[:1], list[2:]), "%s and %s swapped", value.Item(at.path, 0), value.Item(at.path, 1))
	}
}
