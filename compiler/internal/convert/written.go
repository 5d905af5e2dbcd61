package convert

import (
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// keywords maps each JSON Schema keyword that is published to the type that it constrains, if one.
var keywords = func() map[string]string {
	all := map[string]string{}
	for kind, names := range map[string]string{
		"": "type enum const default examples title description deprecated readOnly writeOnly " +
			"$comment $schema $ref $defs definitions allOf anyOf oneOf not if then else",
		"string": "minLength maxLength pattern format",
		"number": "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf",
		"array":  "items prefixItems minItems maxItems uniqueItems contains minContains maxContains unevaluatedItems",
		"object": "properties required additionalProperties patternProperties propertyNames " +
			"minProperties maxProperties dependentRequired dependentSchemas unevaluatedProperties",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = kind
		}
	}
	return all
}()

var (
	typeNames = strings.Fields("string number integer boolean array object null")
	formats   = []string{
		"date", "time", "date-time", "duration", "email", "hostname", "ipv4", "ipv6",
		"uri", "uri-reference", "uuid", "regex", "json-pointer", schema.DocumentFormat,
	}
)

// written reads a JSON Schema. Unless it is taken as it stands, an object that
// lists its fields is closed, and they are required unless it says which are.
func (c *Converter) written(n *load.Node, asItStands bool) *value.Object {
	s := &value.Object{}
	if kind := n.Get("type"); kind != nil {
		s.Set("type", c.writtenType(kind))
	} else {
		c.refuseFieldsAsKeywords(n)
	}
	sub := func(n *load.Node) *value.Object { return c.subschema(n, asItStands) }
	for _, m := range n.Members {
		if !c.publishable(m, s) {
			continue
		}
		switch m.Key {
		case "type", "$schema":
		case "properties":
			if asItStands || m.Kind != load.Map {
				s.Set(m.Key, c.named(m.Node, asItStands))
				continue
			}
			c.properties(s, m.Node, sub)
		case "$defs":
			for _, def := range m.Members {
				c.share(def, sub(def.Node))
			}
		case "patternProperties", "definitions", "dependentSchemas":
			s.Set(m.Key, c.named(m.Node, asItStands || m.Key == "dependentSchemas"))
		case "items", "prefixItems", "additionalProperties", "anyOf", "oneOf":
			// Beside properties, each alternative describes the object only in part.
			inPart := m.Key != "items" && m.Kind == load.List && n.Get("properties") != nil
			s.Set(m.Key, c.nested(m.Node, asItStands || inPart))
		case "allOf", "not", "if", "then", "else", "contains", "propertyNames",
			"unevaluatedProperties", "unevaluatedItems":
			// These describe a value in part, so closing them would change their sense.
			s.Set(m.Key, c.nested(m.Node, true))
		default:
			s.Set(m.Key, c.keywordValue(m, s))
		}
	}
	// What was written wins over what properties assumed, whichever came first.
	if required := n.Get("required"); required != nil {
		s.Set("required", c.keywordValue(load.Member{Key: "required", Node: required}, s))
	}
	if rest := n.Get("additionalProperties"); rest != nil && !asItStands {
		s.Set("additionalProperties", c.nested(rest, false))
	}
	return s
}

// refuseFieldsAsKeywords finds a mapping such as {title: string}, which was meant as a nested object.
func (c *Converter) refuseFieldsAsKeywords(n *load.Node) {
	for _, m := range n.Members {
		text, _ := m.Text()
		namesType := load.IsPredeclared(text) || slices.Contains(typeNames, text)
		if namesType && (m.Key == "title" || m.Key == "description") {
			c.diags.Errorf(m.Pos, "bad-schema", "a mapping is always a JSON Schema, "+
				"so %s is its %[1]s and not a field; "+
				"write a nested object as '{%[1]s: %s}' or with type and properties", m.Key, text)
		}
	}
}

// share moves an entry of any field's $defs to the root, where references look for it.
func (c *Converter) share(def load.Member, s *value.Object) {
	if c.defs.Has(def.Key) && !value.Equal(s, c.defs.Get(def.Key)) {
		c.diags.Errorf(def.Pos, "repeated-key",
			"the fields of a schema share their $defs, and %q is there already; rename one", def.Key)
	}
	c.defs.Set(def.Key, s)
}

