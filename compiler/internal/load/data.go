package load

import (
	"slices"
	"strings"
	"unicode"

	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Data returns the node as a JSON value. YAML guesses the type of what is not
// quoted; where the schema, which may be nil, says otherwise, the schema wins.
func (n *Node) Data(s *schema.Schema, diags *diag.List) value.Value {
	r := dataReader{root: s, diags: diags}
	return r.read(n, r.alternatives(s, 0))
}

type dataReader struct {
	root  *schema.Schema
	diags *diag.List
}

// read is given each schema that the node may be meant to fit.
func (r dataReader) read(n *Node, schemas []*schema.Schema) value.Value {
	switch n.Kind {
	case List:
		items := r.below(schemas, (*schema.Schema).Items)
		list := make([]value.Value, len(n.Items))
		for i, item := range n.Items {
			list[i] = r.read(item, items)
		}
		return list
	case Map:
		object := &value.Object{}
		for _, m := range n.Members {
			fields := r.below(schemas, func(s *schema.Schema) *schema.Schema { return s.Member(m.Key) })
			object.Set(m.Key, r.read(m.Node, fields))
		}
		return object
	}
	return r.scalar(n, schemas)
}

// below returns the alternatives of one part of each of the schemas.
func (r dataReader) below(schemas []*schema.Schema, part func(*schema.Schema) *schema.Schema) []*schema.Schema {
	var found []*schema.Schema
	for _, s := range schemas {
		found = append(found, r.alternatives(part(s), 0)...)
	}
	return found
}

// alternatives returns s and the schemas that it combines or refers to.
func (r dataReader) alternatives(s *schema.Schema, depth int) []*schema.Schema {
	const deepest = 8
	if s == nil || depth > deepest {
		return nil
	}
	found := []*schema.Schema{s}
	if target, ok := r.root.Definition(s.Ref()); ok {
		found = append(found, r.alternatives(target, depth+1)...)
	}
	for _, part := range slices.Concat(s.Alternatives(), s.AllOf()) {
		found = append(found, r.alternatives(part, depth+1)...)
	}
	return found
}

func (r dataReader) scalar(n *Node, schemas []*schema.Schema) value.Value {
	if n.Plain == "" {
		return n.Value
	}
	n.WarnIfCut(r.diags)
	allows := func(name string) bool {
		return slices.ContainsFunc(schemas, func(s *schema.Schema) bool { return s.HasType(name) })
	}
	guessed := value.TypeName(n.Value)
	guessFits := n.Value != nil && (allows(guessed) || guessed == "number" && allows("integer"))
	flag, isFlag := n.Flag()
	switch {
	case allows("string") && !guessFits:
		return n.Plain
	case isFlag && allows("boolean") && !allows("string"):
		return flag
	case n.Value == nil:
		r.diags.Errorf(n.Pos, "ambiguous-value",
			"%s has no single reading as a number; write it in plain decimal, or in quotes if it is text", n.Plain)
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
