package loose

import (
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

// This file reads what programs print in place of JSON: prefixed and joined strings, tuples and calls.

// stringAhead reports whether a string starts here, with or without a letter before it as in Python's u'a'.
func (p *parser) stringAhead() bool {
	if closersOf(p.peek()) != "" {
		return true
	}
	return strings.ContainsRune("ubr", p.peek()) && strings.ContainsRune(`"'`, text.RuneAt(p.s, p.i+1))
}

// literal reads one string, in any of Python's forms.
func (p *parser) literal(isKey bool) *node {
	raw := p.peek() == 'r'
	if closersOf(p.peek()) == "" {
		p.next()
	}
	start := p.i
	for _, triple := range []string{`"""`, "'''"} {
		if rest, opened := strings.CutPrefix(p.s[start:], triple); opened && !isKey {
			if content, _, closed := strings.Cut(rest, triple); closed {
				p.i += len(content) + 2*len(triple)
				p.doubtful("a string has three quotes")
				n := p.unescaped(content)
				n.also = append(n.also, content, `"`+content+`"`)
				return n
			}
		}
	}
	n := p.quoted(isKey)
	if raw && p.i-start >= 2 && p.s[p.i-1] == p.s[start] {
		return &node{value: p.s[start+1 : p.i-1]}
	}
	return n
}

const plusAndQuote = `\s*\+\s*["']`

var plusString = text.Pattern(`^` + plusAndQuote)

// joined reads a string, and any that a plus sign adds to it.
func (p *parser) joined() *node {
	start := p.i
	n := p.literal(false)
	var whole strings.Builder
	for last := n; ; last = p.literal(false) {
		plus := plusString().FindString(p.s[p.i:min(len(p.s), p.i+128)])
		if plus == "" && last == n {
			return n
		}
		part, _ := last.value.(string)
		whole.WriteString(part)
		if plus == "" {
			break
		}
		p.i += len(plus) - len(`"`)
	}
	p.doubtful("a plus sign may join two strings, or be part of one")
	return &node{value: whole.String(), also: []value.Value{strings.Trim(p.s[start:p.i], `"'`)}}
}

// inParentheses reads a tuple. Without a comma, the brackets may only group one value, or be part of a text.
func (p *parser) inParentheses() *node {
	start := p.i
	p.next()
	n := p.container('(')
	written := p.s[start:p.i]
	inside := strings.TrimSpace(strings.TrimSuffix(written, ")"))
	if len(n.children) != 1 || strings.HasSuffix(inside, ",") {
		return n
	}
	only := n.children[0]
	if only.kind == 0 {
		p.doubtful(value.Brief(written[:min(len(written), 64)]) + " may be a list, a text or one value")
		only.also = append(only.also, []value.Value{only.value}, written)
	}
	return only
}

var callStart = text.Pattern(`^(?:new )?[A-Za-z_][\w.]*\(\s*(?:["'{\[]|-?\d)`)

func (p *parser) callAhead() bool {
	ahead := p.s[p.i:min(len(p.s), p.i+64)]
	return strings.Contains(ahead, "(") && callStart().MatchString(ahead)
}

// call reads the likes of ObjectId("a1"), which stands for its argument, or else is a text.
func (p *parser) call() *node {
	start := p.i
	p.i += strings.IndexByte(p.s[p.i:], '(') + 1
	n := p.container('(')
	p.doubtful("a value looks like a call of a function")
	if text.IsWordRune(text.RuneAt(p.s, text.Skip(p.s, p.i, isBlank))) && !p.valueFollows(p.i) {
		p.bareText()
		return &node{value: strings.TrimSpace(p.s[start:p.i]), bare: true, sure: !p.shaky}
	}
	written := p.s[start:p.i]
	if len(n.children) != 1 {
		return &node{value: written, also: []value.Value{n.build()}, sure: n.sure}
	}
	n = n.children[0]
	if argument, isText := n.value.(string); isText {
		if v, ok := number(argument); ok {
			n.also = append(n.also, v)
		}
	}
	n.also = append(n.also, written)
	return n
}
