package rest

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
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
		if p.Name = name; p.Style == "" {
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
			f, data, disposition := b.Fields[name], []byte(scalar(item)), fmt.Sprintf(`form-data; name="%s"`, fieldName.Replace(name))
			if _, isObject := item.(*value.Object); isObject {
				f.MediaType = cmp.Or(f.MediaType, "application/json")
			} else if f.File {
				if data, err = decoded(name, item); err != nil {
					return nil, "", err
				}
				f.MediaType, disposition = cmp.Or(f.MediaType, "application/octet-stream"), fmt.Sprintf(`%s; filename="%s"`, disposition, fieldName.Replace(name))
			}
			header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
			if f.MediaType != "" {
				header.Set("Content-Type", f.MediaType)
			}
			part, _ := w.CreatePart(header) // a buffer takes all
			_, _ = part.Write(data)
		}
	}
	err = w.Close()
	return out.Bytes(), w.FormDataContentType(), err
}

// As browsers write it.
var fieldName = strings.NewReplacer("\n", "%0A", "\r", "%0D", `"`, "%22", `\`, "%5C")
