package commands

import (
	"strings"

	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// resultSchema returns the JSON Schema of a command's result. It is open and
// output is optional, because clients check failures against it too.
func resultSchema(c *registry.Command) *value.Object {
	typed := func(name value.Value, pairs ...value.Value) *value.Object {
		return value.NewObject(append([]value.Value{"type", name}, pairs...)...)
	}
	names := typed("array", "items", typed("string"))
	output := c.Output.Rewrite(func(s *schema.Schema) *schema.Schema {
		if ref, local := strings.CutPrefix(s.Ref(), "#"); local {
			s = s.With("$ref", "#/properties/output"+ref)
		}
		if s.Has("prefixItems") {
			s = s.Without("items") // a draft-7 client would apply it to the prefix too
		}
		return s.Without("$schema")
	})
	return typed("object", "properties", value.NewObject(
		"ok", typed("boolean"),
		"code", typed("string"),
		"output", output.Doc(),
		"via", typed("string"),
		"attempts", typed("integer"),
		"verdict", typed("object", "properties", value.NewObject(
			"ok", typed("boolean"), "score", typed("number"), "failed", names, "skipped", names, "feedback", typed("string"))),
		"unchecked", names,
		"steps", typed("array", "items", typed("object")),
		"failedAt", typed("string"),
		"approvalId", typed("string"),
		"ran", typed("boolean"),
		"modelCalls", typed("integer"),
		"outage", typed("string"),
		"costUsd", typed([]value.Value{"number", "null"}),
	), "required", []value.Value{"ok", "via", "attempts", "verdict"})
}
