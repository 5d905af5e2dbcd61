package load

import (
	"slices"
	"strings"
	"unicode"

	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/runtime/value"
)

// Data returns the node as a JSON value. YAML guesses the type of what is not
// quoted; where the schema, which may be nil, says otherwise, the schema wins.
func (n *Node) Data(schema *value.Object, diags *diag.List) value.Value {
	return n.data(alternatives(schema, schema, 0), schema, diags)
}

func (n *Node) data(schemas []*value.Object, root *value.Object, diags *diag.List) value.Value {
	below := func(pick func(*value.Object) *value.Object) []*value.Object {
		var found []*value.Object
		for _, s := range schemas {
			found = append(found, alternatives(pick(s), root, 0)...)
		}
		return found
	}
	switch n.Kind {
	case List:
		items := below(func(s *value.Object) *value.Object { return s.Object("items") })
		list := make([]value.Value, len(n.Items))
		for i, item := range n.Items {
			list[i] = item.data(items, root, diags)
		}
		return list
	case Map:
		object := &value.Object{}
		for _, m := range n.Members {
			object.Set(m.Key, m.data(below(func(s *value.Object) *value.Object {
				if s.Object("properties").Has(m.Key) {
					return s.Object("properties").Object(m.Key)
				}
				return s.Object("additionalProperties")
			}), root, diags))
		}
		return object
	}
	return n.retyped(schemas, diags)
}

func (n *Node) retyped(schemas []*value.Object, diags *diag.List) value.Value {
	if n.Plain == "" {
		return n.Value
	}
	n.WarnIfCut(diags)
	allows := func(names ...value.Value) bool {
		return slices.ContainsFunc(schemas, func(s *value.Object) bool {
			return slices.ContainsFunc(s.OneOrList("type"), func(t value.Value) bool { return slices.Contains(names, t) })
		})
	}
	guessed := value.TypeName(n.Value)
	switch flag, isFlag := n.Flag(); {
	case allows("string") && (n.Value == nil || !allows(guessed) && (guessed != "number" || !allows("integer"))):
		return n.Plain
	case isFlag && allows("boolean") && !allows("string"):
		return flag
	case n.Value == nil:
		diags.Errorf(n.Pos, "ambiguous-value", "%s has no single reading as a number; write it in plain decimal, or in quotes if it is text", n.Plain)
	}
	return n.Value
}

// Flag returns the node as true or false, which YAML's older version also spells yes and no.
func (n *Node) Flag() (flag, ok bool) {
	switch strings.ToLower(n.Plain) {
	case "yes", "on":
		return true, true
	case "no", "off":
		return false, true
	}
	flag, ok = n.Value.(bool)
	return flag, ok
}

// WarnIfCut warns of a text that IsCut.
func (n *Node) WarnIfCut(diags *diag.List) {
	if n.IsCut() {
		diags.Warnf(n.Pos, "changed-by-quoting", "%s", n.CutMessage())
	}
}

// CutMessage says what happened to a text that IsCut, and how to mend it.
func (n *Node) CutMessage() string {
	return "YAML ends this text at the #; if a comment was meant put two spaces before the # and one after it, " +
		"or else " + n.Quoted()
}

// IsCut reports whether the node is a text such as `Order #12`, which YAML ends at the #.
func (n *Node) IsCut() bool {
	_, isText := n.Value.(string)
	after := strings.TrimLeft(n.Comment, " \t#")
	if !isText || after == "" {
		return false
	}
	// A comment has a space after its #, and follows a name or a finished sentence, or stands apart.
	glued := strings.HasSuffix(n.Comment, "#"+after)
	unfinished := !strings.ContainsAny(n.Plain[len(n.Plain)-1:], ".!?")
	goesOn := unicode.IsDigit(rune(after[0])) || strings.Contains(n.Plain, " ") && unicode.IsLower(rune(after[0]))
	return glued || strings.HasPrefix(n.Comment, " #") && unfinished && goesOn
}

// alternatives returns s and the schemas that it combines or refers to.
func alternatives(s, root *value.Object, depth int) []*value.Object {
	if s == nil || depth > 8 {
		return nil
	}
	found := []*value.Object{s}
	if name, ok := strings.CutPrefix(s.Text("$ref"), "#/$defs/"); ok {
		found = append(found, alternatives(root.Object("$defs").Object(name), root, depth+1)...)
	}
	for _, part := range slices.Concat(s.List("anyOf"), s.List("oneOf"), s.List("allOf")) {
		part, _ := part.(*value.Object)
		found = append(found, alternatives(part, root, depth+1)...)
	}
	return found
}
