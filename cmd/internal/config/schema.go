package config

import (
	_ "embed"

	"github.com/conductor/conductor/runtime/gateway"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// schemaFile names every top-level key, so that a command that needs only the model parses no more than this.
//
//go:embed schema.json
var schemaFile []byte

func ownDocument() *value.Object {
	parsed, _ := value.Parse(schemaFile) // a constant
	return parsed.(*value.Object)
}

func ownSchema() *schema.Schema { return schema.New(ownDocument()) }

// Schema returns the JSON Schema of a whole config: this package's keys, the gateway's, and each provider type's.
func Schema() *schema.Schema {
	doc := ownDocument()
	for key, property := range gateway.ConfigSchema().Doc().Object("properties").All() {
		doc.Object("properties").Set(key, property)
	}
	return schema.New(doc)
}

// The keywords with which the compiler's reader holds a file to its shape. The gateway's Faults applies the others.
var shapeKeywords = []string{
	"type", "enum", "anyOf", "required", "pattern", "minLength", "minItems", "minimum", "exclusiveMinimum", "maximum",
	"x-restricts", "x-schema",
}

// shapeOf returns a schema as compiler.ReadConfig takes it. That words a fault with the description, and has the keys
// of all types side by side, each with the x-types that it belongs to.
func shapeOf(s *schema.Schema) *value.Object {
	shape := &value.Object{}
	for _, keyword := range shapeKeywords {
		ownWording := keyword == "pattern" && s.Has("x-message")
		if s.Has(keyword) && !ownWording {
			shape.Set(keyword, s.Keyword(keyword))
		}
	}
	if s.Has("x-expected") {
		shape.Set("description", s.Keyword("x-expected"))
	}
	if s.Items() != nil {
		shape.Set("items", shapeOf(s.Items()))
	}
	if s.Additional() != nil {
		shape.Set("additionalProperties", shapeOf(s.Additional()))
	}
	if s.Properties() != nil {
		shape.Set("properties", shapesOfKeys(s))
	}
	return shape
}

func shapesOfKeys(s *schema.Schema) *value.Object {
	shapes := &value.Object{}
	for _, p := range s.Properties() {
		shapes.Set(p.Name, shapeOf(p.Schema))
	}
	for _, v := range variantsOf(s) {
		for _, p := range v.schema.Properties() {
			if !shapes.Has(p.Name) {
				shapes.Set(p.Name, shapeOf(p.Schema))
			}
			shape := shapes.Object(p.Name)
			shape.Set("x-types", append(shape.List("x-types"), v.values...))
		}
	}
	return shapes
}

// variant is what a schema adds when one key, such as type, has one of some values.
type variant struct {
	key    string
	values []value.Value
	schema *schema.Schema
}

func variantsOf(s *schema.Schema) (variants []variant) {
	for _, branch := range s.AllOf() {
		condition, then := branch.If()
		key := condition.Properties()[0]
		variants = append(variants, variant{key: key.Name, values: key.Schema.Constants(), schema: then})
	}
	return variants
}
