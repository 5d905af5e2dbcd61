package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"golang.org/x/net/http/httpguts"

	"github.com/conductor/conductor/runtime/internal/providers/rest"
	"github.com/conductor/conductor/runtime/internal/text"
)

// OpenAPI ignores the first three as parameters. The others would change where a request goes, or how it is framed.
var reservedHeaders = []string{
	"accept", "content-type", "authorization",
	"host", "cookie", "content-length", "transfer-encoding", "connection", "upgrade", "te", "trailer",
	"proxy-authorization", "accept-encoding", "x-http-method-override", "x-http-method", "x-method-override",
	"x-forwarded-host", "x-original-url", "x-rewrite-url",
}

var styles = map[string][]string{
	"path":   {"simple", "label", "matrix"},
	"query":  {"form", "spaceDelimited", "pipeDelimited", "deepObject"},
	"header": {"simple"},
	"cookie": {"form", "cookie"},
}

// addParameters takes the first of several that have one name and place.
func (b *builder) addParameters(declared openapi3.Parameters) error {
	var inPath, elsewhere, undeclared []*openapi3.Parameter
	for _, ref := range declared {
		switch {
		case ref == nil || ref.Value == nil:
			return errors.New("one of its parameters is empty")
		case ref.Value.In == "path":
			inPath = append(inPath, ref.Value)
		default:
			elsewhere = append(elsewhere, ref.Value)
		}
	}
	// To leave one in the path undeclared is a common slip, with one meaning.
	for _, name := range rest.Placeholders(b.Path) {
		undeclared = append(undeclared, openapi3.NewPathParameter(name).WithSchema(openapi3.NewStringSchema()))
	}
	seen := map[string]bool{}
	for _, p := range slices.Concat(inPath, elsewhere, undeclared) { // those in the path have first pick of the names
		id := p.In + " " + p.Name
		if seen[id] {
			continue
		}
		seen[id] = true
		if err := b.addParameter(p); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) addParameter(p *openapi3.Parameter) error {
	method, err := p.SerializationMethod()
	badName := p.Name == "" || p.In == "header" && !httpguts.ValidHeaderFieldName(p.Name)
	if err != nil || badName || !slices.Contains(styles[p.In], method.Style) {
		return fmt.Errorf("its parameter %q has a name, a place or a style that OpenAPI 3 does not allow", p.Name)
	}
	if !b.isCallers(p) {
		return nil
	}
	a := argument{key: b.keyFor(p), description: p.Description, schema: p.Schema, required: p.Required || p.In == "path"}
	placed := rest.Parameter{Key: a.key, Name: p.Name, In: p.In, Style: method.Style, Explode: method.Explode}
	if p.In == "query" {
		placed.Explode = explodes(p.Explode, method.Style)
	}
	for mediaType, content := range p.Content { // it has one at most
		a.schema = orEmpty(content).Schema
		placed.AsJSON = rest.IsJSON(mediaType)
	}
	b.arguments = append(b.arguments, a)
	b.Parameters = append(b.Parameters, placed)
	return nil
}

// isCallers reports whether a parameter is the caller's to give, and not the config's or the transport's.
func (b *builder) isCallers(p *openapi3.Parameter) bool {
	switch p.In {
	case "header":
		return !b.access.Sets(p.Name) && !slices.Contains(reservedHeaders, strings.ToLower(p.Name))
	case "cookie":
		return !b.access.Sets("Cookie")
	case "query":
		return !b.Base.Query().Has(p.Name)
	}
	return strings.Contains(b.Path, "{"+p.Name+"}")
}

// Model APIs refuse other characters in the name of an argument.
var notInKey = text.Pattern(`[^A-Za-z0-9_.-]+`)

// keyFor returns a name for a parameter's argument that no other has.
func (b *builder) keyFor(p *openapi3.Parameter) string {
	const longest = 50
	taken := func(key string) bool {
		return slices.ContainsFunc(b.arguments, func(a argument) bool { return a.key == key })
	}
	allowed := strings.TrimRight(notInKey().ReplaceAllString(p.Name, "_"), "_")
	key := text.Cut(cmp.Or(allowed, "value"), longest)
	if taken(key) {
		return unused(p.In+"_"+key, taken)
	}
	return key
}

// explodes applies OpenAPI's default, which the parser does not follow.
func explodes(declared *bool, style string) bool {
	if declared != nil {
		return *declared
	}
	return style == "form"
}

// orEmpty reads a null in the description as an empty object.
func orEmpty[T any](given *T) *T {
	if given == nil {
		return new(T)
	}
	return given
}
