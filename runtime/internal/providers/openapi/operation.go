package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"golang.org/x/net/http/httpguts"

	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/providers/rest"
	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

// builder makes an operation of the parser's.
type builder struct {
	rest.Operation
	source    *openapi3.Operation
	options   remote.Options
	arguments []argument
}

type argument struct {
	key, description string
	schema           *openapi3.SchemaRef
	required         bool
}

// OpenAPI ignores the first three as parameters. The others would change where a request goes, or how it is framed.
var reservedHeaders = strings.Fields(`accept content-type authorization host cookie content-length transfer-encoding connection upgrade te trailer
	proxy-authorization accept-encoding x-http-method-override x-http-method x-method-override x-forwarded-host x-original-url x-rewrite-url`)

var styles = map[string][]string{
	"path": {"simple", "label", "matrix"}, "query": {"form", "spaceDelimited", "pipeDelimited", "deepObject"}, "header": {"simple"}, "cookie": {"form", "cookie"},
}

func (b *builder) build(shared openapi3.Parameters) error {
	// Some descriptions tell operations on one path apart by a fragment, or by a fixed query.
	b.Path, _, _ = strings.Cut(b.Path, "#")
	if path, query, has := strings.Cut(b.Path, "?"); has && strings.Contains(query, "{") {
		return errors.New("its path has a query with parameters; declare those under parameters")
	} else if has {
		base := *b.Base
		base.RawQuery = strings.TrimPrefix(base.RawQuery+"&"+query, "&")
		b.Base, b.Path = &base, path
	}
	if body := b.source.RequestBody; body != nil && body.Value != nil && len(body.Value.Content) > 0 && b.Method != http.MethodGet && b.Method != http.MethodHead {
		if err := b.body(body.Value); err != nil {
			return err
		}
	}
	declared := slices.Concat(b.source.Parameters, shared) // the operation's own win
	if slices.ContainsFunc(declared, func(ref *openapi3.ParameterRef) bool { return ref == nil || ref.Value == nil }) {
		return errors.New("one of its parameters is empty")
	}
	var seen []string
	for _, inPath := range []bool{true, false} { // those in the path have first pick of the names
		for _, ref := range declared {
			if id := ref.Value.In + " " + ref.Value.Name; !slices.Contains(seen, id) && (ref.Value.In == "path") == inPath {
				seen = append(seen, id)
				if err := b.parameter(ref.Value); err != nil {
					return err
				}
			}
		}
	}
	for _, m := range rest.Placeholder().FindAllStringSubmatch(b.Path, -1) {
		if !slices.Contains(seen, "path "+m[1]) { // a common slip, with one meaning
			seen = append(seen, "path "+m[1])
			_ = b.parameter(openapi3.NewPathParameter(m[1]).WithSchema(openapi3.NewStringSchema())) // a plain one cannot fail
		}
	}
	return nil
}

// Model APIs refuse other characters in the name of an argument.
var notInKey = text.Pattern(`[^A-Za-z0-9_.-]+`)

func (b *builder) parameter(p *openapi3.Parameter) error {
	method, err := p.SerializationMethod()
	switch {
	case err != nil || p.Name == "" || !slices.Contains(styles[p.In], method.Style) || p.In == "header" && !httpguts.ValidHeaderFieldName(p.Name):
		return fmt.Errorf("its parameter %q has a name, a place or a style that OpenAPI 3 does not allow", p.Name)
	case p.In == "header" && (b.options.Sets(p.Name) || slices.Contains(reservedHeaders, strings.ToLower(p.Name))),
		p.In == "cookie" && b.options.Sets("Cookie"), p.In == "query" && b.Base.Query().Has(p.Name), p.In == "path" && !strings.Contains(b.Path, "{"+p.Name+"}"):
		return nil // it is not the caller's to give
	}
	taken := func(key string) bool {
		return slices.ContainsFunc(b.arguments, func(a argument) bool { return a.key == key })
	}
	key := text.Cut(cmp.Or(strings.TrimRight(notInKey().ReplaceAllString(p.Name, "_"), "_"), "value"), 50)
	if taken(key) {
		key = unused(p.In+"_"+key, taken)
	}
	a, placed := argument{key, p.Description, p.Schema, p.Required || p.In == "path"}, rest.Parameter{Key: key, Name: p.Name, In: p.In, Style: method.Style, Explode: method.Explode}
	if p.In == "query" { // OpenAPI's default, which the parser does not follow
		placed.Explode = *cmp.Or(p.Explode, new(method.Style == "form"))
	}
	for mediaType, content := range p.Content { // it has one at most
		a.schema, placed.AsJSON = cmp.Or(content, &openapi3.MediaType{}).Schema, rest.IsJSON(mediaType)
	}
	b.arguments, b.Parameters = append(b.arguments, a), append(b.Parameters, placed)
	return nil
}

