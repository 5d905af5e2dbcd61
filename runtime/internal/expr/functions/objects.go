package functions

import (
	"fmt"
	"slices"

	"github.com/conductor/conductor/runtime/internal/expr/budget"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/loose"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/value"
)

func objectFunctions() []*Function {
	leafType := &types.Type{
		Kinds:  types.Object,
		Fields: []types.Field{{Name: "path", Type: stringType}, {Name: "value", Type: types.Any}},
	}
	return []*Function{
		define("keys(object)", sortedKeys, "The keys, sorted."),
		define("values(object)", values, "The values, in the order of their keys.").giving(valuesType),
		define("toPairs(object)", toPairs, "A `[key, value]` list for each member, in the order of the keys."),
		define("fromPairs(pairs)", fromPairs, "An object with a member for each `[key, value]` list."),
		define("merge(objects...)", merge,
			"One object with the members of all. If a key is repeated, the later value is kept."),
		define("type(x)", typeName, "`nil`, `bool`, `int` (any whole number), `float`, `string`, `array` or `map`."),
		define("string(x)", AsText, "A string as it is, and any other value as JSON."),
		define("toJSON(x)", toJSON, "x as compact JSON."),
		define("fromJSON(s)", fromJSON,
			"The value that s holds, with every digit kept. Fails on anything but JSON, and on a repeated key."),
		define("repairJSON(s)", repairJSON,
			"The value of loosely written JSON: in prose or a code fence, with comments, other quotes, "+
				"Python's literals, missing or extra commas, or open brackets. A draft between `<think>` tags is passed over. "+
				"Fails if s has more than one reading."),
		define("jsonLeaves(s)", jsonLeaves,
			"A `{path, value}` for each scalar and each empty list or object in loosely written JSON, in order. "+
				"If s has several readings, the likeliest is used.").
			giving(always(types.ListOf(leafType))),
		define("minifyJSON(s)", text.MinifyJSON,
			"s without the white space between its tokens; all else keeps its spelling. Fails on anything but JSON."),
		define("sameJSON(a, b)", text.SameJSON,
			"Whether two texts are JSON with the same tokens, spelled the same, in the same order."),
	}
}

func sortedKeys(o *value.Object) []string {
	keys := o.Keys()
	slices.Sort(keys)
	return keys
}

func values(o *value.Object) list {
	out := make(list, o.Len())
	for i, key := range sortedKeys(o) {
		out[i] = o.Get(key)
	}
	return out
}

func valuesType(args []*types.Type) *types.Type { return types.ListOf(args[0].AnyMember()) }

func toPairs(o *value.Object) list {
	out := make(list, o.Len())
	for i, key := range sortedKeys(o) {
		out[i] = list{key, o.Get(key)}
	}
	return out
}

func fromPairs(pairs list) (*value.Object, error) {
	out := &value.Object{}
	for _, item := range pairs {
		pair, _ := item.(list)
		key, ok := first(pair).(string)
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
	switch v.(type) {
	case nil:
		return "nil"
	case bool:
		return "bool"
	case string:
		return "string"
	case list:
		return "array"
	case *value.Object:
		return "map"
	}
	d, ok := value.Decimal(v)
	if !ok {
		return ""
	}
	d.Reduce(d) // 1.0 is a whole number
	if d.Exponent < 0 {
		return "float"
	}
	return "int"
}

// AsText returns a string as it is, and any other value as JSON.
func AsText(c *Call, v value.Value) (string, error) {
	if s, ok := v.(string); ok {
		return s, nil
	}
	return toJSON(c, v)
}

func toJSON(c *Call, v value.Value) (string, error) {
	data, ok := value.MarshalWithin(v, c.MemoryLeft())
	if !ok {
		return "", budget.ErrMemory
	}
	return string(data), nil
}

// memoryPerJSONByte is about what a parsed value needs for each byte of its JSON.
const memoryPerJSONByte = 4

func fromJSON(c *Call, s string) (value.Value, error) {
	if err := c.Charge(memoryPerJSONByte * len(s)); err != nil {
		return nil, err
	}
	return value.Parse([]byte(s))
}

func repairJSON(c *Call, s string) (value.Value, error) {
	document, err := loose.Read(s)
	if err != nil {
		return nil, err
	}
	if err := c.Charge(memoryPerJSONByte * len(s)); err != nil {
		return nil, err
	}
	return document.Value()
}

func jsonLeaves(c *Call, s string) (list, error) {
	document, err := loose.Read(s)
	if err != nil {
		return nil, err
	}
	var leaves list
	document.Leaves(func(path string, v value.Value) {
		err = c.Charge(len(path) + 4*budget.SlotBytes) // once it fails, it fails for every later leaf
		if err == nil {
			leaves = append(leaves, value.NewObject("path", path, "value", v))
		}
	})
	return leaves, err
}
