package loose

import (
	"errors"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

// How the members of an object start, where its opening brace is missing.
const (
	keyInQuotes = `["'“][^"'”\n]{1,100}["'”]\s*:`
	bareMember  = `[\pL_][\w-]*\s*[:=][^{\[]*`
	nextKey     = `[,\n]\s*["']?[\pL_][\w-]*["']?\s*[:=]`
)

var (
	errNoJSON = errors.New("there is no JSON object or array in the text")
	openKey   = text.Pattern(`^\s*(?:` + keyInQuotes + `|` + bareMember + `(?:` + nextKey + `|$))`)
	// What shows, before the first bracket, that the data has begun.
	earlyMember = text.Pattern(`(?:` + keyInQuotes + `|^[\w-]*["']\s*:)\s*(?:["'\d-]|true|false|null)[^{\[]*,`)
	earlyItem   = text.Pattern(`^(?:"[^"\n]*"|'[^'\n]*'|-?[\d.]+)\s*,\s*(?:["'\d-]|$)`)
	tuple       = text.Pattern(`(?s)^\(\s*(?:["'{\[(]|-?[\d.]+\s*,|(?:True|False|None)\s*,)`)
	// A key before the first bracket is a label, such as "Output:", unless another follows that bracket's value.
	label       = text.Pattern(`^[\pL_][\w-]*\s*[:=]\s*$`)
	laterMember = text.Pattern(`^(?:\s*,\s*[\pL_]|[ \t\r]*\n\s*[\p{Ll}_])[\w-]*\s*[:=]`)
	moreData    = text.Pattern(`^\s*,\s*["'\d\w]|["']\s*:|^ *\w+ ?: ?(?:[\d"']|true|false|null)|` +
		`^[^\n]*[\pL\d][^\n]*\s*[}\]]\s*(?:$|,)`)
)

func startsContainer(s string) bool { return strings.HasPrefix(s, "{") || strings.HasPrefix(s, "[") }

func (p *parser) document() error {
	p.space()
	start := p.i
	lead := p.s[start:min(len(p.s), start+4096)]
	if openKey().MatchString(lead) {
		return p.unopened('{', start)
	}
	if tuple().MatchString(lead) && strings.HasSuffix(strings.TrimRight(p.s, "; \r\n"), ")") {
		if p.root = p.value(); p.root.kind != 0 && strings.Trim(p.s[p.i:], "; \r\n") == "" {
			return p.err
		}
		p.i, p.Document = start, Document{}
	}
	if bracket := strings.IndexAny(lead, "{["); bracket >= 0 {
		lead = lead[:bracket]
	}
	member := earlyMember().FindStringIndex(lead)
	if member != nil && strings.Count(p.s, "}") > strings.Count(p.s, "{") {
		return p.unopened('{', start+member[0])
	}
	if earlyItem().MatchString(lead) {
		return p.unopened('[', start)
	}
	if label().MatchString(lead) && start+len(lead) < len(p.s) {
		p.i += len(lead)
		if p.value(); laterMember().MatchString(p.s[p.i:min(len(p.s), p.i+256)]) {
			return p.unopened('{', start)
		}
		p.i, p.Document = start, Document{}
	}
	return p.values()
}

// unopened reads the text from start on as a container that has lost its opening bracket.
func (p *parser) unopened(bracket byte, start int) error {
	p.i = start
	p.unsure("the opening bracket is missing")
	p.root = p.container(bracket)
	p.absorbRest()
	return p.err
}

// values reads each container that stands in the text, and passes over the prose.
func (p *parser) values() error {
	spareCloser := strings.Count(p.s, "]") > strings.Count(p.s, "[")
	var found []*node
	var aside *node // what looks like prose, and is taken only if there is nothing else
	passedOver := false
	for p.err == nil {
		sameLine := p.i
		p.space()
		if strings.Contains(p.s[sameLine:p.i], "\n") && p.s[p.i-1] == '\n' {
			p.i-- // the line break shows that a label such as "Note:" is prose
		}
		open := strings.IndexAny(p.s[p.i:], "{[")
		between := p.s[p.i:]
		if open >= 0 {
			between = between[:open]
		}
		closedEarly := spareCloser && len(found) == 1 && found[0].kind == '[' && strings.TrimSpace(between) == ","
		if closedEarly || len(found) > 0 && moreData().MatchString(between) {
			p.root = found[len(found)-1]
			p.absorbRest()
			break
		}
		if open < 0 {
			break
		}
		p.i += open + 1
		before := p.Document
		n := p.container(p.s[p.i-1])
		switch {
		case !isProse(n):
			found = append(found, n)
		case len(found) == 0 && !strings.ContainsAny(p.s[p.i:], "{["):
			aside = n
			if passedOver {
				p.doubtful("there are several values in brackets")
			}
		case len(found) > 0 && strings.HasSuffix(strings.TrimSpace(between), ":"),
			strings.TrimSpace(between) == "" && (len(found) > 0 || p.containerFollows()):
			found = append(found, n)
		default:
			p.Document = before
			passedOver = true
		}
	}
	switch {
	case p.err != nil:
		return p.err
	case len(found) > 1:
		p.root = &node{kind: '[', children: found}
		p.doubtful("there are several JSON values")
	case len(found) == 1:
		p.root = found[0]
	case aside != nil:
		p.root = aside
	default:
		return errNoJSON
	}
	return nil
}

func (p *parser) containerFollows() bool {
	return startsContainer(strings.TrimLeft(p.s[p.i:], ", \r\n"))
}

// absorbRest reads on after a bracket that closed too early.
func (p *parser) absorbRest() {
	for p.space(); p.i < len(p.s) && p.err == nil; p.space() {
		p.unsure("data follows the closing bracket")
		p.root.children = append(p.root.children, p.container(p.root.kind).children...)
	}
}

// isProse spots the brackets of a sentence, such as [1], [sic] or {name}.
func isProse(n *node) bool {
	if len(n.children) != 1 {
		return false
	}
	only := n.children[0]
	return only.bare && (n.kind == '[' || only.value == nil && len(only.also) == 1 && only.also[0] == "")
}
