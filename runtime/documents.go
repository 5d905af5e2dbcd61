package runtime

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// InputSchema returns a command's input as callers may give it: a document field takes a file as well as a text.
func (rt *Runtime) InputSchema(c *registry.Command) *schema.Schema {
	if rt.options.ReadDocument == nil || !c.Input.HasDocuments() {
		return c.Input
	}
	file := func(key, description string) *value.Object {
		properties := value.NewObject(key, value.NewObject("type", "string", "description", description))
		return value.NewObject(
			"type", "object", "properties", properties, "required", []value.Value{key}, "additionalProperties", false)
	}
	encoded := file("base64", "A PDF, a scan, or a DOCX, XLSX, HTML, e-mail or text file, in base64.")
	encoded.Object("properties").Set("name", value.NewObject("type", "string", "description", "The file's name."))
	forms := []value.Value{encoded}
	if rt.options.ReadFile != nil {
		forms = append(forms, file("path", "Such a file, in the folder that the server was given."))
	}
	return c.Input.Rewrite(func(s *schema.Schema) *schema.Schema {
		if !s.IsDocument() {
			return s
		}
		asText := s.Without("format", "description", "default").Doc()
		either := value.NewObject("anyOf", append([]value.Value{asText}, forms...))
		for _, keyword := range []string{"description", "default"} {
			if s.Has(keyword) {
				either.Set(keyword, s.Keyword(keyword))
			}
		}
		return schema.New(either)
	})
}

// readFiles puts the text of each file in its document field. It also returns how many bytes of text that adds.
// A step's input is left as it is, so that no answer of a model or a tool can name a file.
func (c *call) readFiles(ctx context.Context, input value.Value) (_ value.Value, added int, _ error) {
	if c.parent != nil || c.rt.options.ReadDocument == nil || !c.command.Input.HasDocuments() {
		return input, 0, nil
	}
	input, err := c.command.Input.WithDocuments(input, func(file *value.Object) (string, error) {
		name, data, err := c.bytesOf(file)
		if err != nil {
			return "", err
		}
		c.readAFile = true
		d, err := c.rt.options.ReadDocument(ctx, name, data)
		if err != nil {
			return "", fmt.Errorf("cannot read the file: %w", err)
		}
		if added += len(d.Text); added > MaxInput {
			return "", fmt.Errorf("the files' text is longer than the limit of %d MiB; give fewer", MaxInput>>20)
		}
		c.documents = append(c.documents, d)
		return d.Text, nil
	})
	return input, added, err
}

var errNoFolder = errors.New("a path is taken only by `conductor mcp --root DIR`; " +
	`give the file as {"base64": "..."}, or on the command line with --set field=@FILE`)

func (c *call) bytesOf(file *value.Object) (name string, data []byte, err error) {
	path, hasPath := file.Get("path").(string)
	encoded, hasBytes := file.Get("base64").(string)
	switch {
	case hasPath && file.Len() == 1 && c.rt.options.ReadFile == nil:
		return "", nil, errNoFolder
	case hasPath && file.Len() == 1:
		data, err = c.rt.options.ReadFile(path)
		return path, data, err
	case !hasBytes || file.Without("base64", "name").Len() > 0:
		return "", nil, errors.New(`give a document as a string with its text, or as {"base64": "...", "name": "a.pdf"}`)
	}
	if data, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n")); err != nil {
		return "", nil, fmt.Errorf("%w; give the file's bytes in standard base64, with nothing before them", err)
	}
	return file.Text("name"), data, nil
}
