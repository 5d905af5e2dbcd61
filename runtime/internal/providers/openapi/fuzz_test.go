package openapi

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/internal/providers/kind"
)

func FuzzADescriptionGivesToolsOrAnError(f *testing.F) {
	f.Add(`{"openapi":"3.1.0","paths":{"/a/{id}":{"parameters":[{"$ref":"#/components/parameters/p"}],"post":{
"parameters":[{"name":"q","in":"query","style":"deepObject","schema":{"type":"object"}}],
"requestBody":{"content":{"multipart/form-data":{
	"encoding":{"f":{"style":"form"}},"schema":{"$ref":"#/components/schemas/s"}}}}}}},
"components":{"parameters":{"p":{"name":"id","in":"path"}},"schemas":{"s":{"nullable":true,"allOf":[{"required":["f"]}],
	"properties":{"f":{"format":"binary"},"s":{"$ref":"#/components/schemas/s"}}}}}}`)
	f.Add(`openapi: 3.0
servers: [{url: '/{v}', variables: {v: {default: a}}}]
paths:
  /a?b=1:
    get: &g {operationId: a, parameters: [{name: h, in: header, schema: {exclusiveMinimum: true, minimum: 1}}]}
    put: {<<: *g}
`)
	spec := filepath.Join(f.TempDir(), "api")
	f.Fuzz(func(t *testing.T, description string) {
		// A reference to another file could name any on this machine.
		if strings.Count(description, "$ref") != strings.Count(description, `$ref":"#`) {
			return
		}
		if err := os.WriteFile(spec, []byte(description), 0o600); err != nil {
			t.Fatal(err)
		}
		c := &config{Spec: spec, BaseURL: "http://127.0.0.1:1"}
		set, err := c.load(t.Context(), kind.Env{Log: slog.New(slog.DiscardHandler)})
		names := map[string]bool{"": true}
		for _, tool := range set.Tools {
			if names[tool.Name] || tool.Input.Text("type") != "object" {
				t.Errorf("the tool %q is malformed", tool.Name)
			}
			names[tool.Name] = true
		}
		if err == nil && len(set.Tools) == 0 {
			t.Error("it gave neither")
		}
	})
}
