package convert

import (
	"slices"

	"cuelang.org/go/cue"

	"github.com/conductor/conductor/runtime/value"
)

// conjunction converts a & b. Structs and lists are left to CUE to unify, since
// two closed objects would refuse each other's fields.
func (w *walker) conjunction(v cue.Value) *value.Object {
	if err := v.Validate(); err != nil && v.IncompleteKind() == cue.BottomKind && !hasStructure(v) {
		return w.faulty(v, err)
	}
	if isScalar(v) {
		return w.constant(v)
	}
	var structures, others []cue.Value
	for _, part := range conjuncts(v, 0) {
		if isStructural(part) {
			structures = append(structures, part)
		} else {
			others = append(others, part)
		}
	}
	s := &value.Object{}
	if len(structures) > 0 {
		whole := v
		if len(others) > 0 {
			whole = structures[0]
			for _, part := range structures[1:] {
				whole = whole.Unify(part)
			}
		}
		if i := slices.IndexFunc(others, func(part cue.Value) bool { return len(disjuncts(part)) > 0 }); i >= 0 {
			s = w.distribute(whole, disjuncts(others[i]))
			others = slices.Delete(others, i, i+1)
		} else {
			s = w.basic(whole)
		}
	}
	for _, part := range others {
		if len(structures) > 0 && len(disjuncts(part)) > 0 {
			return w.refuse(v, "a struct can be combined with one set of choices only")
		}
		s = intersect(s, w.convert(part))
	}
	if !s.Has("type") && s.Has("not") && jsonTypes[v.IncompleteKind()] != "" {
		s.Set("type", jsonTypes[v.IncompleteKind()])
	}
	return s
}

func hasStructure(v cue.Value) bool { return slices.ContainsFunc(conjuncts(v, 0), isStructural) }

// isStructural reports whether v is a struct or a list, even one with a faulty field.
func isStructural(v cue.Value) bool {
	if len(disjuncts(v)) > 0 {
		return false
	}
	if op, _ := v.Expr(); op == cue.NoOp && v.IncompleteKind() == cue.BottomKind {
		return true
	}
	return isStructure(v)
}

func conjuncts(v cue.Value, depth int) []cue.Value {
	if builtinName(v) != "" || depth > maxDepth {
		return []cue.Value{v}
	}
	op, parts := cue.Dereference(v).Expr()
	if op != cue.AndOp {
		return []cue.Value{cue.Dereference(v)}
	}
	var all []cue.Value
	for _, part := range parts {
		all = append(all, conjuncts(part, depth+1)...)
	}
	return all
}

// disjuncts returns the choices of v, or nil when it has none.
func disjuncts(v cue.Value) []cue.Value {
	if op, parts := v.Expr(); op == cue.OrOp || op == cue.NoOp && marksDefault(v) {
		return parts
	}
	return nil
}

func (w *walker) distribute(shared cue.Value, choices []cue.Value) *value.Object {
	var possible []cue.Value
	for _, choice := range choices {
		if both := shared.Unify(choice); both.Validate() == nil {
			possible = append(possible, both)
		}
	}
	if len(possible) == 0 {
		return w.faulty(shared, shared.Unify(choices[0]).Validate())
	}
	return w.disjunction(possible)
}

var (
	lowerBounds = []string{"minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"}
	upperBounds = []string{"maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"}
)

// intersect returns the schema of what fits both a and b.
func intersect(a, b *value.Object) *value.Object {
	s := a.Without()
	for keyword, v := range b.All() {
		order, _ := value.Compare(v, s.Get(keyword))
		switch {
		case !s.Has(keyword) || value.Equal(v, s.Get(keyword)):
			s.Set(keyword, v)
		case keyword == "type" && narrowerType(s.Get(keyword), v) != nil:
			s.Set(keyword, narrowerType(s.Get(keyword), v))
		case slices.Contains(lowerBounds, keyword):
			if order > 0 {
				s.Set(keyword, v)
			}
		case slices.Contains(upperBounds, keyword):
			if order < 0 {
				s.Set(keyword, v)
			}
		default:
			s.Set("allOf", append(slices.Clone(s.List("allOf")), value.NewObject(keyword, v)))
		}
	}
	return s
}

