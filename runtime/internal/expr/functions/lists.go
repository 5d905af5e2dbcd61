package functions

import (
	"slices"

	"github.com/conductor/conductor/runtime/internal/expr/budget"
	"github.com/conductor/conductor/runtime/internal/expr/operators"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/value"
)

func listFunctions() []*Function {
	return []*Function{
		define("len(x)", length, "The number of code points in a string, elements in a list or keys in an object.").
			taking(types.String | types.List | types.Object),
		define("first(list)", first, "The first element, or nil.").giving(elementType),
		define("last(list)", last, "The last element, or nil.").giving(elementType),
		define("get(x, key)", get, "An element by index or a member by key; nil when there is none."),
		define("take(list, n)", take, "The first n elements.").giving(sameListType),
		define("reverse(list)", reverse, "The elements from last to first.").giving(sameListType),
		define("uniq(list)", unique, "The first occurrence of each element.").giving(sameListType),
		define("repeated(list)", repeated, "The elements that occur more than once, once each.").giving(sameListType),
		define("without(list, others)", without, "The elements of list that are not in others.").giving(sameListType),
		define("concat(lists...)", concat, "The lists joined into one.").giving(concatType),
		define("flatten(list)", flatten, "The elements of nested lists, in one list.").giving(flattenType),
		define("sort(list, order?)", sorted,
			`The list sorted: numbers by value, or strings by code point. order is "asc" or "desc".`).
			giving(sameListType),
	}
}

func elementType(args []*types.Type) *types.Type { return args[0].Item() }

func sameListType(args []*types.Type) *types.Type { return types.ListOf(args[0].Item()) }

func length(v value.Value) int {
	if object, ok := v.(*value.Object); ok {
		return object.Len()
	}
	n, _ := operators.Length(v)
	return n
}

func first(l list) value.Value { return get(l, 0) }

func last(l list) value.Value { return get(l, -1) }

func get(from, key value.Value) value.Value {
	found, _ := operators.Member(from, key) // nil with any error
	return found
}

func take(l list, n int) list { return slices.Clip(l[:max(0, min(n, len(l)))]) }

func reverse(l list) list {
	out := slices.Clone(l)
	slices.Reverse(out)
	return out
}

func keep(c *Call, l list, wanted func(value.Value) bool) (list, error) {
	if err := c.Walk(l); err != nil {
		return nil, err
	}
	var out list
	for _, item := range l {
		if wanted(item) {
			out = append(out, item)
		}
	}
	return out, nil
}

func unique(c *Call, l list) (list, error) {
	var seen value.Set
	return keep(c, l, seen.Add) // Add reports whether the element is new
}

func repeated(c *Call, l list) (list, error) {
	var seen, seenAgain value.Set
	return keep(c, l, func(item value.Value) bool {
		if isNew := seen.Add(item); isNew {
			return false
		}
		return seenAgain.Add(item)
	})
}

func without(c *Call, l, others list) (list, error) {
	set, err := operators.SetOf(&c.Budget, others)
	if err != nil {
		return nil, err
	}
	return keep(c, l, func(item value.Value) bool { return !set.Has(item) })
}

func concat(c *Call, lists ...list) (list, error) {
	size := 0
	for _, l := range lists {
		size += len(l)
	}
	if err := c.CheckRoom(size, budget.SlotBytes); err != nil {
		return nil, err
	}
	return slices.Concat(lists...), nil
}

func concatType(args []*types.Type) *types.Type {
	var elem *types.Type
	for _, arg := range args {
		if arg.Elem != nil {
			elem = types.Union(elem, arg.Item())
		}
	}
	return types.ListOf(elem)
}

func flatten(c *Call, l list) (list, error) { return appendFlat(c, nil, l) }

func appendFlat(c *Call, out, l list) (list, error) {
	for _, item := range l {
		inner, isList := item.(list)
		if !isList {
			if err := c.CheckRoom(len(out), budget.SlotBytes); err != nil {
				return nil, err
			}
			out = append(out, item)
			continue
		}
		if err := c.Tick(); err != nil {
			return nil, err
		}
		longer, err := appendFlat(c, out, inner)
		if err != nil {
			return nil, err
		}
		out = longer
	}
	return out, nil
}

func flattenType(args []*types.Type) *types.Type {
	item := args[0].Item()
	for item.Kinds == types.List {
		item = item.Item()
	}
	return types.ListOf(item)
}

func sorted(l list, order ...string) (list, error) {
	out := slices.Clone(l)
	err := operators.Sort(out, optional(order, "asc"), func(v value.Value) value.Value { return v })
	return out, err
}
