package text

import (
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Unescaped is a text with the escapes of URLs, JSON and HTML read, which knows where each part came from.
type Unescaped struct {
	Text string
	// shifts has the end of each escape, in Text and as it was written.
	shifts []shift
}

type shift struct{ read, written int }

// Unescape reads %40, \u0040, \n and &#64;, and the + that stands for a space in a query. It leaves all else.
func Unescape(s string) Unescaped {
	var u Unescaped
	var out strings.Builder
	copied, queryEnd, plusIsSpace := 0, 0, false
	for at := 0; at < len(s); at++ {
		var r rune
		size := 0
		switch s[at] {
		case '=':
			queryEnd = Skip(s, at+1, func(r rune) bool { return r > ' ' && r != '&' && r != '=' && r != '"' })
			plusIsSpace = hasSpacesAsPlus(s[at+1 : queryEnd])
		case '+':
			if at < queryEnd && plusIsSpace && s[at-1] != '=' {
				r, size = ' ', 1
			}
		case '%':
			r, size = percentEscape(s[at:])
		case '\\', '&':
			r, size = codeEscape(s[at:])
		}
		if size > 0 {
			out.WriteString(s[copied:at])
			out.WriteRune(r)
			copied = at + size
			u.shifts = append(u.shifts, shift{out.Len(), copied})
			at = copied - 1
		}
	}
	u.Text = out.String() + s[copied:]
	return u
}

// hasSpacesAsPlus is false of a query's value such as ana+news%40example.org, whose one + is the address's own.
func hasSpacesAsPlus(value string) bool {
	return strings.Count(value, "+") > 1 || !strings.Contains(value, "@") && !strings.Contains(value, "%40")
}

// percentEscape reads the character at the start of s. A link within a link has it escaped twice, as in %2540.
func percentEscape(s string) (r rune, size int) {
	var bytes []byte
	for !utf8.FullRune(bytes) {
		if !strings.HasPrefix(s[size:], "%") {
			return 0, 0
		}
		hex := size + 1
		if _, twice := hexByte(s, hex+2); twice && strings.HasPrefix(s[hex:], "25") {
			hex += 2
		}
		b, ok := hexByte(s, hex)
		if !ok {
			return 0, 0
		}
		bytes, size = append(bytes, b), hex+2
	}
	if r, _ = utf8.DecodeRune(bytes); r == utf8.RuneError {
		return 0, 0
	}
	return r, size
}

func hexByte(s string, at int) (byte, bool) {
	if at+2 > len(s) {
		return 0, false
	}
	b, err := strconv.ParseUint(s[at:at+2], 16, 8)
	return byte(b), err == nil
}

var numberedEscape = Pattern(`^(?:\\u([[:xdigit:]]{4})|&#[xX]([[:xdigit:]]{1,6});|&#(\d{1,7});)`)

func codeEscape(s string) (r rune, size int) {
	if len(s) < 2 {
		return 0, 0
	}
	if i := strings.IndexByte(`nrt\`, s[1]); s[0] == '\\' && i >= 0 {
		return rune("\n\r\t\\"[i]), 2
	}
	if s[1] != 'u' && s[1] != '#' {
		return 0, 0
	}
	m := numberedEscape().FindStringSubmatch(s[:min(len(s), len("&#x10FFFF;"))])
	if m == nil {
		return 0, 0
	}
	base := 16
	if m[3] != "" {
		base = 10
	}
	code, _ := strconv.ParseInt(m[1]+m[2]+m[3], base, 32)
	return rune(code), len(m[0])
}

// Written returns where a span of Text is in the text as it was written.
func (u Unescaped) Written(span Span) Span { return Span{u.written(span.Start), u.written(span.End)} }

func (u Unescaped) written(at int) int {
	i := sort.Search(len(u.shifts), func(i int) bool { return u.shifts[i].read > at })
	if i == 0 {
		return at
	}
	return u.shifts[i-1].written + at - u.shifts[i-1].read
}