func (c *Converter) subschema(n *load.Node, asItStands bool) *value.Object {
	if n.Kind == load.Map {
		return c.written(n, asItStands)
	}
	return c.field(n)
}

// nested reads a keyword's value that is true, false, a schema or a list of schemas.
func (c *Converter) nested(n *load.Node, asItStands bool) value.Value {
	if flag, ok := n.Value.(bool); ok {
		return flag
	}
	if n.Kind != load.List {
		return c.subschema(n, asItStands)
	}
	list := make([]value.Value, len(n.Items))
	for i, item := range n.Items {
		list[i] = c.nested(item, asItStands)
	}
	return list
}

func (c *Converter) named(n *load.Node, asItStands bool) value.Value {
	if n.Kind != load.Map {
		return n.Data(nil, c.diags) // the validator says what is wrong with it
	}
	all := &value.Object{}
	for _, m := range n.Members {
		all.Set(m.Key, c.nested(m.Node, asItStands))
	}
	return all
}

func (c *Converter) writtenType(n *load.Node) value.Value {
	if n.Kind == load.List {
		names := make([]value.Value, len(n.Items))
		for i, item := range n.Items {
			names[i] = c.writtenType(item)
		}
		return names
	}
	name, _ := n.Text()
	if n.IsNull() {
		return "null"
	}
	if !slices.Contains(typeNames, name) {
		hint := registry.Suggest(name, typeNames)
		c.diags.Errorf(n.Pos, "bad-schema", "%s is not a JSON Schema type%s", n.Describe(), hint)
	}
	return name
}

// publishable reports a keyword that a client would not check, given what s has so far.
func (c *Converter) publishable(m load.Member, s *value.Object) bool {
	kind, known := keywords[m.Key]
	switch {
	case m.Key == "nullable":
		c.diags.Errorf(m.Pos, "unpublishable", `nullable is not JSON Schema; write type: [%s, "null"]`, s.Text("type"))
	case !known:
		hint := registry.Suggest(m.Key, slices.Sorted(maps.Keys(keywords)))
		if !s.Has("type") {
			hint += " (a mapping is always a JSON Schema; " +
				"write a nested object as '{a: string}' or with type and properties)"
		}
		c.diags.Errorf(m.Pos, "unpublishable", "%q is not a JSON Schema keyword that can be checked%s", m.Key, hint)
	case kind != "" && rulesOut(schema.New(s), kind):
		c.diags.Errorf(m.Pos, "unpublishable", "%s applies to the type %s, so it would check nothing here", m.Key, kind)
	default:
		if m.Key == "patternProperties" {
			for _, entry := range m.Members {
				c.checkPattern(entry.Key, entry.Pos)
			}
		}
		return true
	}
	return false
}

// rulesOut reports whether s surely takes no value of a type. A misspelt type has its own diagnostic.
func rulesOut(s *schema.Schema, kind string) bool {
	mayBe := func(name string) bool {
		return name == kind || name == "integer" && kind == "number" || !slices.Contains(typeNames, name)
	}
	return s.Has("type") && !slices.ContainsFunc(s.Types(), mayBe)
}

func (c *Converter) keywordValue(m load.Member, s *value.Object) value.Value {
	text, isText := m.Text()
	switch {
	case m.Key == "default", m.Key == "const":
		return m.Data(schema.New(s), c.diags)
	case m.Key == "enum", m.Key == "examples":
		return m.Data(schema.Of("items", s), c.diags)
	case m.Key == "required":
		return m.Data(schema.Of("items", value.NewObject("type", "string")), c.diags)
	case m.Key == "pattern" && isText:
		c.checkPattern(text, m.Node.Pos)
	case m.Key == "format" && !slices.Contains(formats, text):
		hint := registry.Suggest(text, formats)
		c.diags.Errorf(m.Node.Pos, "unpublishable", "the format %s cannot be checked%s", m.Describe(), hint)
	case m.Key == "$ref" && !strings.HasPrefix(text, "#"):
		c.diags.Errorf(m.Node.Pos, "no-outside-access",
			"a $ref may only point within this schema, as in '#/$defs/name'")
	case m.Key != "description" && m.Key != "title":
		return m.Data(nil, c.diags)
	}
	return m.Data(schema.Of("type", "string"), c.diags)
}
