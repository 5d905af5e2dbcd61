package rule

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/loose"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/value"
)

func objectFunctions() []*function {
	return []*function{
		define("keys(object)", sortedKeys, "The keys, sorted."),
		define("values(object)", func(o *value.Object) list {
			return byKey(o, func(key string) value.Value { return o.Get(key) })
		}, "The values, in the order of their keys.").giving(func(args []*types.Type) *types.Type { return types.ListOf(args[0].AnyMember()) }),
		define("toPairs(object)", func(o *value.Object) list {
			return byKey(o, func(key string) value.Value { return list{key, o.Get(key)} })
		}, "A `[key, value]` list for each member, in the order of the keys."),
		define("fromPairs(pairs)", fromPairs, "The object of those `[key, value]` lists."),
		define("merge(objects...)", merge, "One object with the members of all; a later one wins."),
		define("type(x)", typeName, "`nil`, `bool`, `int` (any whole number), `float`, `string`, `array` or `map`."),
		define("string(x)", asText, "A string as it is, and any other value as JSON."),
		define("toJSON(x)", toJSON, "x as compact JSON."),
		define("fromJSON(s)", func(r *run, s string) (value.Value, error) {
			if err := r.charge(4 * len(s)); err != nil {
				return nil, err
			}
			return value.Parse([]byte(s))
		}, "The value that s holds, with every digit kept. Fails on anything but JSON, and on a repeated key."),
		define("repairJSON(s)", repairJSON, "The value of loosely written JSON: in prose or a code fence, with comments, other quotes, Python's literals, "+
			"missing or extra commas, or open brackets. Fails if s has more than one reading."),
		define("jsonLeaves(s)", jsonLeaves, "A `{path, value}` for each scalar and each empty list or object in loosely written JSON, in order, by its likeliest reading.").
			giving(always(types.ListOf(&types.Type{Kinds: types.Object, Fields: []types.Field{{Name: "path", Type: stringType}, {Name: "value", Type: types.Any}}}))),
		define("minifyJSON(s)", text.MinifyJSON, "s without the white space between its tokens; all else keeps its spelling. Fails on anything but JSON."),
		define("sameJSON(a, b)", text.SameJSON, "Whether two texts are JSON with the same tokens, spelled the same, in the same order."),
	}
}

func sortedKeys(o *value.Object) []string {
	keys := o.Keys()
	slices.Sort(keys)
	return keys
}

func byKey(o *value.Object, item func(key string) value.Value) list {
	out := make(list, 0, o.Len())
	for _, key := range sortedKeys(o) {
		out = append(out, item(key))
	}
	return out
}

func fromPairs(pairs list) (*value.Object, error) {
	out := &value.Object{}
	for _, item := range pairs {
		pair, _ := item.(list)
		key, ok := get(pair, 0).(string)
		if !ok || len(pair) != 2 {
			return nil, fmt.Errorf("fromPairs: %s is not a [key, value] list", value.Brief(item))
		}
		out.Set(key, pair[1])
	}
	return out, nil
}

func merge(objects ...*value.Object) *value.Object {
	out := &value.Object{}
	for _, o := range objects {
		for key, v := range o.All() {
			out.Set(key, v)
		}
	}
	return out
}

// typeName uses plain expr's names.
func typeName(v value.Value) string {
	if d, ok := value.Decimal(v); ok {
		if d.Reduce(d); d.Exponent < 0 {
			return "float"
		}
		return "int"
	}
	return map[types.Kind]string{
		types.Null: "nil", types.Bool: "bool", types.String: "string", types.List: "array", types.Object: "map",
	}[kindOf(v)]
}

func toJSON(r *run, v value.Value) (string, error) {
	data, ok := value.MarshalWithin(v, max(0, r.memory))
	if !ok {
		return "", errMemory
	}
	return string(data), nil
}

func repairJSON(r *run, s string) (value.Value, error) {
	document, err := loose.Read(s)
	if err = cmp.Or(err, r.charge(4*len(s))); err != nil {
		return nil, err
	}
	return document.Value()
}

func jsonLeaves(r *run, s string) (list, error) {
	document, err := loose.Read(s)
	if err != nil {
		return nil, err
	}
	var leaves list
	document.Leaves(func(path string, v value.Value) {
		if err = cmp.Or(err, r.charge(len(path)+4*slotBytes)); err == nil {
			leaves = append(leaves, value.NewObject("path", path, "value", v))
		}
	})
	return leaves, err
}
