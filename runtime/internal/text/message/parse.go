// Package message reads the texts of a program, with their placeholders, tags and ICU branches, and says whether a
// translation keeps those. Start at Difference.
package message

import (
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

// part is a piece of a message: words, a placeholder or a choice.
type part struct {
	kind    kind
	written string
	choice  *choice
	// attributes are those of a tag.
	attributes []attribute
}

type kind int

const (
	words kind = iota
	named      // {name}, {0}, ${x}, {{x}}, $HOME, %1, :name, $t(key) or {% if x %}
	tag
	verb    // of printf
	percent // %%
	count   // the # in a plural's branch, which is written here as {name}
	chosen
)

// choice is an ICU argument of the type plural, selectordinal or select.
type choice struct {
	name, kind, offset string
	// path says in which branches of other choices it stands.
	path     string
	keys     []string
	branches map[string][]part
}

func (c *choice) String() string { return "{" + c.name + ", " + c.kind + "}" }

const (
	name      = `[\pL\pN_.]{1,60}`
	printfEnd = `(?:[-+#0']{0,3}(?:\d{1,3}|\*)|[+#])?(?:\.(?:\d{1,2}|\*))?(?:hh?|ll?|z)?[sdfiu@vqxXcegoptTb]`
)

var (
	choiceStart = text.Pattern(`^\{\s*(` + name + `)\s*,\s*(plural|selectordinal|select)\s*,\s*(?:offset:\s*(\d+))?`)
	branchStart = text.Pattern(`^\s*(=\d+(?:\.\d+)?|[\pL\pN_-]+)\s*\{`)
	anyChoice   = text.Pattern(`,\s*(?:plural|selectordinal|select)\s*,`)
	doubled     = text.Pattern(`^\{\{[^{}]{1,100}\}\}`)
	braced      = text.Pattern(`^[$%#]?\{(?:` + strings.Join([]string{
		`(?:` + name + `)?(?:,-?\d+)?(?:![rsa])?(?::[^\s{}"]{1,30})?\}`,                            // {}, {0}, {total:.2f}
		` *\$?` + name + ` *(?:, *(?:number|date|time|spellout|ordinal|duration)\b[^{}]{0,60})?\}`, // {n, number}
		name + ` *, *choice *,`,
	}, "|") + `)`)
	printf   = text.Pattern(`^%(\d\d?\$|\[\d\d?\]|\(\w+\)|<\w+>)?(` + printfEnd + `)`)
	numbered = text.Pattern(`^%L?([1-9])(?:$|[^\d.,]|[.,](?:$|\D))`)
	variable = text.Pattern(`^\$(?:[A-Z_]{2}\w*|t\([^()]{1,200}\))`)
	markup   = text.Pattern(`^</?(?:[A-Za-z][\w:-]*(?:\s[^<>]*=[^<>]*)?|\d\d?) ?/?>`)
	// A statement of Jinja, Liquid or Django.
	statement = text.Pattern(`^\{%[-+]? *[a-z_]{2,}\b[^{}]{0,200}%\}`)
)

// syntax says which of the signs that are also prose a message uses for its program.
type syntax struct {
	icu bool
	// highest is the last of %1, %2 and so on. They have no gaps, unlike the percentages that Turkish writes so.
	highest byte
	// colonNames has the placeholders such as :attribute, in small letters.
	colonNames map[string]bool
}

func syntaxOf(s string) syntax {
	var used [11]bool
	for rest, found := s, true; found; {
		if _, rest, found = strings.Cut(rest, "%"); found {
			start := "%" + rest[:min(len(rest), 12)]
			if m := numbered().FindStringSubmatch(start); m != nil && !strings.HasPrefix(start[2:], "$") {
				used[m[1][0]-'0'] = true
			}
		}
	}
	in := syntax{icu: strings.Contains(s, "{") && anyChoice().MatchString(s), colonNames: colonNames(s)}
	for used[in.highest+1] {
		in.highest++
	}
	return in
}

type parser struct {
	syntax
	s  string
	at int
	// broken is set by a choice that is not well formed. The rest is then read without choices, and so only once.
	broken bool
	// urlEnd is where the last URL ends. A per cent sign in one is an escape.
	urlEnd int
}

func parse(s string, in syntax) []part {
	return (&parser{syntax: in, s: s}).message("", "", 0)
}

// message reads to the end of the text or, within a choice, of the branch. counted names the plural that # stands for.
func (p *parser) message(path, counted string, depth int) []part {
	var parts []part
	start := p.at
	endWords := func(end int) {
		if start < end {
			parts = append(parts, part{kind: words, written: p.s[start:end]})
		}
	}
	for p.toSign() && (depth == 0 || p.s[p.at] != '}' && !p.broken) {
		from := p.at
		if found, ok := p.part(path, counted, depth); ok {
			endWords(from)
			parts = append(parts, found)
			start = p.at
		}
	}
	endWords(p.at)
	return parts
}

// toSign moves on to the next sign that may mean something to a program, and reports whether there is one.
func (p *parser) toSign() bool {
	if i := strings.IndexAny(p.s[p.at:], "{}$%#<':"); i >= 0 {
		p.at += i
		return true
	}
	p.at = len(p.s)
	return false
}

// part reads a placeholder or a choice, or else passes over some words.
func (p *parser) part(path, counted string, depth int) (part, bool) {
	switch rest := p.s[p.at:]; {
	case p.icu && rest[0] == '\'':
		p.skipQuote(counted != "")
		return part{}, false
	case rest[0] == '#' && counted != "":
		p.at++
		return part{kind: count, written: "{" + counted + "}"}, true
	case rest[0] == ':' && p.at >= p.urlEnd && strings.HasPrefix(rest, "://"):
		p.urlEnd = text.Skip(p.s, p.at, func(r rune) bool { return r > ' ' && r <= '~' })
	case rest[0] == '{' && p.icu && !p.broken:
		if c := p.choice(path, counted, depth); c != nil {
			return part{kind: chosen, written: c.String(), choice: c}, true
		}
	}
	found := p.placeholder()
	p.at += max(1, len(found.written))
	return found, found.kind != words
}

// skipQuote passes over an apostrophe, and what it quotes. In ICU it quotes only if a sign of the syntax follows it.
func (p *parser) skipQuote(inPlural bool) {
	p.at++
	switch next := text.RuneAt(p.s, p.at); {
	case next == '\'':
		p.at++
	case next == '{' || next == '}' || next == '#' && inPlural:
		quoted, _, _ := strings.Cut(p.s[p.at:], "'")
		p.at = min(len(p.s), p.at+len(quoted)+1)
	}
}

func (p *parser) choice(path, counted string, depth int) *choice {
	const deepest, mostForms = 8, 64
	start := p.at
	m := choiceStart().FindStringSubmatch(p.window())
	if m == nil {
		return nil
	}
	c := &choice{name: m[1], kind: m[2], offset: strings.TrimLeft(m[3], "0"), path: path, branches: map[string][]part{}}
	if c.kind != "select" {
		counted = c.name
	}
	for p.at += len(m[0]); depth < deepest && !p.broken; p.at++ {
		p.at = text.Skip(p.s, p.at, unicode.IsSpace)
		if text.RuneAt(p.s, p.at) == '}' && len(c.keys) > 0 {
			p.at++
			return c
		}
		branch := branchStart().FindStringSubmatch(p.s[p.at:min(len(p.s), p.at+100)])
		if branch == nil {
			break
		}
		key := branch[1]
		if _, repeated := c.branches[key]; repeated || c.kind != "select" && len(c.keys) == mostForms {
			break
		}
		p.at += len(branch[0])
		c.keys = append(c.keys, key)
		c.branches[key] = p.message(path+c.name+"="+key+" ", counted, depth+1)
		if p.at == len(p.s) {
			break
		}
	}
	p.at, p.broken = start, true
	return nil
}

// window is as much of the text as one placeholder can take. It stops at the next opening sign, which keeps a text full
// of them linear.
func (p *parser) window() string {
	s := p.s[p.at:min(len(p.s), p.at+512)]
	if next := strings.IndexByte(s[min(len(s), 2):], s[0]); next >= 0 {
		return s[:next+2]
	}
	return s
}

func (p *parser) placeholder() part {
	if p.s[p.at] == ':' && len(p.colonNames) > 0 {
		if found := colonName(p.s, p.at); p.colonNames[strings.ToLower(found)] {
			return part{kind: named, written: found}
		}
	}
	if !strings.ContainsRune("{$%#<", rune(p.s[p.at])) {
		return part{}
	}
	s := p.window()
	if found := statement().FindString(s); found != "" {
		return part{kind: named, written: found}
	}
	if found := doubled().FindString(s); found != "" && !p.icu {
		return part{kind: named, written: found}
	}
	if found := braced().FindString(s); found != "" && (s[0] == '{' || !p.icu) {
		return part{kind: named, written: found}
	}
	if s[0] == '%' {
		return p.afterPercent(s)
	}
	if found := variable().FindString(s); found != "" {
		return part{kind: named, written: found}
	}
	if found := markup().FindString(s); found != "" {
		return part{kind: tag, written: found, attributes: attributesOf(found, p.syntax)}
	}
	return part{}
}

func (p *parser) afterPercent(s string) part {
	inURL := p.at < p.urlEnd
	if m := numbered().FindStringSubmatchIndex(s); m != nil && s[m[2]]-'0' <= p.highest && !inURL &&
		text.RuneAt(s, m[3]) != '$' {
		return part{kind: named, written: s[:m[3]]}
	}
	if strings.HasPrefix(s, "%%") && (p.highest == 0 || !text.IsDigit(text.RuneAt(s, 2))) {
		return part{kind: percent, written: "%%"}
	}
	m := printf().FindStringSubmatch(s)
	if m == nil || m[1] == "" && p.isProse(m[2], inURL) {
		return part{}
	}
	return part{kind: verb, written: m[0]}
}

// isProse spots what only looks like a verb: in 20%discount, in the Turkish %20si, or in a URL's %20d.
func (p *parser) isProse(format string, inURL bool) bool {
	before := strings.TrimSuffix(p.s[:p.at], " ")
	afterFigure := text.IsDigit(text.RuneBefore(before, len(before)))
	next := text.RuneAt(p.s, p.at+1+len(format))
	inWord := unicode.IsLetter(next) && !text.Unspaced(next)
	isUsual := strings.ContainsAny(format, "sdfiu@")
	hasWidth := format[0] >= '1' && format[0] <= '9'
	return inWord && (afterFigure || !isUsual || hasWidth) || inURL && (!isUsual || text.IsDigit(rune(format[0])))
}
