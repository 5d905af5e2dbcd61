package config

import (
	_ "embed"

	"github.com/conductor/conductor/runtime/gateway"
	"github.com/conductor/conductor/runtime/value"
)

// schemaFile names every top-level key, so that a command that needs only the model parses no more than this.
//
//go:embed schema.json
var schemaFile []byte

func ownSchema() *value.Object {
	parsed, _ := value.Parse(schemaFile) // a constant
	return parsed.(*value.Object)
}

// Schema returns the JSON Schema of a whole config: this package's keys, the gateway's, and each provider type's.
func Schema() *value.Object {
	schema := value.NewObject("$schema", "https://json-schema.org/draft/2020-12/schema", "title", "Conductor's config")
	for key, member := range ownSchema().All() {
		schema.Set(key, member)
	}
	for key, property := range gateway.ConfigSchema().Object("properties").All() {
		schema.Object("properties").Set(key, property)
	}
	return schema
}

// The keywords with which the compiler's reader holds a file to its shape. The gateway's Faults applies the others.
var shapeKeywords = []string{
	"type", "enum", "anyOf", "required", "pattern", "minLength", "minItems", "minimum", "exclusiveMinimum", "maximum",
	"x-restricts", "x-schema",
}

// shapeOf returns a schema as compiler.ReadConfig takes it. That words a fault with the description, and has the keys
// of all types side by side, each with the x-types that it belongs to.
func shapeOf(schema *value.Object) *value.Object {
	shape := &value.Object{}
	for _, keyword := range shapeKeywords {
		ownWording := keyword == "pattern" && schema.Has("x-message")
		if schema.Has(keyword) && !ownWording {
			shape.Set(keyword, schema.Get(keyword))
		}
	}
	if schema.Has("x-expected") {
		shape.Set("description", schema.Get("x-expected"))
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		if inner := schema.Object(keyword); inner != nil {
			shape.Set(keyword, shapeOf(inner))
		}
	}
	if schema.Has("properties") {
		shape.Set("properties", shapesOfKeys(schema))
	}
	return shape
}

func shapesOfKeys(schema *value.Object) *value.Object {
	shapes := &value.Object{}
	for key, property := range schema.Object("properties").All() {
		shapes.Set(key, shapeOf(property.(*value.Object)))
	}
	for _, v := range variantsOf(schema) {
		for key, property := range v.schema.Object("properties").All() {
			if !shapes.Has(key) {
				shapes.Set(key, shapeOf(property.(*value.Object)))
			}
			shape := shapes.Object(key)
			shape.Set("x-types", append(shape.List("x-types"), v.values...))
		}
	}
	return shapes
}

// variant is what a schema adds when one key, such as type, has one of some values.
type variant struct {
	key    string
	values []value.Value
	schema *value.Object
}

func variantsOf(schema *value.Object) (variants []variant) {
	for _, entry := range schema.List("allOf") {
		branch := entry.(*value.Object)
		condition := branch.Object("if").Object("properties")
		v := variant{key: condition.Keys()[0], schema: branch.Object("then")}
		v.values = append(condition.Object(v.key).OneOrList("const"), condition.Object(v.key).List("enum")...)
		variants = append(variants, v)
	}
	return variants
}
