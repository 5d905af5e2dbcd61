package rest

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"strings"

	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/value"
)

// The media types of forms.
const (
	Form      = "application/x-www-form-urlencoded"
	Multipart = "multipart/form-data"
)

// Body says how arguments become a request's body.
type Body struct {
	MediaType string
	// Of picks the body out of the arguments, or gives nil for none.
	Of func(arguments *value.Object) value.Value
	// Binary is set if the body is given in base64.
	Binary bool
	// Fields has those that a form declares.
	Fields map[string]Field
}

// Field is a part of a form.
type Field struct {
	Parameter
	// File is set if it is given in base64.
	File      bool
	MediaType string
}

func (b *Body) encode(arguments *value.Object) (data []byte, mediaType string, err error) {
	if b == nil {
		return nil, "", nil
	}
	given := b.Of(arguments)
	fields, _ := given.(*value.Object)
	switch {
	case given == nil:
		return nil, "", nil
	case IsJSON(b.MediaType):
		return value.Marshal(given), b.MediaType, nil
	case fields == nil && (b.MediaType == Form || b.MediaType == Multipart):
		return nil, "", toolset.Invalidf("the body is a form, so it must be an object")
	case b.MediaType == Form:
		data, err = b.form(fields)
		return data, Form, err
	case b.MediaType == Multipart:
		return b.multipart(fields)
	case b.Binary:
		data, err = decoded("the body", given)
		return data, b.MediaType, err
	}
	return []byte(scalar(given)), b.MediaType, nil
}

func decoded(what string, given value.Value) ([]byte, error) {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(scalar(given), "=\r\n"))
	if err != nil {
		return nil, toolset.Invalidf("%s must be in base64", what)
	}
	return data, nil
}

func (b *Body) form(fields *value.Object) ([]byte, error) {
	var parts []string
	for name, given := range fields.All() {
		if given == nil {
			continue
		}
		p := b.Fields[name].Parameter
		p.Name = name
		if p.Style == "" {
			_, p.AsJSON = given.(*value.Object)
			p.Explode = true
		}
		for _, pair := range p.pairs(given) {
			key, _ := url.QueryUnescape(pair.name)
			if _, declared := b.Fields[key]; key != name && (declared || fields.Has(key)) {
				return nil, toolset.Invalidf("%s cannot have the key %q, which is another field's name", name, key)
			}
			parts = append(parts, pair.String())
		}
	}
	return []byte(strings.Join(parts, "&")), nil
}

func (b *Body) multipart(fields *value.Object) (_ []byte, mediaType string, err error) {
	var out bytes.Buffer
	w := multipart.NewWriter(&out)
	for name, given := range fields.All() {
		items, isList := given.([]value.Value)
		if !isList && given != nil {
			items = []value.Value{given}
		}
		for _, item := range items {
			header, data, err := b.Fields[name].part(name, item)
			if err != nil {
				return nil, "", err
			}
			part, _ := w.CreatePart(header) // a buffer takes all
			_, _ = part.Write(data)
		}
	}
	err = w.Close()
	return out.Bytes(), w.FormDataContentType(), err
}

// part returns one part of a multipart form.
func (f Field) part(name string, item value.Value) (header textproto.MIMEHeader, data []byte, err error) {
	data = []byte(scalar(item))
	quoted := `"` + fieldName.Replace(name) + `"`
	disposition := "form-data; name=" + quoted
	mediaType := f.MediaType
	if _, isObject := item.(*value.Object); isObject {
		mediaType = cmp.Or(mediaType, "application/json")
	} else if f.File {
		data, err = decoded(name, item)
		mediaType = cmp.Or(mediaType, "application/octet-stream")
		disposition += "; filename=" + quoted
	}
	header = textproto.MIMEHeader{"Content-Disposition": {disposition}}
	if mediaType != "" {
		header.Set("Content-Type", mediaType)
	}
	return header, data, err
}

// fieldName escapes a name as browsers do.
var fieldName = strings.NewReplacer("\n", "%0A", "\r", "%0D", `"`, "%22", `\`, "%5C")
