package redact

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

// node is a JSON value with its members in order, repeated ones too.
type node struct {
	kind      jsontext.Kind
	key, text string
	members   []node
}

func newDecoder(data []byte) *jsontext.Decoder {
	options := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	return jsontext.NewDecoder(bytes.NewBuffer(data), options...)
}

func parse(data []byte) node { return readNode(newDecoder(data)) }

// readNode gives the kind 0 where the JSON ends too soon or is faulty.
func readNode(dec *jsontext.Decoder) node {
	token, err := dec.ReadToken()
	if err != nil {
		return node{}
	}
	n := node{kind: token.Kind(), text: token.String()}
	for n.kind == '{' || n.kind == '[' {
		member := readNode(dec)
		if n.kind == '{' && member.kind == '"' {
			key := member.text
			member = readNode(dec)
			member.key = key
		}
		if member.kind == 0 || member.kind == '}' || member.kind == ']' {
			break
		}
		n.members = append(n.members, member)
	}
	return n
}

// writer writes JSON with its secrets masked.
type writer struct {
	fields   []string
	isSecret func(name string, n node) bool
	// lists has an element taken for the name of the next, as in a program's arguments.
	lists bool
	// text masks within a string, and mask stands for a whole value.
	text, mask func(string) string
	limit      int

	out    strings.Builder
	hidden []string
}

// put stops at the limit, while the search for what is hidden goes on.
func (w *writer) put(part string) {
	if w.out.Len() <= w.limit {
		w.out.WriteString(part)
	}
}

func (w *writer) putString(t string) {
	if w.out.Len() <= w.limit {
		w.out.Write(value.Marshal(w.text(t)))
	}
}

func (w *writer) write(n node) {
	switch n.kind {
	case '"':
		w.putString(n.text)
	case '{':
		w.writeObject(n.members)
	case '[':
		w.writeList(n.members)
	default:
		w.put(n.text)
	}
}

var (
	pairNames  = text.SetOf("name key header field variable parameterkey parametername")
	pairValues = text.SetOf("value values val parametervalue")
)

func (w *writer) writeObject(members []node) {
	pairName := ""
	for _, m := range members {
		if m.kind == '"' && pairName == "" && pairNames[strings.ToLower(m.key)] && w.hides(m.text, m) {
			pairName = m.text
		}
	}
	w.put("{")
	for i, m := range members {
		if i > 0 {
			w.put(",")
		}
		w.putString(m.key)
		w.put(":")
		if pairName != "" && pairValues[strings.ToLower(m.key)] {
			w.writeNamed(pairName, m)
		} else {
			w.writeNamed(m.key, m)
		}
	}
	w.put("}")
}

func (w *writer) writeList(elements []node) {
	w.put("[")
	for i, e := range elements {
		if i > 0 {
			w.put(",")
		}
		if i > 0 && w.lists && e.kind == '"' && elements[i-1].kind == '"' {
			w.writeArgument(elements, i)
		} else {
			w.write(e)
		}
	}
	w.put("]")
}

// writeArgument reads an element as an option's value, or as the second of a name and a value.
func (w *writer) writeArgument(elements []node, i int) {
	e, before := elements[i], elements[i-1].text
	isOption := strings.HasPrefix(before, "-") && !strings.HasPrefix(e.text, "-")
	if (isOption || len(elements) == 2) && !strings.ContainsAny(before, "=: /") && w.hides(before, e) {
		w.conceal(e)
		return
	}
	if isOption || strings.HasPrefix(e.text, "-") {
		// The program and the option before say what a short option means.
		line := text.Cut(elements[0].text, 100) + " " + text.Cut(elements[1].text, 100) + " "
		if isOption {
			line += text.Cut(before, 100) + " "
		}
		if maskLogins(line+e.text) != maskLogins(line)+e.text {
			w.conceal(e)
			return
		}
	}
	w.write(e)
}

func (w *writer) hides(name string, n node) bool {
	const longestName = 200
	listed := slices.ContainsFunc(w.fields, func(field string) bool { return strings.EqualFold(field, name) })
	return listed || w.isSecret(name[max(0, len(name)-longestName):], n)
}

func (w *writer) writeNamed(name string, n node) {
	if w.hides(name, n) {
		w.conceal(n)
	} else {
		w.write(n)
	}
}

func (w *writer) conceal(n node) {
	w.noteHidden(n)
	secret := n.text
	if n.members != nil {
		secret = fmt.Sprint(n.members)
	}
	w.put(`"` + w.mask(secret) + `"`)
}

func (w *writer) noteHidden(n node) {
	const mostHidden = 100
	if (n.kind == '"' || n.kind == '0') && len(w.hidden) < mostHidden {
		w.hidden = append(w.hidden, n.text)
	}
	for _, m := range n.members {
		w.noteHidden(m)
	}
}
