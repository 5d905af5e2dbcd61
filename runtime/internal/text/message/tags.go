package message

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

type attribute struct {
	// fixed is its name, and as much of its value as a translation must keep.
	fixed        string
	placeholders []part
}

var (
	someAttribute = text.Pattern(`([^\s=<>"']+)\s*=\s*("(?:\{\{.*?\}\}|\{%.*?%\}|[^"])*"|'[^']*'|\{.*?\}+|[^\s>]*)`)
	// The attributes that people read, by the last word of their names, as in aria-label.
	// The last two follow the language.
	translatable = text.SetOf("title alt label placeholder description summary caption tooltip text content abbr " +
		"roledescription valuetext message confirm hint lang dir")
	button = text.Pattern(`(?i)\stype\s*=\s*\\?["']?(?:submit|button|reset)\b`)
	// The first word of {% if x %}, {% endif %}, {{#if x}} or {{/if}}.
	block = text.Pattern(`^\{(?:%[-+]? *(end)?|\{ *(?:[#^]|(/)))(\w+)`)
)

func attributesOf(written string, in syntax) (attributes []attribute) {
	for _, m := range someAttribute().FindAllStringSubmatch(written, -1) {
		name, value := strings.ToLower(m[1]), strings.Trim(m[2], `\"'`)
		isRead := translatable[name[strings.LastIndexAny(name, "-:")+1:]] || name == "value" && button().MatchString(written)
		a := attribute{fixed: name + "="}
		for _, p := range parse(value, in) {
			if p.kind != words {
				a.placeholders = append(a.placeholders, p)
			}
			switch {
			case isRead:
			case p.kind == verb: // it may gain a position
				a.fixed += "%"
			default:
				a.fixed += p.meaning()
			}
		}
		attributes = append(attributes, a)
	}
	return attributes
}

// fixedAttributes writes what a translation must keep of some attributes, whatever their order and quotes.
func fixedAttributes(attributes []attribute) string {
	var fixed []string
	for _, a := range attributes {
		fixed = append(fixed, a.fixed)
	}
	slices.Sort(fixed)
	return strings.Join(fixed, " ")
}

// withoutPlaceholders returns a tag with a space for each placeholder in it.
func (p part) withoutPlaceholders() string {
	written := p.written
	for _, a := range p.attributes {
		for _, inner := range a.placeholders {
			written = strings.Replace(written, inner.written, " ", 1)
		}
	}
	return written
}

// element names what a tag, or a template's block, opens or closes. It is "" for any other part.
func (p part) element() (element string, closes bool) {
	if p.kind == tag {
		return strings.CutPrefix(p.label()[1:], "/")
	}
	if p.kind == named {
		if m := block().FindStringSubmatch(p.written); m != nil {
			return m[3], m[1]+m[2] != ""
		}
	}
	return "", false
}
