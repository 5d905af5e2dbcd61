package edit

import (
	"github.com/tailscale/hujson"

	"github.com/conductor/conductor/runtime/value"
)

func inJSON(text, command string, example *value.Object) (change, error) {
	root, err := hujson.Parse([]byte(text + "\n")) // a last comment needs its line end
	if err != nil {
		return change{}, nil //nolint:nilerr // the definitions compile, so this file is none of them
	}
	definition := root.Find("/commands/" + command)
	if definition == nil {
		return change{}, nil
	}
	if examples := definition.Find("/examples"); examples != nil {
		list, isList := examples.Value.(*hujson.Array)
		if !isList {
			return change{}, errNotAList
		}
		b := brackets{closer: examples.EndOffset - 1}
		if n := len(list.Elements); n > 0 {
			b = jsonBrackets(examples, list.Elements[n-1], list.Elements[n-1])
		}
		return change{b.add(text, inline(example)), true}, nil
	}
	object, isObject := definition.Value.(*hujson.Object)
	if !isObject || len(object.Members) == 0 {
		return change{}, nil
	}
	last := object.Members[len(object.Members)-1]
	b := jsonBrackets(definition, last.Name, last.Value)
	return change{insertions: b.add(text, `"examples": [`+inline(example)+"]")}, nil
}

// jsonBrackets describes a container whose last entry runs from one value to another.
func jsonBrackets(container *hujson.Value, from, to hujson.Value) brackets {
	return brackets{
		lastStart: from.StartOffset, lastEnd: to.EndOffset, closer: container.EndOffset - 1,
		hasComma: to.AfterExtra != nil, needsComma: true, // that is how hujson marks a trailing comma
	}
}
