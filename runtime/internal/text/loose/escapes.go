package loose

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

var escapes = map[byte]string{
	'"': `"`, '\'': "'", '\\': `\`, '/': "/", 'b': "\b", 'f': "\f", 'n': "\n", 'r': "\r", 't': "\t",
}

var (
	// A path starts with a drive, a point or a variable, or is one word that ends like a file's name.
	windowsPath = text.Pattern(`^(?:[A-Za-z]:|\.\.?|~|%\w+%)\\(?:[^\\nrt]|[nrt][\p{Ll}\d])`)
	maybePath   = text.Pattern(`\b[A-Za-z]:\\[^\\"]|^\S*[^\\]\\[nrt]\S*(?:\.\w{1,4}|\\[nrt]\p{Ll}+)$|^\\\\\w+\\\w`)
	// Nobody means a backspace, a form feed or a lone return before a word. The others are commands of LaTeX.
	notControl = text.Pattern(`^(?:[bfr][a-z]{2}|text(?:bf|it|rm|tt)?\{|` +
		`(?:times|theta|tau|tfrac|tilde|triangle|nabla|neq|notin)(?:[^a-z]|$))`)
	shortCommand = text.Pattern(`^(?:to|top|tan|ne|neg|not|nu|ni)(?:[^a-z]|$)`)
)

// unescaped reads the content of a string. Where its writer may not have escaped the backslashes, it has several
// readings. None of them loses a backslash before a letter.
func (p *parser) unescaped(raw string) *node {
	if !strings.Contains(raw, `\`) {
		return &node{value: raw}
	}
	if p.valid {
		return &node{value: decode(raw, func(string) bool { return false })}
	}
	literal := strings.ReplaceAll(raw, `\"`, `"`)
	readings := []value.Value{literal, raw, strings.ReplaceAll(literal, `\\`, `\`)}
	if windowsPath().MatchString(raw) {
		p.doubtful("the backslashes may be those of a path")
		return &node{value: literal, also: readings}
	}
	likeliest, kept := decodeWords(raw)
	if !kept && !maybePath().MatchString(raw) {
		return &node{value: likeliest}
	}
	p.doubtful("a backslash may start no escape")
	// Markdown and shells put one before a sign, and before nothing else.
	if signs := escapedSign().ReplaceAllString(likeliest, "$1"); !strings.Contains(signs, `\`) {
		readings = append(readings, signs)
	}
	return &node{value: likeliest, also: readings}
}

var escapedSign = text.Pattern(`\\([^\pL\pN\\])`)

// decodeWords keeps the backslashes that start no escape, and reports whether there is any. In a word that has one
// before a letter, as data\work\new has, \n is no line break either.
func decodeWords(raw string) (decoded string, kept bool) {
	var out strings.Builder
	formula := strings.Count(raw, "$") >= 2 || strings.Contains(raw, `\(`)
	isLiteral := func(after string) bool {
		after = after[:min(len(after), 16)]
		return !startsEscape(after) || notControl().MatchString(after) || formula && shortCommand().MatchString(after)
	}
	inPath := false // which may have spaces
	for word := range strings.SplitAfterSeq(raw, " ") {
		beforeLetter := inPath
		plain := decode(word, func(after string) bool {
			literal := isLiteral(after)
			kept = kept || literal
			beforeLetter = beforeLetter || literal && text.IsWordRune(text.RuneAt(after, 0))
			return literal
		})
		if beforeLetter {
			inPath = inPath || strings.Contains(word, `:\`)
			plain = decode(word, func(after string) bool {
				return isLiteral(after) || text.IsASCIILetter(rune(after[0])) && unicode.IsLower(text.RuneAt(after, 1))
			})
		}
		out.WriteString(plain)
	}
	return out.String(), kept
}

func startsEscape(after string) bool {
	_, size := codePoint(after)
	return size > 0 || after != "" && escapes[after[0]] != ""
}

// decode replaces each escape, unless keep is true of what follows its backslash.
func decode(raw string, keep func(after string) bool) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(raw, `\`)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		switch r, size := codePoint(after); {
		case keep(after) || !startsEscape(after):
			out.WriteByte('\\')
			raw = after
		case size > 0:
			out.WriteRune(r)
			raw = after[size:]
		default:
			out.WriteString(escapes[after[0]])
			raw = after[1:]
		}
	}
}

var afterLastBackslash = text.Pattern(`^\s*(?:,\s*(?:["'\n]|\w+\s*:)|,?\s*[}\]][\s,}\]]*(?:$|["'{\[])|$)`)

// backslashEnd returns the size of a string such as "C:\dir\", whose last backslash does not escape its quote, or -1.
func (p *parser) backslashEnd(start int, quote rune) int {
	size := strings.IndexAny(p.s[start:], string([]rune{quote, '\n'}))
	if size < 1 || p.s[start+size] == '\n' || p.s[start+size-1] != '\\' || !slices.Contains([]rune(`"'`), quote) {
		return -1
	}
	end := start + size + 1
	if !afterLastBackslash().MatchString(p.s[end:min(len(p.s), end+128)]) {
		return -1
	}
	return size
}

// codePoint reads what follows a backslash as \u00e9, a pair of those, or \xe9.
func codePoint(s string) (r rune, size int) {
	hex := func(s, prefix string, digits int) rune {
		if !strings.HasPrefix(s, prefix) || len(s) < len(prefix)+digits {
			return -1
		}
		n, err := strconv.ParseUint(s[len(prefix):len(prefix)+digits], 16, 16)
		if err != nil {
			return -1
		}
		return rune(n)
	}
	r = hex(s, "u", 4)
	switch {
	case utf16.IsSurrogate(r):
		if pair := utf16.DecodeRune(r, hex(s[5:], `\u`, 4)); pair != unicode.ReplacementChar {
			return pair, len(`ud83d\ude00`)
		}
	case r >= 0:
		return r, len("u00e9")
	case hex(s, "x", 2) >= 0:
		return hex(s, "x", 2), len("xe9")
	}
	return 0, 0
}
