package message

import (
	"iter"
	"strings"
)

// all yields the parts of a message, and those of every branch and attribute.
func all(parts []part) iter.Seq[part] {
	return func(yield func(part) bool) { walk(parts, yield) }
}

func walk(parts []part, yield func(part) bool) bool {
	for _, p := range parts {
		if !yield(p) {
			return false
		}
		for _, a := range p.attributes {
			if !walk(a.placeholders, yield) {
				return false
			}
		}
		if p.kind != chosen {
			continue
		}
		for _, key := range p.choice.keys {
			if !walk(p.choice.branches[key], yield) {
				return false
			}
		}
	}
	return true
}

// label is a placeholder as it is written, or a tag without its attributes.
func (p part) label() string {
	if end := strings.IndexAny(p.written, " \t\r\n"); p.kind == tag && end >= 0 {
		return p.written[:end] + ">"
	}
	return p.written
}

// Placeholders returns the parts of s that a program will fill in or read.
func Placeholders(s string) []string {
	var found []string
	for p := range all(parse(s, syntaxOf(s))) {
		if p.kind != words && p.kind != count {
			found = append(found, p.label())
		}
	}
	return found
}

// Wording returns s with a space for each placeholder but a tag.
// Of a plural it keeps the branch that every language has.
func Wording(s string) string {
	var b strings.Builder
	writeWording(&b, parse(s, syntaxOf(s)))
	return b.String()
}

func writeWording(b *strings.Builder, parts []part) {
	for _, p := range parts {
		switch p.kind {
		case words:
			b.WriteString(p.written)
		case tag:
			b.WriteString(p.withoutPlaceholders())
		case chosen:
			for _, key := range p.choice.keys {
				if key == "other" || p.choice.kind == "select" {
					writeWording(b, p.choice.branches[key])
					b.WriteByte(' ')
				}
			}
		default:
			b.WriteByte(' ')
		}
	}
}