// preference puts first what a model writes best.
func preference(mediaType string) int {
	bare, _, _ := mime.ParseMediaType(mediaType)
	return slices.Index([]bool{bare == "application/json", rest.IsJSON(bare), bare == rest.Form, bare == rest.Multipart, bare == "*/*", !strings.HasPrefix(bare, "multipart/"), true}, true)
}

func isBinary(ref *openapi3.SchemaRef) bool {
	return ref != nil && ref.Value != nil && (ref.Value.Format == "binary" || ref.Value.ContentMediaType != "" && ref.Value.ContentEncoding == "" && !strings.HasPrefix(ref.Value.ContentMediaType, "text/"))
}

func (b *builder) body(source *openapi3.RequestBody) error {
	declared := slices.MinFunc(slices.Sorted(maps.Keys(source.Content)), func(x, y string) int { return preference(x) - preference(y) })
	content := cmp.Or(source.Content[declared], &openapi3.MediaType{})
	mediaType, _, err := mime.ParseMediaType(declared)
	a := argument{"body", source.Description, content.Schema, source.Required}
	b.Body = &rest.Body{MediaType: mediaType, Of: func(arguments *value.Object) value.Value { return arguments.Get("body") }}
	switch isText := strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "xml") || strings.HasSuffix(mediaType, "yaml") || strings.HasSuffix(mediaType, "ndjson"); {
	case err != nil || strings.HasPrefix(mediaType, "multipart/") && mediaType != rest.Multipart:
		return fmt.Errorf("its body is %s, which cannot be written", declared)
	case rest.IsJSON(mediaType) || mediaType == "*/*" && !isBinary(a.schema):
		if strings.Contains(mediaType, "*") {
			b.Body.MediaType = "application/json"
		}
	case mediaType == rest.Form || mediaType == rest.Multipart:
		b.Body.Fields = fields(content)
	case isText:
		b.Body.MediaType, a.schema, a.description = strings.Replace(mediaType, "*", "plain", 1), openapi3.NewStringSchema().NewRef(), strings.TrimSpace(a.description+" As "+mediaType+".")
	default:
		b.Body.Binary, a.schema, a.description = true, openapi3.NewStringSchema().WithFormat("binary").NewRef(), strings.TrimSpace(a.description+" The bytes, in base64.")
		if strings.Contains(mediaType, "*") {
			b.Body.MediaType = "application/octet-stream"
		}
	}
	b.arguments = append(b.arguments, a)
	return nil
}

func fields(content *openapi3.MediaType) map[string]rest.Field {
	all := map[string]rest.Field{}
	for name, encoding := range content.Encoding {
		var f rest.Field
		if encoding = cmp.Or(encoding, &openapi3.Encoding{}); encoding.Style != "" || encoding.Explode != nil {
			method := encoding.SerializationMethod()
			f.Style, f.Explode = method.Style, *cmp.Or(encoding.Explode, new(method.Style == "form"))
		}
		if mediaType, _, err := mime.ParseMediaType(encoding.ContentType); err == nil && !strings.Contains(mediaType, "*") {
			f.MediaType = mediaType
		}
		all[name] = f
	}
	if content.Schema == nil || content.Schema.Value == nil {
		return all
	}
	s := content.Schema.Value
	for _, part := range slices.Concat(openapi3.SchemaRefs{content.Schema}, s.AllOf, s.AnyOf, s.OneOf) {
		for name, field := range cmp.Or(cmp.Or(part, &openapi3.SchemaRef{}).Value, &openapi3.Schema{}).Properties {
			f := all[name]
			f.File = f.File || isBinary(field) || field != nil && field.Value != nil && isBinary(field.Value.Items)
			all[name] = f
		}
	}
	return all
}

func (b *builder) input() *value.Object {
	var roots []*openapi3.SchemaRef
	for _, a := range b.arguments {
		roots = append(roots, a.schema)
	}
	c, properties := newConverter(roots), &value.Object{}
	var required []value.Value
	for _, a := range b.arguments {
		s, _ := c.convert(a.schema).(*value.Object)
		if s = s.Without(); a.description != "" {
			s.Set("description", a.description)
		}
		if properties.Set(a.key, s); a.required {
			required = append(required, a.key)
		}
	}
	input := toolset.Closed(properties, required)
	if c.defs.Len() > 0 {
		input.Set("$defs", c.defs)
	}
	return input
}
