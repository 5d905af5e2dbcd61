package runtime

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/value"
)

// origin is where a text that a rule searched stands in a document.
type origin struct {
	text     string
	document *document.Document
	offset   int
	repeated bool
}

// placeSpans gives each span that was found in a document its file and its places there.
func (c *call) placeSpans(spans []functions.Span) {
	if c.documents == nil {
		return
	}
	var last origin
	for i := range spans {
		s := &spans[i]
		if strings.HasPrefix(s.Source, "output") {
			continue
		}
		if s.Within != last.text {
			last = c.originOf(s.Within)
		}
		if last.document != nil {
			s.File = last.document.Name
			s.Places = last.document.Locate(last.offset+s.At.Start, last.offset+s.At.End)
			s.Ambiguous = s.Ambiguous || last.repeated
		}
	}
}

// originOf goes by the text itself, since a rule may reach it under any name, or take a passage or a line of it.
func (c *call) originOf(text string) origin {
	if i := slices.IndexFunc(c.documents, func(d *document.Document) bool { return d.Text == text }); i >= 0 {
		return origin{text: text, document: c.documents[i]}
	}
	found := origin{text: text}
	if holdsText(c.task.input, text) { // another field, which a document repeats by chance
		return found
	}
	for _, d := range c.documents {
		at := strings.Index(d.Text, text)
		switch {
		case at < 0:
		case found.document != nil:
			found.repeated = true
		default:
			found.document, found.offset, found.repeated = d, at, at != strings.LastIndex(d.Text, text)
		}
	}
	return found
}

// holdsText reports whether one of the strings in a value is the text.
func holdsText(v value.Value, text string) bool {
	switch v := v.(type) {
	case string:
		return v == text
	case []value.Value:
		return slices.ContainsFunc(v, func(item value.Value) bool { return holdsText(item, text) })
	case *value.Object:
		for _, member := range v.All() {
			if holdsText(member, text) {
				return true
			}
		}
	}
	return false
}
