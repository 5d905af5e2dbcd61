package edit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/conductor/conductor/runtime/value"
)

func inYAML(text, command string, example *value.Object) (change, error) {
	documents := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if documents.Decode(&document) != nil {
			return change{}, nil //nolint:nilerr // this is the end, since the definitions compile
		}
		definition := yamlValue(yamlValue(document.Content[0], "commands"), command)
		if definition != nil && definition.Kind == yaml.MappingNode && len(definition.Content) > 0 {
			return yamlLines(slices.Collect(strings.Lines(text))).add(definition, example)
		}
	}
}

func yamlValue(mapping *yaml.Node, key string) *yaml.Node {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}

// yamlLines is a file's lines, with their ends. The parser says where a node starts, and these show where it ends.
type yamlLines []string

func (l yamlLines) add(definition *yaml.Node, example *value.Object) (change, error) {
	flow := "{" + fields(example, ", ") + "}"
	item := func(indent string) string { return indent + "- " + fields(example, "\n"+indent+"  ") + "\n" }
	list := yamlValue(definition, "examples")
	switch {
	case list == nil && definition.Style&yaml.FlowStyle != 0:
		return change{insertions: l.first(definition, "{", "examples: ["+flow+"]")}, nil
	case list == nil:
		lastKey := definition.Content[len(definition.Content)-2]
		indent := strings.Repeat(" ", lastKey.Column-1)
		return change{insertions: l.after(lastKey.Line-1, indent+"examples:\n"+item(indent+"  "))}, nil
	case list.Kind != yaml.SequenceNode:
		return change{}, errNotAList
	case list.Style&yaml.FlowStyle != 0:
		return change{l.first(list, "[", flow), true}, nil
	}
	dash := min(list.Content[len(list.Content)-1].Line, len(l)) - 1
	for dash > 0 && !strings.HasPrefix(strings.TrimSpace(l[dash]), "-") {
		dash--
	}
	return change{l.after(dash, item(indentAt(l[dash], 0))), true}, nil
}

func (l yamlLines) offset(line int) int { return len(strings.Join(l[:min(line, len(l))], "")) }

// first puts an entry behind a node's opening bracket, since the closing one has no known place.
func (l yamlLines) first(node *yaml.Node, opener, entry string) []insertion {
	start := l.offset(node.Line - 1)
	rest := []rune(strings.Join(l, "")[start:])
	column := min(node.Column-1, len(rest))
	at := start + len(string(rest[:column])) + strings.Index(string(rest[column:]), opener) + 1
	if len(node.Content) > 0 {
		entry += ", "
	}
	return []insertion{{at, entry}}
}

// after puts lines behind the entry that starts on a line. Comments that lead into what follows stay with that.
func (l yamlLines) after(start int, lines string) []insertion {
	start = min(start, len(l)-1)
	depth := len(indentAt(l[start], 0))
	last := start
	for i := start + 1; i < len(l); i++ {
		content, indent := strings.TrimSpace(l[i]), len(indentAt(l[i], 0))
		if content == "" || content[0] == '#' && indent <= depth {
			continue
		}
		// A key's list and a closing bracket may stand as far left as the entry does.
		continues := indent == depth && strings.ContainsAny(content[:1], "-]}")
		if indent <= depth && !continues {
			break
		}
		last = i
	}
	if !strings.HasSuffix(l[last], "\n") {
		lines = "\n" + lines
	}
	return []insertion{{l.offset(last + 1), lines}}
}
