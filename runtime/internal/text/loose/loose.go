// Package loose reads JSON as people and models miswrite it, and keeps apart
// what has only one reading from what is a guess. Start at Read.
package loose

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

// node is a value as it was read.
type node struct {
	kind     byte // '{', '[', or 0 for a scalar
	key      string
	children []*node
	value    value.Value
	// also holds the other readings of a scalar.
	also []value.Value
	// optional marks a member that a repair may leave out, such as a key at which the text is cut off.
	optional bool
	// sure is set if the structure was still clear when the node ended.
	sure bool
	bare bool
}

// Document is the best reading of a text.
type Document struct {
	root *node
	text string
	// doubt is the first thing with more than one reading, or "".
	doubt string
	// shaky is set when even the structure is a guess.
	shaky bool
	// other is a second reading of the whole text, or nil.
	other *Document
}

// Read finds the JSON in s, amid any prose, reasoning or code fences.
func Read(s string) (*Document, error) {
	s, isDraft := withoutReasoning(strings.TrimSpace(document.TrimMark(text.CRAsLF(s))))
	inFences, withOutside := withoutFences(s)
	d, err := parse(inFences)
	if err != nil {
		return nil, err
	}
	if withOutside != "" {
		d.other, _ = parse(withOutside) // if that is no reading, one is left
		d.doubtful("there is JSON both inside and outside a code fence")
	}
	if isDraft {
		d.doubtful("the only JSON is in a model's reasoning")
	}
	return d, nil
}

// doubtful notes a value that has several readings.
func (d *Document) doubtful(reason string) {
	if d.doubt == "" {
		d.doubt = reason
	}
}

func parse(s string) (*Document, error) {
	s = withoutDoubledQuotes(withoutEscaping(s))
	p := &parser{
		s:        s,
		valid:    json.Valid([]byte(s)),
		lastEnd:  map[string]int{"\n": strings.LastIndex(s, "\n"), "*/": strings.LastIndex(s, "*/")},
		lastData: max(strings.LastIndexAny(s, "{}[]"), strings.LastIndex(s, `":`)),
	}
	if err := p.document(); err != nil {
		return nil, err
	}
	p.text = s
	return &p.Document, nil
}

func (n *node) walk(path string, visit func(path string, leaf *node)) {
	if len(n.children) == 0 {
		visit(path, n)
	}
	for i, child := range n.children {
		if n.kind == '{' {
			child.walk(value.Member(path, child.key), visit)
		} else {
			child.walk(value.Item(path, i), visit)
		}
	}
}

func (n *node) build() value.Value {
	switch n.kind {
	case '{':
		object := &value.Object{}
		for _, member := range n.children {
			object.Set(member.key, member.build())
		}
		return object
	case '[':
		list := make([]value.Value, len(n.children))
		for i, item := range n.children {
			list[i] = item.build()
		}
		return list
	}
	return n.value
}

// Value returns the document's value, if it has only one reading.
func (d *Document) Value() (value.Value, error) {
	if d.doubt != "" {
		return nil, fmt.Errorf("the text has more than one reading: %s", d.doubt)
	}
	return d.root.build(), nil
}

// Leaves visits the scalars and the empty lists and objects, in order.
func (d *Document) Leaves(visit func(path string, v value.Value)) {
	d.root.walk("", func(path string, n *node) { visit(path, n.build()) })
}
