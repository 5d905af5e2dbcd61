package loose

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

type parser struct {
	Document
	s    string
	i    int
	open []byte
	err  error
	// lastEnd has the last place of each sign that ends a comment.
	lastEnd map[string]int
	// lastData is the last place of a bracket or a key.
	lastData int
	// valid is set for well-formed JSON, which has one reading.
	valid bool
}

// unsure notes that the structure is a guess from here on.
func (p *parser) unsure(reason string) {
	p.doubtful(reason)
	p.shaky = true
}

func (p *parser) peek() rune { return text.Narrow(text.RuneAt(p.s, p.i)) }

func (p *parser) next() {
	_, size := utf8.DecodeRuneInString(p.s[p.i:])
	p.i += size
}

// space steps over white space and comments.
func (p *parser) space() {
	for {
		p.i = text.Skip(p.s, p.i, func(r rune) bool { return unicode.IsSpace(r) || text.Invisible(r) })
		rest := p.s[p.i:]
		end := "\n"
		switch {
		case strings.HasPrefix(rest, "/*"):
			end = "*/"
		case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "# "):
		case strings.HasPrefix(rest, fence) && len(p.open) > 0:
			p.stepOverFence()
			continue
		default:
			return
		}
		if p.i < p.lastEnd[end] {
			p.i += strings.Index(rest, end) + len(end)
			continue
		}
		// A comment that runs to the end of the text may have swallowed data.
		data := swallowed().FindStringIndex(rest)
		if len(p.open) == 0 || data == nil {
			p.i = len(p.s)
			return
		}
		p.unsure("a comment runs to the end")
		p.i += data[1] - len(strings.TrimLeft(rest[data[0]:data[1]], ", "))
	}
}

// stepOverFence takes a fence inside a container as the end of the text, unless data follows it.
func (p *parser) stepOverFence() {
	if p.i > p.lastData {
		p.i = len(p.s)
		return
	}
	p.unsure("a code fence stands inside the JSON")
	p.i += len(fence)
	if language := text.Skip(p.s, p.i, text.IsASCIILetter); strings.ContainsRune("\r\n{[", text.RuneAt(p.s, language)) {
		p.i = language
	}
}

var swallowed = text.Pattern(`["'][^"']{1,100}["'] ?:|, ?[\pL_]\w* ?:|, ?["'\d].*[}\]]$`)

var openers = map[rune]byte{'}': '{', ']': '[', ')': '('}

// container reads the members or items after an opening bracket.
func (p *parser) container(bracket byte) *node {
	n := &node{kind: bracket}
	if bracket == '(' { // a Python tuple
		n.kind = '['
	}
	if len(p.open) >= value.MaxDepth-2 {
		p.err = fmt.Errorf("JSON is nested more than %d levels deep; flatten it", value.MaxDepth-2)
		p.i = len(p.s)
	}
	p.open = append(p.open, bracket)
	defer func() {
		p.open = p.open[:len(p.open)-1]
		n.sure = !p.shaky
	}()
	keys := map[string]*node{}
	for commas := 0; ; {
		p.space()
		switch {
		case p.i >= len(p.s):
			return n
		case p.peek() == ',' || p.peek() == ';':
			p.next()
			commas++
			continue
		case openers[p.peek()] != 0:
			if p.closes(bracket) {
				return n
			}
			continue
		case strings.HasPrefix(p.s[p.i:], "...") || p.peek() == '…':
			p.doubtful("an ellipsis stands for something")
			p.i = text.Skip(p.s, p.i, func(r rune) bool { return r == '.' || r == '…' })
			continue
		case n.kind == '{':
			p.addMember(n, keys, p.member())
		case p.keyAhead() && len(p.open) > 1 && p.open[len(p.open)-2] == '{' && len(n.children) > 0:
			p.unsure("a list is not closed")
			return n
		default:
			if commas > 1 || commas == 1 && len(n.children) == 0 {
				p.unsure("a list has a gap")
			}
			n.children = append(n.children, p.item())
		}
		commas = 0
	}
}

