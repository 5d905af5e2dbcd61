// Package convert turns a command's input or output into JSON Schema. What JSON Schema cannot say is an error;
// nothing is dropped. Start at Converter.Convert. The cue files convert CUE types, and written.go reads JSON Schema
// that an author wrote. They build the document keyword by keyword, since the order of its keys is published.
package convert

import (
	"strings"

	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Converter makes schemas, and remembers those of the types that YAML files repeat.
type Converter struct {
	diags *diag.List
	known map[string]*value.Object
	progress
}

// progress is the state of one Convert.
type progress struct {
	defs   *value.Object
	broken bool
	parts  int
}

// New returns a converter that reports to diags.
func New(diags *diag.List) *Converter {
	return &Converter{diags: diags, known: map[string]*value.Object{}}
}

// Convert returns the schema of an object, or nil after a fault.
func (c *Converter) Convert(n *load.Node, key string) *schema.Schema {
	c.progress = progress{defs: &value.Object{}}
	mark := c.diags.Mark()
	doc := c.root(n)
	if c.broken || c.diags.ErrorsSince(mark) {
		return nil
	}
	if name, ok := strings.CutPrefix(doc.Text("$ref"), "#/$defs/"); ok && c.defs.Has(name) {
		doc = c.defs.Object(name)
	}
	s := schema.New(doc)
	if s.Type() != "object" {
		c.diags.Errorf(n.Pos, "bad-schema",
			"%s must be an object, as a tool's is; give the value a name, as in `%[1]s: {value: ...}`", key)
		return nil
	}
	if c.defs.Len() > 0 {
		s = s.With("$defs", c.defs)
	}
	if err := s.Check(); err != nil {
		c.diags.Errorf(n.Pos, "bad-schema", "%v", err)
		return nil
	}
	return s
}

func (c *Converter) root(n *load.Node) *value.Object {
	if n.Kind != load.Map && !n.IsNull() {
		return c.field(n)
	}
	if kind := n.Get("type"); kind != nil && kind.Value == "object" {
		return c.written(n, true)
	}
	s := value.NewObject("type", "object")
	c.properties(s, n, c.field)
	return s
}

// field converts a field's type: CUE, CUE in a string, or JSON Schema.
func (c *Converter) field(n *load.Node) *value.Object {
	source, isText := n.Text()
	if n.Kind == load.List && len(n.Items) == 1 && strings.HasPrefix(n.Items[0].Plain, "...") {
		source, isText = "["+n.Items[0].Plain+"]", true // YAML took the brackets for its own
	}
	switch {
	case n.Kind == load.Broken:
		c.broken = true
	case n.Kind == load.Type:
		return c.fromCUE(n)
	case n.Kind == load.Map:
		return c.written(n, false)
	case !isText:
		c.diags.Errorf(n.Pos, "bad-schema", "a field's type is a CUE type in a string, "+
			"such as 'string' or '[...int]', or a JSON Schema; this is %s", n.Describe())
	default:
		return c.fromSource(source, n.Pos)
	}
	return &value.Object{}
}

// fromSource converts a CUE type in a string. Evaluating CUE is slow, so one that stands alone is remembered.
func (c *Converter) fromSource(source string, at diag.Pos) *value.Object {
	if known := c.known[source]; known != nil {
		return known.Without()
	}
	mark := c.diags.Mark()
	compiled := load.CompileType(source, at, c.diags)
	if compiled == nil {
		return &value.Object{}
	}
	s := c.fromCUE(compiled)
	if len(*c.diags) == mark && c.defs.Len() == 0 {
		c.known[source] = s.Without()
	}
	return s
}

// properties fills in an object whose fields are required unless they have a ? or a default.
func (c *Converter) properties(s *value.Object, n *load.Node, convert func(*load.Node) *value.Object) {
	properties, required := &value.Object{}, []value.Value{}
	var rest value.Value = false
	for _, m := range n.Members {
		if m.Key == "..." {
			rest = true
			if !m.IsNull() && m.Value != true && m.Value != "_" {
				rest = convert(m.Node)
			}
			continue
		}
		name, optional := strings.CutSuffix(m.Key, "?")
		name = strings.TrimSuffix(name, "!")
		if properties.Has(name) {
			c.diags.Errorf(m.Pos, "repeated-key", "the field %q is repeated; keep one", name)
		}
		field := convert(m.Node)
		properties.Set(name, field)
		if !optional && !field.Has("default") {
			required = append(required, name)
		}
	}
	finishObject(s, properties, required, rest)
}

// finishObject sets an object's keywords. rest is true, false, or the schema of the fields that are not declared.
func finishObject(s, properties *value.Object, required []value.Value, rest value.Value) {
	if properties.Len() > 0 || rest == false {
		s.Set("properties", properties)
	}
	if len(required) > 0 {
		s.Set("required", required)
	}
	if rest != true {
		s.Set("additionalProperties", rest)
	}
}
