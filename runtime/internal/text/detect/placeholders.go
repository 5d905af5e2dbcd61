package detect

import (
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

var placeholder = text.Pattern(`^(?:\{\{[^{}]{1,100}\}\}|[$%#]?\{[\w.:]{1,60}\}|%(?:\d\$|\(\w+\))?(?:\.\d|0\d)?l{0,2}[sdfiu@]|\$[A-Z_]{2}\w*|</?[A-Za-z][\w:-]*(?: [^<>]*=[^<>]*)? ?/?>)`)

// Placeholders returns the parts of s that a program will fill in or read:
// {{name}}, {0}, ${x}, %s, $HOME, and tags, without their attributes.
func Placeholders(s string) []string {
	var found []string
	for at := 0; ; {
		i := strings.IndexAny(s[at:], "{$%#<")
		if i < 0 {
			return found
		}
		at += i
		m := placeholder().FindStringIndex(s[at : at+windowEnd(s[at:])])
		if m == nil || s[at] == '%' && text.IsDigit(text.RuneBefore(s, at)) && text.IsASCIILetter(text.RuneAt(s, at+m[1])) {
			at++
			continue
		}
		part := s[at : at+m[1]]
		if name, _, attributes := strings.Cut(part, " "); part[0] == '<' && attributes {
			part = name + ">"
		}
		found, at = append(found, part), at+m[1]
	}
}

// windowEnd stops a search at the next opening sign, which keeps a text full of them linear.
func windowEnd(s string) int {
	s = s[:min(len(s), 512)]
	if next := strings.IndexByte(s[min(len(s), 2):], s[0]); next >= 0 {
		return next + 2
	}
	return len(s)
}
