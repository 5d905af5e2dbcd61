package loose

import (
	"encoding/json"
	"math/big"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

// closersOf returns the quotes that can end a string which starts with r, or "".
func closersOf(r rune) string {
	switch r {
	case '"':
		return `"”＂`
	case '“', '”', '„':
		return `”“"`
	case '\'', '‘', '’':
		return "'’"
	case '`':
		return "`"
	}
	return ""
}

// What may follow a string.
const (
	separatorOrComment = `[ \t\r]*(?:$|[\n,;:=}\]，：]|/[/*]|#)`
	valueWithoutComma  = `[ \t]+(?:["'“‘{\[]|-?\d+\s*[,\]}]|[\pL_]\w*\s*:)`
	gluedKey           = `"[^"\n]*"\s*:`
)

var afterString = text.Pattern(`^` + separatorOrComment + `|^` + valueWithoutComma + `|^` + gluedKey +
	`|^` + plusAndQuote)

// quoted reads a string. A quote ends it only if what follows could follow a string.
func (p *parser) quoted(isKey bool) *node {
	opener := p.peek()
	p.next()
	closers, start := closersOf(opener), p.i
	// In well-formed JSON, a typographic quote is just a character.
	if size := plainEnd(p.s[start:], opener); size >= 0 {
		content, end := p.s[start:start+size], start+size+1
		if isKey && !strings.Contains(content, ":") || p.endsString(end) {
			p.i = end
			return p.unescaped(content)
		}
	}
	if size := p.backslashEnd(start, opener); size >= 0 {
		p.i = start + size + 1
		return p.unescaped(p.s[start : start+size])
	}
	for inner := false; p.i < len(p.s); {
		r, at := text.RuneAt(p.s, p.i), p.i
		p.next()
		switch {
		case r == '\\':
			p.next()
		case inner && r == opener && isSignThenQuote(p.s[p.i:], opener):
			inner = false
		case strings.ContainsRune(closers, r) && (p.endsString(p.i) || isKey && r != '’' && r != '\''):
			if strings.ContainsRune(p.s[start:at], '\n') {
				p.unsure("a string runs over a line's end")
			}
			return p.unescaped(p.s[start:at])
		case r == opener && (r == '"' || !p.isInsideWord(at, p.i)):
			p.unsure("a string holds a bare quote")
			inner = !inner
		}
	}
	p.unsure("a string is not closed")
	return p.unescaped(strings.TrimRight(p.s[start:], "}] \r\n"))
}

// isSignThenQuote reports whether what seems to be a comment or a separator has a quote soon after it on its line.
func isSignThenQuote(s string, quote rune) bool {
	s = strings.TrimLeft(s[:min(len(s), 256)], " ")
	return strings.ContainsRune("#/=", text.RuneAt(s, 0)) && plainEnd(s, quote) >= 0
}

// isInsideWord tells an apostrophe from a quote.
func (p *parser) isInsideWord(from, to int) bool {
	return text.IsWordRune(text.RuneBefore(p.s, from)) && text.IsWordRune(text.RuneAt(p.s, to))
}

// plainEnd returns where the opening quote comes again on the same line, or -1.
func plainEnd(s string, quote rune) int {
	for i := 0; i < len(s) && s[i] != '\n' && quote < utf8.RuneSelf; i++ {
		if s[i] == '\\' {
			i++
		} else if s[i] == byte(quote) {
			return i
		}
	}
	return -1
}

func (p *parser) endsString(at int) bool {
	if at >= len(p.s) || strings.IndexByte(",:}]\n", p.s[at]) >= 0 {
		return true
	}
	next := text.Skip(p.s, at, isBlank)
	if text.RuneAt(p.s, next) == ')' {
		return slices.Contains(p.open, '(')
	}
	end := min(len(p.s), next+128)
	return afterString().MatchString(p.s[at:end])
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' || r == '\r' }

var (
	literals    = map[string]value.Value{"true": true, "false": false, "null": nil, "none": nil}
	looseNumber = text.Pattern(`^([+-]?)(\d*)(?:\.(\d*))?([eE][+-]?\d+)?$`)
	nextValue   = text.Pattern(`^\s+(?:["'“{\[]|[+-]?\.?\d|(?i:true|false|null)\b|[\pL_]\w*\s*:|/[/*]|# )|^["/]`)
	// What these stand for is a matter of taste.
	vague = map[string][]value.Value{
		"none": {nil}, "nan": {nil}, "infinity": {nil}, "-infinity": {nil}, "+infinity": {nil}, "inf": {nil},
		"-inf": {nil}, "undefined": {nil}, "nil": {nil}, "n/a": {nil}, "yes": {true}, "no": {false}, "on": {true},
		"off": {false}, "t": {true}, "tr": {true}, "tru": {true}, "ture": {true}, "f": {false}, "fa": {false},
		"fal": {false}, "fals": {false}, "flase": {false}, "n": {nil}, "nu": {nil}, "nul": {nil},
	}
)

// bare reads a value without quotes: a number, a literal, or text up to the next separator.
func (p *parser) bare() *node {
	start := p.i
	wordEnd := text.Skip(p.s, start, func(r rune) bool { return text.IsWordRune(r) || strings.ContainsRune("+-._", r) })
	if isNumberOrLiteral(p.s[start:wordEnd]) && p.valueFollows(wordEnd) {
		p.i = wordEnd // a comma is missing after it
	} else {
		p.bareText()
	}
	raw := strings.TrimSpace(p.s[start:p.i])
	lower := strings.ToLower(raw)
	n := &node{value: raw, bare: true}
	if v, ok := literals[lower]; ok && raw != "none" {
		n.value = v
		return n
	}
	if v, ok := number(raw); ok {
		n.value = v
		// 02134 may be a postcode, and the 000 of 1,000 no number of its own.
		digits := strings.TrimLeft(raw, "+-")
		padded := len(digits) > 1 && digits[0] == '0' && text.IsDigit(rune(digits[1]))
		dialled := raw[0] == '+' && len(digits) >= 7
		if dialled {
			p.doubtful(value.Brief(raw) + " may be a phone number")
		}
		if padded {
			p.doubtful("the number " + value.Brief(raw) + " starts with a zero")
			p.shaky = p.shaky || text.RuneBefore(p.s, start) == ','
		}
		if padded || dialled || strings.HasPrefix(lower, "0x") {
			n.also = []value.Value{raw}
		}
		return n
	}
	if readings := vague[lower]; readings != nil {
		p.doubtful(value.Brief(raw) + " is no JSON value")
		n.also = readings
		n.optional = lower == "undefined"
		return n
	}
	if !unicode.IsLetter(text.RuneAt(raw, 0)) || strings.ContainsAny(raw, `"():{[`) {
		p.unsure(value.Brief(raw) + " has no quotes")
		n.value = strings.Trim(raw, `"`)
	}
	return n
}

func isNumberOrLiteral(word string) bool {
	_, literal := literals[strings.ToLower(word)]
	_, numeric := number(word)
	return literal || numeric
}

// valueFollows reports whether another value or a comment starts after a place. A lone slash, as in 1/2, is neither.
func (p *parser) valueFollows(at int) bool {
	rest := p.s[at:min(len(p.s), at+128)]
	if strings.HasPrefix(rest, "/") {
		return startsSlashComment(rest)
	}
	return nextValue().MatchString(rest)
}

func startsSlashComment(s string) bool {
	return strings.HasPrefix(s, "//") || strings.HasPrefix(s, "/*")
}

// commentAt reports whether one starts at a place. The # of "room # 5" starts none, nor one on the last line.
func (p *parser) commentAt(at int) bool {
	if after, isHash := strings.CutPrefix(p.s[at:], "# "); isHash {
		return at <= p.lastEnd["\n"] && !text.IsDigit(text.RuneAt(after, 0))
	}
	return startsSlashComment(p.s[at:])
}

func (p *parser) bareText() {
	for start, depth := p.i, 0; p.i < len(p.s); p.next() {
		switch c := p.peek(); {
		case c == '(' || c == '{' || c == '[':
			depth++
		case openers[c] != 0 && depth > 0:
			depth--
		case p.i == start:
		case strings.ContainsRune(",;}])\n", c), c == ' ' && p.commentAt(p.i+1):
			return
		}
	}
}

// number reads .5, 5., +2, 1_000 and 0x1F as well.
func number(raw string) (value.Value, bool) {
	if len(raw) > value.MaxDigits || raw == "" || !strings.ContainsAny(raw[:1], "+-.0123456789") {
		return nil, false
	}
	if strings.HasPrefix(raw, "0x") || strings.HasPrefix(raw, "0X") {
		n, ok := new(big.Int).SetString(raw, 0)
		if !ok {
			return nil, false
		}
		raw = n.String()
	}
	if !json.Valid([]byte(raw)) {
		m := looseNumber().FindStringSubmatch(strings.ReplaceAll(raw, "_", ""))
		if m == nil || m[2]+m[3] == "" {
			return nil, false
		}
		whole := strings.TrimLeft(m[2], "0")
		if whole == "" {
			whole = "0"
		}
		sign, fraction, exponent := strings.TrimPrefix(m[1], "+"), m[3], m[4]
		raw = strings.TrimSuffix(sign+whole+"."+fraction, ".") + exponent
	}
	v, err := value.ParseNumber(raw)
	return v, err == nil
}
