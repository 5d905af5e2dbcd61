// Package html gives the text that a browser shows of a page, without scripts and without fetching anything. Start at
// Text. style.go tells how an element is displayed, rules.go which rules are for it, table.go finds cells, and lines.go
// sets spaces and line ends.
package html

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/formats/internal/flow"
)

const (
	// maxTags bounds the memory of a page's tree, and maxFrames the depth of the pages inside it.
	maxTags   = 2_000_000
	maxFrames = 4
)

// Read returns a page as a document. One that shows nothing is refused, since its scripts may be what writes it.
func Read(data []byte) (*document.Document, error) {
	text, err := Text(data)
	if err != nil {
		return nil, err
	}
	if text == "" {
		return nil, errors.New("it shows no text without scripts or pictures; print it to PDF from a browser")
	}
	var b document.Builder
	b.Write(text)
	return b.Document()
}

// Text returns a page's text. Valid UTF-8 is taken as such, since editors and mail programs leave old labels in place.
func Text(data []byte) (string, error) {
	if data = document.Decode(data); !utf8.Valid(data) {
		declared, _, _ := charset.DetermineEncoding(data, "")
		data, _ = declared.NewDecoder().Bytes(data) // a broken character is replaced or kept, and is no error
	}
	w := walker{out: &lines{}, whole: &whole{}}
	if w.page(string(data)); w.whole.err != nil {
		return "", w.whole.err
	}
	if text := strings.Trim(w.out.end(), "\n"); text != "" {
		return strings.ToValidUTF8(text, "\uFFFD") + "\n", nil
	}
	return "", nil
}

// walker is copied on the way down, so what it says holds for an element and all that is inside it.
type walker struct {
	styles *styles
	out    *lines
	// pre keeps spaces and line ends.
	pre               bool
	struck, invisible bool
	list              *list
	frames            int
	whole             *whole
}

// whole is what a page shares with those in its frames.
type whole struct {
	tags int
	err  error
}

func (w walker) page(source string) {
	if w.whole.tags += strings.Count(source, "<"); w.whole.tags > maxTags {
		w.whole.err = errors.New("it has more than the limit of 2,000,000 tags; split it")
		return
	}
	root, err := html.ParseWithOptions(strings.NewReader(source), html.ParseOptionEnableScripting(false))
	if err != nil {
		w.whole.err = fmt.Errorf("its elements are nested too deeply (%w); save it as PDF", err)
		return
	}
	w.styles = readStyles(root)
	w.children(root)
}

// within returns the walker for an element and what is inside it.
func (w walker) within(n *html.Node) walker {
	space := property(attribute(n, "style"), "white-space")
	w.pre = w.pre || n.DataAtom == atom.Pre || n.DataAtom == atom.Textarea || strings.HasPrefix(space, "pre")
	w.struck = w.struck || w.styles.struck(n)
	w.invisible = isInvisible(n) || w.invisible && !w.styles.visible(n)
	return w
}

type list struct {
	ordered bool
	style   string
	next    int
	step    int
	depth   int
}

func (w walker) children(n *html.Node) {
	for child := range n.ChildNodes() {
		w.out.struck = w.struck
		switch {
		case child.Type == html.ElementNode:
			w.element(child)
		case w.invisible:
			w.out.separate(spaceGap)
		case child.Type == html.TextNode && w.pre:
			w.out.verbatim(child.Data)
		case child.Type == html.TextNode:
			w.out.words(child.Data)
		}
	}
}

// apart returns the text that a step would write.
func (w walker) apart(step func(walker, *html.Node), n *html.Node) string {
	w.out = &lines{}
	step(w, n)
	return w.out.end()
}

func (w walker) element(n *html.Node) {
	display := w.styles.display(n)
	if display == "none" {
		return
	}
	w = w.within(n)
	gap := w.gap(n, display)
	before, after := w.styles.room(n)
	w.out.separate(max(gap, before))
	w.shift(n)
	switch {
	case n.DataAtom == atom.Table:
		w.out.block(flow.Table(w.rows(n)))
	case isRow(n, display):
		w.out.block(flow.Table([][]flow.Cell{w.boxes(n)}))
	default:
		w.content(n)
	}
	w.out.separate(max(gap, after))
}

