package functions

import (
	"strings"

	"github.com/conductor/conductor/runtime/internal/types"
)

// loopFunctions declares the functions that take a predicate. They have no code here: package eval turns each into a
// loop of the virtual machine.
func loopFunctions() []*Function {
	yesOrNo, number := always(boolType), always(numberType)
	return []*Function{
		loop("all(list, test)", types.Bool, yesOrNo,
			"Whether test holds for every element. If not, the feedback names the first element that fails it."),
		loop("any(list, test)", types.Bool, yesOrNo, "Whether test holds for some element."),
		loop("none(list, test)", types.Bool, yesOrNo, "Whether test holds for no element."),
		loop("one(list, test)", types.Bool, yesOrNo, "Whether test holds for exactly one element."),
		loop("count(list, test?)", types.Bool, number, "The number of elements for which test holds."),
		loop("filter(list, test)", types.Bool, sameListType, "The elements for which test holds."),
		loop("find(list, test)", types.Bool, elementType, "The first element for which test holds, or nil."),
		loop("findLast(list, test)", types.Bool, elementType, "The last element for which test holds, or nil."),
		loop("findIndex(list, test)", types.Bool, number,
			"The index of the first element for which test holds, or nil."),
		loop("findLastIndex(list, test)", types.Bool, number,
			"The index of the last element for which test holds, or nil."),
		loop("map(list, f)", types.All, mappedType, "The value of f for each element."),
		loop("sum(list, f?)", types.Number, number, "The exact sum of the elements, or of f for each."),
		loop("sortBy(list, key, order?)", types.Number|types.String, sameListType,
			"The elements ordered by key; equal ones keep their order."),
		loop("groupBy(list, key)", types.All, groupedType, "An object from each key, as text, to its elements."),
		loop("reduce(list, f, start?)", types.All, always(types.Any),
			"Combines the elements into one value; f sees the result so far as `#acc`."),
	}
}

// loop declares a function whose predicate gives one of the given kinds. result is given the types of the list and
// of the predicate.
func loop(signature string, predicate types.Kind, result resultType, doc string) *Function {
	name, params := parseSignature(signature)
	f := &Function{Name: name, Doc: doc, Result: result}
	f.maxArgs = len(params)
	f.minArgs = len(params) - strings.Count(signature, "?")
	kinds := []types.Kind{types.List, predicate, types.All}
	for i, param := range params {
		f.params = append(f.params, Param{Name: param, Type: types.Of(kinds[i])})
	}
	return f
}

func mappedType(args []*types.Type) *types.Type { return types.ListOf(args[1]) }

func groupedType(args []*types.Type) *types.Type { return types.MapOf(sameListType(args)) }
