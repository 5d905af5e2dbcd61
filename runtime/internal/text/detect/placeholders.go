package detect

import (
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

var placeholder = text.Pattern(`^` + anyOf(
	`\{\{[^{}]{1,100}\}\}`,                          // {{name}}
	`[$%#]?\{[\w.:]{1,60}\}`,                        // {0} or ${x}
	`%(?:\d\$|\(\w+\))?(?:\.\d|0\d)?l{0,2}[sdfiu@]`, // %s, %1$d or %(name)s
	`\$[A-Z_]{2}\w*`,                                // $HOME
	`</?[A-Za-z][\w:-]*(?: [^<>]*=[^<>]*)? ?/?>`,    // a tag
))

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
		if m == nil || isPerCent(s, at, at+m[1]) {
			at++
			continue
		}
		part := s[at : at+m[1]]
		if name, _, attributes := strings.Cut(part, " "); part[0] == '<' && attributes {
			part = name + ">"
		}
		found = append(found, part)
		at += m[1]
	}
}

// isPerCent spots the %d of 20%discount.
func isPerCent(s string, start, end int) bool {
	return s[start] == '%' && text.IsDigit(text.RuneBefore(s, start)) && text.IsASCIILetter(text.RuneAt(s, end))
}

// windowEnd stops a search at the next opening sign, which keeps a text full of them linear.
func windowEnd(s string) int {
	s = head(s, 512)
	if next := strings.IndexByte(s[min(len(s), 2):], s[0]); next >= 0 {
		return next + 2
	}
	return len(s)
}
