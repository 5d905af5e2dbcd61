// Package loose reads JSON as people and models miswrite it, and keeps apart
// what has only one reading from what is a guess. Start at Read.
package loose

import (
	"encoding/json"
	"errors"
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
}

// How the members of an object start, where its opening brace is missing.
const (
	keyInQuotes = `["'“][^"'”\n]{1,100}["'”]\s*:`
	bareMember  = `[\pL_][\w-]*\s*[:=][^{\[]*`
	nextKey     = `[,\n]\s*["']?[\pL_][\w-]*["']?\s*[:=]`
)

var (
	errNoJSON = errors.New("there is no JSON object or array in the text")
	fenced    = text.Pattern("(?s)(?:^|[\\s:])```[\\w]*[ \t]*\r?\n?(.*?)(?:```|$)")
	openKey   = text.Pattern(`^\s*(?:` + keyInQuotes + `|` + bareMember + `(?:` + nextKey + `|$))`)
	moreData  = text.Pattern(`^\s*,\s*["'\d\w]|["']\s*:|^ *\w+ ?: ?(?:[\d"']|true|false|null)`)
	unescape  = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\n`, "\n", `\t`, "\t")
)

// Read finds the JSON in s, amid any prose or code fences.
func Read(s string) (*Document, error) {
	s = strings.TrimSpace(document.TrimMark(text.CRAsLF(s)))
	s = withoutEscaping(withoutFences(s))
	p := &parser{
		s:       s,
		valid:   json.Valid([]byte(s)),
		lastEnd: map[string]int{"\n": strings.LastIndex(s, "\n"), "*/": strings.LastIndex(s, "*/")},
	}
	if err := p.document(); err != nil {
		return nil, err
	}
	p.text = s
	return &p.Document, nil
}

// withoutFences returns the code blocks that may hold JSON, or else the whole text.
func withoutFences(s string) string {
	fence := strings.Index(s, "```")
	if fence < 0 {
		return s
	}
	// Backticks in the middle of a line, after a bracket, are inside a string.
	if strings.ContainsAny(s[:fence], "{[") && (s[fence-1] != '\n' || startsContainer(s)) {
		return s
	}
	var blocks []string
	for _, m := range fenced().FindAllStringSubmatch(s, -1) {
		if strings.ContainsAny(m[1], "{[") {
			blocks = append(blocks, m[1])
		}
	}
	if blocks == nil {
		return s
	}
	return strings.Join(blocks, "\n")
}

func startsContainer(s string) bool { return strings.HasPrefix(s, "{") || strings.HasPrefix(s, "[") }

// withoutEscaping mends JSON that was once inside a string, and so has every quote escaped.
func withoutEscaping(s string) string {
	lead, _, quoted := strings.Cut(s[max(0, strings.IndexAny(s, "{[")):], `"`)
	if !quoted || !strings.HasSuffix(lead, `\`) || strings.Contains(lead, "'") {
		return s
	}
	return unescape.Replace(strings.TrimSuffix(strings.TrimPrefix(s, `"`), `"`))
}

func (p *parser) document() error {
	p.space()
	if openKey().MatchString(p.s[p.i:min(len(p.s), p.i+4096)]) {
		p.unsure("the opening brace is missing")
		p.root = p.container('{')
		p.absorbRest()
		return p.err
	}
	var found []*node
	var aside *node // what looks like prose, and is taken only if there is nothing else
	for p.err == nil {
		sameLine := p.i
		p.space()
		if strings.Contains(p.s[sameLine:p.i], "\n") && p.s[p.i-1] == '\n' {
			p.i-- // the line break shows that a label such as "Note:" is prose
		}
		open := strings.IndexAny(p.s[p.i:], "{[")
		between := p.s[p.i:]
		if open >= 0 {
			between = between[:open]
		}
		if len(found) > 0 && moreData().MatchString(between) {
			p.root = found[len(found)-1]
			p.absorbRest()
			break
		}
		if open < 0 {
			break
		}
		p.i += open + 1
		before := p.Document
		n := p.container(p.s[p.i-1])
		switch {
		case !isProse(n):
			found = append(found, n)
		case len(found) == 0 && !strings.ContainsAny(p.s[p.i:], "{["):
			aside = n
		case strings.TrimSpace(between) == "" && (len(found) > 0 || p.containerFollows()):
			found = append(found, n)
		default:
			p.Document = before
		}
	}
	switch {
	case p.err != nil:
		return p.err
	case len(found) > 1:
		p.root = &node{kind: '[', children: found}
		p.doubtful("there are several JSON values")
	case len(found) == 1:
		p.root = found[0]
	case aside != nil:
		p.root = aside
	default:
		return errNoJSON
	}
	return nil
}

func (p *parser) containerFollows() bool {
	return startsContainer(strings.TrimLeft(p.s[p.i:], ", \r\n"))
}

// absorbRest reads on after a bracket that closed too early.
func (p *parser) absorbRest() {
	for p.space(); p.i < len(p.s) && p.err == nil; p.space() {
		p.unsure("data follows the closing bracket")
		p.root.children = append(p.root.children, p.container(p.root.kind).children...)
	}
}

// isProse spots the brackets of a sentence, such as [1], [sic] or {name}.
func isProse(n *node) bool {
	if len(n.children) != 1 {
		return false
	}
	only := n.children[0]
	return only.bare && (n.kind == '[' || only.value == nil && len(only.also) == 1 && only.also[0] == "")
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
