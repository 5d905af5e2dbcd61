package openapi

import (
	"fmt"
	"maps"
	"mime"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/conductor/conductor/runtime/internal/providers/rest"
	"github.com/conductor/conductor/runtime/value"
)

// addBody adds the argument body, in the media type that a model writes best.
func (b *builder) addBody(source *openapi3.RequestBody) error {
	offered := slices.Sorted(maps.Keys(source.Content))
	declared := slices.MinFunc(offered, func(x, y string) int { return rank(x) - rank(y) })
	mediaType, _, err := mime.ParseMediaType(declared)
	if err != nil || strings.HasPrefix(mediaType, "multipart/") && mediaType != rest.Multipart {
		return fmt.Errorf("its body is %s, which cannot be written", declared)
	}
	content := orEmpty(source.Content[declared])
	a := argument{key: "body", description: source.Description, schema: content.Schema, required: source.Required}
	b.Body = &rest.Body{
		MediaType: mediaType,
		Of:        func(arguments *value.Object) value.Value { return arguments.Get("body") },
	}
	switch {
	case rest.IsJSON(mediaType) || mediaType == "*/*" && !isBinary(a.schema):
		b.Body.MediaType = withoutWildcard(mediaType, "application/json")
	case mediaType == rest.Form || mediaType == rest.Multipart:
		b.Body.Fields = formFields(content)
	case isText(mediaType):
		b.Body.MediaType = strings.Replace(mediaType, "*", "plain", 1)
		a.schema = openapi3.NewStringSchema().NewRef()
		a.description = strings.TrimSpace(a.description + " As " + mediaType + ".")
	default:
		b.Body.MediaType = withoutWildcard(mediaType, "application/octet-stream")
		b.Body.Binary = true
		a.schema = openapi3.NewStringSchema().WithFormat("binary").NewRef()
		a.description = strings.TrimSpace(a.description + " The bytes, in base64.")
	}
	b.arguments = append(b.arguments, a)
	return nil
}

// rank is lowest for what a model writes best.
func rank(declared string) int {
	mediaType, _, _ := mime.ParseMediaType(declared)
	switch {
	case mediaType == "application/json":
		return 0
	case rest.IsJSON(mediaType):
		return 1
	case mediaType == rest.Form:
		return 2
	case mediaType == rest.Multipart:
		return 3
	case mediaType == "*/*":
		return 4
	case !strings.HasPrefix(mediaType, "multipart/"):
		return 5
	}
	return 6
}

func withoutWildcard(mediaType, instead string) string {
	if strings.Contains(mediaType, "*") {
		return instead
	}
	return mediaType
}

func isText(mediaType string) bool {
	endsWith := func(suffix string) bool { return strings.HasSuffix(mediaType, suffix) }
	return strings.HasPrefix(mediaType, "text/") || endsWith("xml") || endsWith("yaml") || endsWith("ndjson")
}

func isBinary(ref *openapi3.SchemaRef) bool {
	if ref == nil || ref.Value == nil {
		return false
	}
	s := ref.Value
	unencoded := s.ContentMediaType != "" && s.ContentEncoding == ""
	return s.Format == "binary" || unencoded && !strings.HasPrefix(s.ContentMediaType, "text/")
}

func formFields(content *openapi3.MediaType) map[string]rest.Field {
	fields := map[string]rest.Field{}
	for name, encoding := range content.Encoding {
		fields[name] = encodedField(orEmpty(encoding))
	}
	s := schemaOf(content.Schema)
	for _, part := range slices.Concat(openapi3.SchemaRefs{content.Schema}, s.AllOf, s.AnyOf, s.OneOf) {
		for name, property := range schemaOf(part).Properties {
			f := fields[name]
			f.File = f.File || isBinary(property) || isBinary(schemaOf(property).Items)
			fields[name] = f
		}
	}
	return fields
}

func encodedField(encoding *openapi3.Encoding) rest.Field {
	var f rest.Field
	if encoding.Style != "" || encoding.Explode != nil {
		f.Style = encoding.SerializationMethod().Style
		f.Explode = explodes(encoding.Explode, f.Style)
	}
	if mediaType, _, err := mime.ParseMediaType(encoding.ContentType); err == nil {
		f.MediaType = withoutWildcard(mediaType, "")
	}
	return f
}

// schemaOf returns an empty schema for a reference that is missing or leads nowhere.
func schemaOf(ref *openapi3.SchemaRef) *openapi3.Schema { return orEmpty(orEmpty(ref).Value) }
