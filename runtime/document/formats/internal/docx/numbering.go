package docx

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/document/formats/internal/flow"
)

// styles are a file's, by their ids.
type styles map[string]*node

// find returns a property of a style, or of those that it is based on.
func (s styles) find(id string, path ...string) *node {
	for range 20 {
		if found := s[id].child(path...); found != nil || s[id] == nil {
			return found
		}
		id = s[id].child("basedOn").value()
	}
	return nil
}

// ofParagraph returns a paragraph's own property, or else that of its style.
func (s styles) ofParagraph(p *node, path ...string) *node {
	path = append([]string{"pPr"}, path...)
	return cmp.Or(p.child(path...), s.find(p.child("pPr", "pStyle").value(), path...))
}

const levels = 9

// list is a w:num. Lists of one abstract definition go on counting from each other, unless one says where to start.
type list struct {
	levels [levels]*node
	// restarts has the starts that are not yet used.
	restarts map[int]int
	counts   *counts
}

type counts struct {
	at      [levels]int
	started [levels]bool
}

func readLists(numbering *node, s styles) map[string]*list {
	abstracts := map[string]*node{}
	counted := map[*node]*counts{}
	for abstract := range numbering.all("abstractNum") {
		abstracts[abstract.get("abstractNumId")], counted[abstract] = abstract, &counts{}
	}
	defined := map[string]*node{}
	for num := range numbering.all("num") {
		defined[num.get("numId")] = abstracts[num.child("abstractNumId").value()]
	}
	lists := map[string]*list{}
	for num := range numbering.all("num") {
		abstract := defined[num.get("numId")]
		if link := abstract.child("numStyleLink"); link != nil {
			abstract = defined[s.find(link.value(), "pPr", "numPr", "numId").value()]
		}
		if abstract != nil {
			lists[num.get("numId")] = newList(num, abstract, counted[abstract])
		}
	}
	return lists
}

func newList(num, abstract *node, shared *counts) *list {
	l := &list{restarts: map[int]int{}, counts: shared}
	for _, source := range []*node{abstract, num} {
		for level := range source.all("lvl") {
			l.levels[levelOf(level.get("ilvl"))] = level
		}
	}
	for override := range num.all("lvlOverride") {
		if start := override.child("startOverride"); start != nil {
			l.restarts[levelOf(override.get("ilvl"))] = start.number(1)
		}
	}
	return l
}

func levelOf(text string) int {
	level, _ := strconv.Atoi(text)
	return min(max(level, 0), levels-1)
}

// marker counts a paragraph, and returns its number or bullet.
func (r *reader) marker(p *node) string {
	l := r.lists[r.styles.ofParagraph(p, "numPr", "numId").value()]
	if l == nil {
		return ""
	}
	level := levelOf(r.styles.ofParagraph(p, "numPr", "ilvl").value())
	if style := p.child("pPr", "pStyle").value(); style != "" && p.child("pPr", "numPr", "ilvl") == nil {
		for i, definition := range l.levels {
			if definition.child("pStyle").value() == style {
				level = i
			}
		}
	}
	l.count(level)
	if label := strings.TrimSpace(l.label(level)); label != "" {
		return strings.Repeat("  ", level) + label + " "
	}
	return ""
}

func (l *list) count(level int) {
	c := l.counts
	for i := range levels {
		restart, restarts := l.restarts[i]
		switch {
		case i > level:
			c.started[i] = c.started[i] && level >= l.levels[i].child("lvlRestart").number(i)
			continue
		case restarts:
			c.at[i] = restart
			delete(l.restarts, i)
		case !c.started[i]:
			c.at[i] = l.levels[i].child("start").number(0)
		case i == level:
			c.at[i]++
		}
		c.started[i] = true
	}
}

func (l *list) label(level int) string {
	definition := l.levels[level]
	label := definition.child("lvlText").value()
	if definition.child("numFmt").value() == "bullet" {
		return "•"
	}
	for i := range level + 1 {
		format := l.levels[i].child("numFmt").value()
		if definition.child("isLgl").on() && format != "decimalZero" {
			format = "decimal"
		}
		label = strings.Replace(label, "%"+strconv.Itoa(i+1), spell(l.counts.at[i], format), 1)
	}
	return label
}

// spell gives digits for a format that it does not know.
func spell(n int, format string) string {
	switch format {
	case "none":
		return ""
	case "decimalZero":
		return fmt.Sprintf("%02d", n)
	case "lowerRoman":
		return flow.Number(n, "i")
	case "upperRoman":
		return flow.Number(n, "I")
	case "upperLetter":
		return strings.ToUpper(spell(n, "lowerLetter"))
	case "lowerLetter":
		if n > 0 && n <= 780 { // after z, Word goes on with aa and bb
			return strings.Repeat(flow.Number((n-1)%26+1, "a"), (n-1)/26+1)
		}
	}
	return strconv.Itoa(n)
}
