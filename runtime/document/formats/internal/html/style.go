package html

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// styles is what a page's own style sheets say. Only plain selectors hide an element: .class, tag.class and #id.
// An element that another rule may show counts as shown, so that no text is lost.
type styles struct {
	displays map[string]string
	mayShow  map[string]bool
	rules    rules
	// holdsVisible has the elements around one that is visible even if they are not.
	holdsVisible map[*html.Node]bool
}

func readStyles(root *html.Node) *styles {
	s := &styles{displays: map[string]string{}, mayShow: map[string]bool{}, holdsVisible: map[*html.Node]bool{}}
	for n := range root.Descendants() {
		if n.DataAtom == atom.Style && n.FirstChild != nil {
			media := attribute(n, "media")
			s.add(n.FirstChild.Data, media == "" || media == "all" || media == "screen")
		}
	}
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && s.visible(n) {
			for outer := n.Parent; outer != nil && !s.holdsVisible[outer]; outer = outer.Parent {
				s.holdsVisible[outer] = true
			}
		}
	}
	return s
}

// add takes in a style sheet. A rule inside another, such as @media, does not always apply.
func (s *styles) add(sheet string, applies bool) {
	depth := 0
	for rule := range strings.SplitSeq(withoutComments(sheet), "}") {
		parts := strings.Split(rule, "{")
		depth += len(parts) - 1
		if len(parts) > 1 {
			values := followed(parts[len(parts)-1])
			for selector := range strings.SplitSeq(parts[len(parts)-2], ",") {
				s.rules.add(selector, values, applies && depth == 1)
				if display := values["display"]; display != "" {
					s.addRule(strings.TrimSpace(selector), display, applies && depth == 1)
				}
			}
		}
		depth = max(depth-1, 0)
	}
}

func (s *styles) addRule(selector, display string, applies bool) {
	names := strings.FieldsFunc(selector, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
	})
	if applies {
		s.displays[selector] = display
	}
	if display != "none" {
		for _, name := range names {
			s.mayShow[name] = true
		}
	}
}

func withoutComments(sheet string) string {
	var kept strings.Builder
	for sheet != "" {
		before, rest, _ := strings.Cut(sheet, "/*")
		kept.WriteString(before)
		_, sheet, _ = strings.Cut(rest, "*/")
	}
	return strings.NewReplacer("<!--", "", "-->", "").Replace(kept.String())
}

// display returns the CSS property of that name.
func (s *styles) display(n *html.Node) string {
	usual, style := usualDisplay(n), attribute(n, "style")
	closed := property(style, "overflow") == "hidden" && isZero(property(style, "max-height"))
	if usual == "none" || closed || isInvisible(n) && !s.holdsVisible[n] {
		return "none"
	}
	id := attribute(n, "id")
	display, mayShow := "", s.mayShow[id]
	for class := range strings.FieldsSeq(attribute(n, "class")) {
		display = cmp.Or(s.displays[n.Data+"."+class], s.displays["."+class], display)
		mayShow = mayShow || s.mayShow[class]
	}
	display = cmp.Or(s.displays["#"+id], display)
	// A page that hides its whole body shows it by a script.
	if display == "none" && (mayShow || s.shownByRule(n) || n.DataAtom == atom.Body || n.DataAtom == atom.Html) {
		display = ""
	}
	return cmp.Or(property(style, "display"), display, usual)
}

// shownByRule reports whether a rule that is as strong as one for a class may show an element.
func (s *styles) shownByRule(n *html.Node) bool {
	return slices.ContainsFunc(s.rules.matching(n, "display"), func(r rule) bool {
		return r.value != "none" && r.weight >= classWeight
	})
}

// value returns a property as the element's own style or the strongest sure rule gives it.
func (s *styles) value(n *html.Node, name string) string {
	var best rule
	for _, r := range s.rules.matching(n, name) {
		if r.sure && cmp.Or(r.weight-best.weight, r.order-best.order) > 0 {
			best = r
		}
	}
	return cmp.Or(followed(attribute(n, "style"))[name], best.value)
}

func (s *styles) struck(n *html.Node) bool {
	byTag := n.DataAtom == atom.Del || n.DataAtom == atom.S || n.DataAtom == atom.Strike
	return byTag || strings.Contains(s.value(n, "text-decoration"), "line-through")
}

func isInvisible(n *html.Node) bool { return property(attribute(n, "style"), "visibility") == "hidden" }

func (s *styles) visible(n *html.Node) bool {
	return s.value(n, "visibility") == "visible"
}

// room returns the gaps that a style may set before and after an element. A rule that is not sure counts too, since
// a space too many does less harm than two numbers that read as one.
func (s *styles) room(n *html.Node) (before, after gap) {
	own := followed(attribute(n, "style"))
	may := func(name string, parts func(string) bool) bool {
		if value, given := own[name]; given {
			return parts(value)
		}
		return slices.ContainsFunc(s.rules.matching(n, name), func(r rule) bool { return parts(r.value) })
	}
	floats := may("float", func(v string) bool { return v != "none" }) && !isInitial(n)
	moved := floats || may("position", func(v string) bool { return v == "absolute" || v == "fixed" })
	if moved || may("margin-left", isWide) || may("padding-left", isWide) {
		before = spaceGap
	}
	if moved || may("margin-right", isWide) || may("padding-right", isWide) {
		after = spaceGap
	}
	return before, after
}

// isInitial reports whether an element has a single letter, as does the large one that starts a chapter.
func isInitial(n *html.Node) bool {
	text := firstText(n)
	first, size := utf8.DecodeRuneInString(text)
	return n.FirstChild == n.LastChild && size == len(text) && unicode.IsLetter(first)
}

// isWide reports whether a length is about that of a space, or more.
func isWide(length string) bool {
	digits := strings.TrimRight(length, "abcdefghijklmnopqrstuvwxyz%")
	size, err := strconv.ParseFloat(digits, 64)
	if unit := length[len(digits):]; unit == "px" || unit == "pt" {
		return size >= 3
	}
	return size >= 0.15 || err != nil && strings.Contains(length, "(")
}

func isZero(length string) bool { return strings.TrimRight(length, "pxtem") == "0" }

func usualDisplay(n *html.Node) string {
	if has(n, "hidden") && attribute(n, "hidden") != "until-found" {
		return "none"
	}
	switch n.Data {
	case "head", "title", "script", "style", "template", "noembed", "datalist", "rp", "rt", "audio", "video",
		"desc", "metadata", "annotation", "xml":
		return "none"
	case "dialog":
		if !has(n, "open") {
			return "none"
		}
		return "block"
	case "address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt",
		"fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup",
		"hr", "iframe", "legend", "li", "main", "menu", "nav", "ol", "p", "pre", "section", "summary", "table",
		"textarea", "ul":
		return "block"
	case "button", "input", "select", "label", "text":
		return "inline-block"
	}
	return "inline"
}

// property returns the last value that some declarations give a property, in lower case.
func property(declarations, name string) string {
	var found string
	for declaration := range strings.SplitSeq(declarations, ";") {
		if key, value, _ := strings.Cut(declaration, ":"); strings.EqualFold(strings.TrimSpace(key), name) {
			found, _, _ = strings.Cut(value, "!")
		}
	}
	return strings.ToLower(strings.TrimSpace(found))
}