// narrowerType returns whichever of two types the other includes, or nil.
func narrowerType(a, b value.Value) value.Value {
	includes := func(wide, narrow value.Value) bool {
		names, ok := wide.([]value.Value)
		if !ok {
			names = []value.Value{wide}
		}
		name, single := narrow.(string)
		return single && (slices.Contains(names, narrow) || name == "integer" && slices.Contains(names, "number"))
	}
	switch {
	case includes(a, b):
		return b
	case includes(b, a):
		return a
	}
	return nil
}

// disjunction gives an enum or a list of types where it can, and anyOf otherwise.
func (w *walker) disjunction(parts []cue.Value) *value.Object {
	var u union
	for _, part := range parts {
		u.add(w.convert(part))
	}
	constants := unique(u.constants)
	if len(constants) == 1 && constants[0] == nil {
		u.choices = append(u.choices, value.NewObject("type", "null"))
	} else if len(constants) > 0 {
		u.choices = append(u.choices, value.NewObject("type", typeValue(u.constantTypes), "enum", constants))
	}
	return anyOf(u.choices)
}

// union gathers the alternatives of a disjunction, with its constants apart.
type union struct {
	choices                  []*value.Object
	constants, constantTypes []value.Value
}

func (u *union) add(s *value.Object) {
	hasOnly := func(keyword string) bool { return s.Has(keyword) && s.Without("type").Len() == 1 }
	switch {
	case hasOnly("anyOf"):
		for _, choice := range s.List("anyOf") {
			u.add(choice.(*value.Object))
		}
		return
	case s.Text("type") == "null":
		u.constants = append(u.constants, nil)
	case hasOnly("const"):
		u.constants = append(u.constants, s.Get("const"))
	case hasOnly("enum"):
		u.constants = append(u.constants, s.List("enum")...)
	default:
		u.choices = append(u.choices, s)
		return
	}
	u.constantTypes = append(u.constantTypes, s.OneOrList("type")...)
}

// anyOf returns the plainest schema that takes what any of the choices takes.
func anyOf(choices []*value.Object) *value.Object {
	if len(choices) == 1 {
		return choices[0]
	}
	var types, list []value.Value
	allTyped := true
	for _, choice := range choices {
		list = append(list, choice)
		types = append(types, choice.OneOrList("type")...)
		allTyped = allTyped && choice.Has("type")
	}
	if allTyped && disjoint(types) {
		if merged := sideBySide(choices); merged != nil {
			return merged.With("type", typeValue(types))
		}
	}
	if allTyped && len(unique(types)) == 1 {
		return value.NewObject("type", types[0], "anyOf", list)
	}
	return value.NewObject("anyOf", list)
}

// disjoint reports whether no value has two of the types.
func disjoint(types []value.Value) bool {
	bothNumbers := slices.Contains(types, "number") && slices.Contains(types, "integer")
	return len(unique(types)) == len(types) && !bothNumbers
}

// sideBySide puts the keywords of choices of different types in one schema, as each ignores the other types.
// It returns nil if one of them has a keyword that applies to every type.
func sideBySide(choices []*value.Object) *value.Object {
	merged := value.NewObject("type", nil) // so that it stands first
	for _, choice := range choices {
		for keyword, v := range choice.All() {
			if keyword != "type" && keywords[keyword] == "" {
				return nil
			}
			merged.Set(keyword, v)
		}
	}
	return merged
}

func typeValue(names []value.Value) value.Value {
	names = unique(names)
	if len(names) == 1 {
		return names[0]
	}
	return names
}

func unique(list []value.Value) []value.Value {
	var seen value.Set
	return slices.DeleteFunc(slices.Clone(list), func(v value.Value) bool { return !seen.Add(v) })
}
