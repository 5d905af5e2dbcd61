package support

import (
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/ground"
	"github.com/conductor/conductor/runtime/value"
)

// Statement is a sentence, or a field with its value.
type Statement struct {
	// Path says where it stands in the value, such as `.lines[2]`.
	Path string
	Text string
	// Field names Value, unless that is an element of the outermost list. A nil Value says that there is none.
	Field string
	Value value.Value

	// follows is the sentence before, which may say who "she" is.
	follows string
}

// longestSentence cuts a text without full stops into statements that fit any request.
const longestSentence = 1000

// Statements splits a value. A text gives its sentences, and an object its fields. Each element of a list stands
// alone, and an object among them stays whole, since it says that its values belong together.
func Statements(v value.Value) []Statement {
	var all []Statement
	switch v := v.(type) {
	case nil:
	case string:
		all = sentences("", v)
	case *value.Object:
		all = fields(nil, "", "", v)
	case []value.Value:
		for i, item := range v {
			if prose, isText := item.(string); isText {
				all = append(all, sentences(value.Item("", i), prose)...)
			} else if item != nil {
				all = append(all, Statement{Path: value.Item("", i), Value: item})
			}
		}
	default:
		all = []Statement{{Value: v}}
	}
	return all
}

func sentences(path, prose string) []Statement {
	found := text.Texts(prose, ground.New(prose).Sentences())
	if trimmed := strings.TrimSpace(prose); len(found) == 0 && trimmed != "" { // such as an emoji
		found = []string{trimmed}
	}
	var all []Statement
	before := ""
	for _, sentence := range found {
		for sentence != "" {
			end := cutPoint(sentence, longestSentence)
			all = append(all, Statement{Path: path, Text: strings.TrimSpace(sentence[:end]), follows: before})
			before, sentence = sentence[:end], strings.TrimSpace(sentence[end:])
		}
	}
	return all
}

func fields(all []Statement, path, name string, object *value.Object) []Statement {
	for key, member := range object.All() {
		s := Statement{Path: path + memberStep(key), Field: strings.TrimPrefix(name+"."+key, ".")}
		inner, isObject := member.(*value.Object)
		list, isList := member.([]value.Value)
		switch {
		case isEmpty(member):
			all = append(all, s)
		case isObject:
			all = fields(all, s.Path, s.Field, inner)
		case isList:
			for i, item := range list {
				all = append(all, Statement{Path: value.Item(s.Path, i), Field: value.Item(s.Field, i), Value: item})
			}
		default:
			s.Value = member
			all = append(all, s)
		}
	}
	return all
}

// memberStep returns `.key`, or `["a key"]`. value.Member leaves the dot out after an empty path.
func memberStep(key string) string { return strings.TrimPrefix(value.Member("_", key), "_") }

func isEmpty(v value.Value) bool {
	switch v := v.(type) {
	case string:
		return strings.TrimSpace(v) == ""
	case []value.Value:
		return len(v) == 0
	case *value.Object:
		return v.Len() == 0
	}
	return v == nil
}

// saysNone reports whether the statement is that the source has no such value, which no quote can show.
func (s Statement) saysNone() bool { return s.Text == "" && s.Value == nil }

// String words the statement for people.
func (s Statement) String() string {
	switch {
	case s.Text != "":
		return s.Text
	case s.saysNone():
		return "there is no " + s.Field
	case s.Field == "":
		return string(value.Marshal(s.Value))
	}
	return s.Field + " is " + string(value.Marshal(s.Value))
}

func sizeOfStatements(statements []Statement) int {
	const framing = 20
	size := 0
	for _, s := range statements {
		size += len(s.String()) + framing
	}
	return size
}
