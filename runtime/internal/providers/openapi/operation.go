package openapi

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/providers/rest"
	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

// builder makes a rest.Operation, and the definition of its tool, of an operation in the description.
type builder struct {
	rest.Operation
	source    *openapi3.Operation
	access    remote.Access
	arguments []argument
}

type argument struct {
	key, description string
	schema           *openapi3.SchemaRef
	required         bool
}

// build is given the parameters that all operations on the path share.
func (b *builder) build(shared openapi3.Parameters) error {
	if err := b.cleanPath(); err != nil {
		return err
	}
	body := b.source.RequestBody
	declaresBody := body != nil && body.Value != nil && len(body.Value.Content) > 0
	if declaresBody && b.Method != http.MethodGet && b.Method != http.MethodHead {
		if err := b.addBody(body.Value); err != nil {
			return err
		}
	}
	return b.addParameters(slices.Concat(b.source.Parameters, shared))
}

// cleanPath takes out the fragment or the fixed query by which some descriptions tell operations on one path apart.
func (b *builder) cleanPath() error {
	withoutFragment, _, _ := strings.Cut(b.Path, "#")
	path, query, hasQuery := strings.Cut(withoutFragment, "?")
	if strings.Contains(query, "{") {
		return errors.New("its path has a query with parameters; declare those under parameters")
	}
	b.Path = path
	if hasQuery {
		base := *b.Base
		base.RawQuery = strings.TrimPrefix(base.RawQuery+"&"+query, "&")
		b.Base = &base
	}
	return nil
}

var notInName = text.Pattern(`[^A-Za-z0-9_-]+`)

func asName(given string) string { return strings.Trim(notInName().ReplaceAllString(given, "_"), "_") }

func (b *builder) name() string {
	return cmp.Or(asName(b.source.OperationID), asName(strings.ToLower(b.Method)+b.Path))
}

func (b *builder) description() string {
	const longest = 2000
	description := strings.TrimSpace(b.source.Description)
	if !strings.HasPrefix(description, b.source.Summary) {
		description = strings.TrimSpace(b.source.Summary + "\n\n" + description)
	}
	// With the method and the path in it, a lock file pins where the tool leads.
	description = strings.TrimSpace(text.Cut(description, longest) + "\n\n" + b.Method + " " + b.Path)
	if b.source.Deprecated {
		return "Deprecated. " + description
	}
	return description
}

func (b *builder) input() *value.Object {
	var roots []*openapi3.SchemaRef
	for _, a := range b.arguments {
		roots = append(roots, a.schema)
	}
	c := newConverter(roots)
	properties := &value.Object{}
	var required []value.Value
	for _, a := range b.arguments {
		converted, _ := c.convert(a.schema).(*value.Object)
		property := converted.Without() // a copy, which is empty for the schemas true and false
		if a.description != "" {
			property.Set("description", a.description)
		}
		properties.Set(a.key, property)
		if a.required {
			required = append(required, a.key)
		}
	}
	input := toolset.Closed(properties, required)
	if c.defs.Len() > 0 {
		input.Set("$defs", c.defs)
	}
	return input
}