// shift keeps a raised or lowered number apart from a digit before it.
func (w walker) shift(n *html.Node) {
	if !w.out.afterDigit() {
		return
	}
	align := w.styles.value(n, "vertical-align")
	raised, lowered := n.DataAtom == atom.Sup || align == "super", n.DataAtom == atom.Sub || align == "sub"
	if !raised && !lowered {
		return
	}
	mark := flow.Raised(w.out.text.String(), firstText(n))
	fraction := n.NextSibling != nil && strings.IndexAny(firstText(n.NextSibling), "/⁄") == 0
	if mark != "" && (lowered || fraction) {
		mark = " "
	}
	w.out.words(mark)
}

func firstText(n *html.Node) string {
	for n.FirstChild != nil {
		n = n.FirstChild
	}
	if n.Type != html.TextNode {
		return ""
	}
	return n.Data
}

func (w walker) gap(n *html.Node, display string) gap {
	switch display {
	case "inline", "contents":
		return noGap
	case "inline-block", "inline-flex", "table-cell":
		return spaceGap
	}
	switch n.DataAtom {
	case atom.P, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Pre, atom.Blockquote:
		if w.list == nil {
			return paragraphGap
		}
	}
	return lineGap
}

func (w walker) content(n *html.Node) {
	if w.invisible {
		w.children(n)
		return
	}
	switch n.DataAtom {
	case atom.Br:
		w.out.lineBreak()
	case atom.Ul, atom.Ol, atom.Menu:
		w.list = startList(n, w.list)
		w.children(n)
	case atom.Li:
		if w.list != nil && w.styles.display(n) == "block" {
			w.out.marker = w.list.marker(n)
		}
		w.children(n)
		w.out.marker = ""
	case atom.Img:
		if alt := strings.TrimSpace(attribute(n, "alt")); alt != "" {
			w.out.words(" [" + alt + "] ")
		}
	case atom.Input:
		w.out.words(inputText(n))
	case atom.Select:
		for _, option := range chosen(n) {
			w.out.separate(spaceGap)
			w.children(option)
		}
	case atom.Iframe:
		if w.frames++; w.frames <= maxFrames && has(n, "srcdoc") {
			w.page(attribute(n, "srcdoc"))
		}
	default:
		w.children(n)
	}
}

func startList(n *html.Node, outer *list) *list {
	l := &list{ordered: n.DataAtom == atom.Ol, next: 1, step: 1}
	named := map[string]string{
		"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A",
		"lower-roman": "i", "upper-roman": "I",
	}
	l.style = cmp.Or(named[property(attribute(n, "style"), "list-style-type")], attribute(n, "type"))
	if outer != nil {
		l.depth = outer.depth + 1
	}
	if has(n, "reversed") {
		l.next, l.step = len(elements(n)), -1
	}
	l.next = number(n, "start", l.next)
	return l
}

func (l *list) marker(item *html.Node) string {
	indent := strings.Repeat("  ", min(l.depth, 8))
	if !l.ordered {
		return indent + "• "
	}
	n := number(item, "value", l.next)
	l.next = n + l.step
	return indent + flow.Number(n, l.style) + ". "
}

// inputText is what a form's field shows.
func inputText(n *html.Node) string {
	switch strings.ToLower(attribute(n, "type")) {
	case "hidden", "password":
		return ""
	case "checkbox", "radio":
		if has(n, "checked") {
			return "☒"
		}
		return "☐"
	}
	return attribute(n, "value")
}

// chosen returns the options that are selected, or else the first.
func chosen(n *html.Node) []*html.Node {
	var all, selected []*html.Node
	for option := range n.Descendants() {
		if option.DataAtom == atom.Option {
			all = append(all, option)
		}
		if has(option, "selected") {
			selected = append(selected, option)
		}
	}
	if selected != nil {
		return selected
	}
	return all[:min(len(all), 1)]
}

func elements(n *html.Node) []*html.Node {
	return slices.DeleteFunc(slices.Collect(n.ChildNodes()), func(c *html.Node) bool { return c.Type != html.ElementNode })
}

func attribute(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

func has(n *html.Node, key string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == key })
}

func number(n *html.Node, key string, otherwise int) int {
	if given, err := strconv.Atoi(strings.TrimSpace(attribute(n, key))); err == nil {
		return given
	}
	return otherwise
}
