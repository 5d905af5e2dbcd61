package html

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// styles is what a page's own style sheets say about display. Only plain selectors are followed: .class, tag.class
// and #id. An element that another rule may show counts as shown, so that no text is lost.
type styles struct {
	displays map[string]string
	mayShow  map[string]bool
}

func readStyles(root *html.Node) *styles {
	s := &styles{displays: map[string]string{}, mayShow: map[string]bool{}}
	for n := range root.Descendants() {
		if n.DataAtom == atom.Style && n.FirstChild != nil {
			media := attribute(n, "media")
			s.add(n.FirstChild.Data, media == "" || media == "all" || media == "screen")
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
		if display := property(parts[len(parts)-1], "display"); display != "" && len(parts) > 1 {
			for selector := range strings.SplitSeq(parts[len(parts)-2], ",") {
				s.addRule(strings.TrimSpace(selector), display, applies && depth == 1)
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
	if usual == "none" || closed || property(style, "visibility") == "hidden" {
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
	if display == "none" && (mayShow || n.DataAtom == atom.Body || n.DataAtom == atom.Html) {
		display = ""
	}
	return cmp.Or(property(style, "display"), display, usual)
}

func isZero(length string) bool { return strings.TrimRight(length, "pxtem") == "0" }

func usualDisplay(n *html.Node) string {
	if has(n, "hidden") && attribute(n, "hidden") != "until-found" {
		return "none"
	}
	switch n.Data {
	case "head", "title", "script", "style", "template", "iframe", "noembed", "datalist", "rp", "rt", "audio", "video",
		"desc", "metadata", "annotation", "xml":
		return "none"
	case "dialog":
		if !has(n, "open") {
			return "none"
		}
		return "block"
	case "address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt",
		"fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup",
		"hr", "legend", "li", "main", "menu", "nav", "ol", "p", "pre", "section", "summary", "table", "textarea", "ul":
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
