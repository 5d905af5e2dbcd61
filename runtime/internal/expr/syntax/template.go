package syntax

import (
	"strings"
	"unicode/utf8"
)

// Hole is an expression between {{ and }}.
type Hole struct {
	Offset int // in code points
	Source string
}

// SplitTemplate returns the holes of a template and the texts around them. There is one more text than holes.
func SplitTemplate(source string) (texts []string, holes []Hole, problem *Problem) {
	offset := 0
	for {
		before, rest, found := strings.Cut(source, "{{")
		texts = append(texts, before)
		if !found {
			return texts, holes, nil
		}
		offset += utf8.RuneCountInString(before)
		end := closingBraces(rest)
		if end < 0 {
			const message = `this {{ is never closed; for the braces themselves write {{ "{{" }}`
			return nil, nil, &Problem{Offset: offset, Code: "expr-syntax", Message: message}
		}
		holes = append(holes, Hole{offset + len("{{"), rest[:end]})
		offset += len("{{") + utf8.RuneCountInString(rest[:end]) + len("}}")
		source = rest[end+len("}}"):]
	}
}

// closingBraces finds the }} that is in neither a string nor an object, or returns -1.
func closingBraces(s string) int {
	var quote byte
	depth := 0
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case quote != 0 && quote != '`' && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case strings.HasPrefix(s[i:], "}}"):
			return i
		}
	}
	return -1
}