// closes handles a closing bracket, and reports whether it ends the container that bracket opened.
func (p *parser) closes(bracket byte) bool {
	opener := openers[p.peek()]
	if opener == bracket {
		p.next()
		return true
	}
	outer := strings.IndexByte(string(p.open), opener) >= 0
	if strings.Trim(p.s[p.i:min(len(p.s), p.i+256)], "}]) \t\r\n") != "" {
		p.unsure("the brackets do not match")
	}
	// One that repeats the bracket before it is spare, unless a container around this one needs it.
	repeats := text.RuneBefore(p.s, text.SkipBack(p.s, 0, p.i, unicode.IsSpace)) == p.peek()
	if outer && (!repeats || !p.goesOnAfterCloser(bracket)) {
		return true
	}
	p.next()
	return !repeats && opener != '('
}

var nextObject = text.Pattern(`^,\s*\{`)

// goesOnAfterCloser reports whether the container's own end comes next, or an item that no other list could take.
func (p *parser) goesOnAfterCloser(bracket byte) bool {
	rest := strings.TrimSpace(p.s[p.i+1 : min(len(p.s), p.i+128)])
	onlyList := slices.Index(p.open, '[') == len(p.open)-1
	return openers[text.RuneAt(rest, 0)] == bracket || onlyList && nextObject().MatchString(rest)
}

var quotedKey = text.Pattern(`^(?:"[^"\\\n]{0,100}"|'[^'\\\n]{0,100}'|[\pL_]\w{0,100}) ?:(?:[^/]|$)`)

func (p *parser) keyAhead() bool {
	ahead := p.s[p.i:min(len(p.s), p.i+110)]
	return strings.Contains(ahead, ":") && quotedKey().MatchString(ahead)
}

func (p *parser) item() *node {
	if p.keyAhead() {
		p.unsure("a list holds a key")
		return &node{kind: '{', children: []*node{p.member()}}
	}
	return p.value()
}

func (p *parser) member() *node {
	var key string
	switch c := p.peek(); {
	case c == '{' || c == '[':
		p.unsure("a value has no key")
		return p.value()
	case p.stringAhead():
		key, _ = p.literal(true).value.(string)
	default:
		start := p.i
		p.i = text.Skip(p.s, p.i, func(r rune) bool { return !strings.ContainsRune(":=,{}[]\n", text.Narrow(r)) })
		key = strings.Trim(p.s[start:p.i], " \t\r\"'")
		if strings.ContainsAny(key, `"'`) || key == "" {
			p.unsure("a key is not clear")
		}
	}
	p.space()
	colon := p.peek() == ':' || p.peek() == '='
	for p.peek() == ':' || p.peek() == '=' || p.peek() == '>' && p.s[p.i-1] == '=' {
		p.next()
	}
	p.space()
	if p.i >= len(p.s) || p.peek() == ',' || openers[p.peek()] != 0 {
		p.doubtful("the key " + value.Brief(key) + " has no value")
		if !colon && p.i < len(p.s) {
			p.shaky = true
		}
		return &node{key: key, also: []value.Value{""}, optional: p.i >= len(p.s), bare: !colon}
	}
	if !colon {
		p.unsure("a colon is missing after " + value.Brief(key))
	}
	n := p.value()
	n.key = key
	return n
}

// addMember reads a repeated key as its last value, its first, or a list of both.
func (p *parser) addMember(object *node, keys map[string]*node, m *node) {
	earlier := keys[m.key]
	if earlier == nil || m.key == "" && m.kind != 0 {
		object.children = append(object.children, m)
		keys[m.key] = m
		return
	}
	first, last := earlier.build(), m.build()
	if value.Equal(first, last) {
		return
	}
	p.doubtful("the key " + value.Brief(m.key) + " is repeated")
	all := []value.Value{first}
	if len(earlier.also) > 0 {
		if gathered, ok := earlier.also[0].([]value.Value); ok {
			all = gathered
		}
	}
	*earlier = node{key: m.key, value: last, also: []value.Value{append(all, last), all[0]}}
}

func (p *parser) value() *node {
	var n *node
	switch c := p.peek(); {
	case c == '{' || c == '[':
		p.next()
		return p.container(byte(c))
	case c == '(':
		return p.inParentheses()
	case p.stringAhead():
		n = p.joined()
	case p.callAhead():
		return p.call()
	default:
		n = p.bare()
	}
	n.sure = !p.shaky
	return n
}
