package html

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

const (
	tagWeight, classWeight, idWeight = 1, 1 << 10, 1 << 20
	// These keep the work in proportion to the number of elements.
	mostRules, mostAncestors = 64, 32
)

// rules are those of a page's style sheets, by their property and one test of the element that they are for.
type rules struct {
	byKey      map[[2]string][]rule
	properties map[string]bool
	count      int
}

// rule gives one property a value.
type rule struct {
	// steps are for the element and then its ancestors. Each is a list of tests: tag, .class, #id or [attribute.
	steps         [][]string
	value         string
	weight, order int
	// sure says that the steps are all that it asks for.
	sure bool
}

// followed returns those of some declarations that bear on the text, with a shorthand as its parts.
func followed(declarations string) map[string]string {
	if declarations == "" {
		return nil
	}
	values := map[string]string{}
	for declaration := range strings.SplitSeq(strings.ToLower(declarations), ";") {
		name, value, _ := strings.Cut(declaration, ":")
		value, _, _ = strings.Cut(value, "!")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		switch name = logicalSides(name); name {
		case "display", "visibility", "float", "position", "vertical-align", "text-decoration", "text-decoration-line",
			"margin-left", "margin-right", "padding-left", "padding-right":
			values[strings.TrimSuffix(name, "-line")] = value
		case "margin", "padding":
			if sides := strings.Fields(value); len(sides) > 0 {
				right := sides[min(1, len(sides)-1)]
				values[name+"-left"], values[name+"-right"] = right, right
				if len(sides) == 4 {
					values[name+"-left"] = sides[3]
				}
			}
		}
	}
	return values
}

func logicalSides(name string) string {
	return strings.Replace(strings.Replace(name, "-inline-start", "-left", 1), "-inline-end", "-right", 1)
}

func (rs *rules) add(selector string, values map[string]string, applies bool) {
	if len(values) == 0 || strings.Contains(selector, "::") || strings.Contains(selector, "@") {
		return
	}
	r := parseSelector(selector)
	if len(r.steps) == 0 || len(r.steps[0]) == 0 {
		return
	}
	if rs.byKey == nil {
		rs.byKey, rs.properties = map[[2]string][]rule{}, map[string]bool{}
	}
	rs.count++
	r.order, r.sure = rs.count, r.sure && applies
	for name, value := range values {
		if key := [2]string{name, r.steps[0][len(r.steps[0])-1]}; len(rs.byKey[key]) < mostRules {
			r.value = value
			rs.byKey[key], rs.properties[name] = append(rs.byKey[key], r), true
		}
	}
}

// parseSelector takes a child for any descendant. It leaves out siblings, pseudo-classes and attributes' values.
func parseSelector(selector string) rule {
	r := rule{sure: !strings.ContainsAny(selector, ":+~=")}
	selector = selector[strings.LastIndexAny(selector, "+~")+1:]
	for _, step := range slices.Backward(strings.Fields(strings.ReplaceAll(selector, ">", " "))) {
		step, _, _ = strings.Cut(step, ":")
		var tests []string
		for step != "" {
			end := strings.IndexAny(step[1:]+".", ".#[") + 1
			switch test := step[:end]; test[0] {
			case '*':
			case '#':
				tests, r.weight = append(tests, test), r.weight+idWeight
			case '.':
				tests, r.weight = append(tests, test), r.weight+classWeight
			case '[':
				test = strings.ToLower(test[:strings.IndexAny(test+"]", "]=^$*|")])
				tests, r.weight = append(tests, test), r.weight+classWeight
			default:
				tests, r.weight = append(tests, strings.ToLower(test)), r.weight+tagWeight
			}
			if step = step[end:]; len(tests) > mostRules {
				return rule{}
			}
		}
		r.steps = append(r.steps, tests)
	}
	return r
}

// matching returns the rules for a property that may apply to an element.
func (rs *rules) matching(n *html.Node, name string) []rule {
	if !rs.properties[name] {
		return nil
	}
	var found []rule
	for _, test := range passed(n) {
		for _, r := range rs.byKey[[2]string{name, test}] {
			if r.matches(n) {
				found = append(found, r)
			}
		}
	}
	return found
}

// passed returns the tests that an element passes.
func passed(n *html.Node) []string {
	tests := []string{n.Data, "#" + attribute(n, "id")}
	for class := range strings.FieldsSeq(attribute(n, "class")) {
		tests = append(tests, "."+class)
	}
	for _, a := range n.Attr {
		tests = append(tests, "["+a.Key)
	}
	return tests[:min(len(tests), mostRules)]
}

func (r rule) matches(n *html.Node) bool {
	steps := r.steps
	for level := 0; n != nil && len(steps) > 0 && level <= mostAncestors; level, n = level+1, n.Parent {
		if !slices.ContainsFunc(steps[0], func(test string) bool { return !passes(n, test) }) {
			steps = steps[1:]
		} else if level == 0 {
			return false
		}
	}
	return len(steps) == 0
}

func passes(n *html.Node, test string) bool {
	switch test[0] {
	case '#':
		return attribute(n, "id") == test[1:]
	case '.':
		classes := attribute(n, "class")
		return strings.Contains(classes, test[1:]) && slices.Contains(strings.Fields(classes), test[1:])
	case '[':
		return has(n, test[1:])
	}
	return n.Data == test
}
