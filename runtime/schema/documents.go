package schema

import (
	"fmt"
	"slices"

	"github.com/conductor/conductor/runtime/value"
)

// DocumentFormat marks a string that a caller may also give as a file.
const DocumentFormat = "document"

// IsDocument reports whether s has that format.
func (s *Schema) IsDocument() bool { return s.Text("format") == DocumentFormat }

// HasDocuments reports whether any part of s has it.
func (s *Schema) HasDocuments() bool {
	s.documentsOnce.Do(func() { s.hasDocuments = slices.ContainsFunc(s.parts(), (*Schema).IsDocument) })
	return s.hasDocuments
}

// WithDocuments replaces each object of an input that stands for a document by what read makes of it, in place.
func (s *Schema) WithDocuments(input value.Value, read func(file *value.Object) (string, error)) (value.Value, error) {
	return documentReader{s, read}.visit(s, "input", input)
}

type documentReader struct {
	root *Schema
	read func(file *value.Object) (string, error)
}

// forms returns s with all that it refers to, joins or offers as a choice.
func (r documentReader) forms(all []*Schema, s *Schema) []*Schema {
	if s == nil || slices.Contains(all, s) {
		return all
	}
	all = append(all, s)
	if s.Ref() != "" {
		all = r.forms(all, r.root.Resolve(s.Ref()))
	}
	for _, part := range slices.Concat(s.AllOf(), s.Alternatives()) {
		all = r.forms(all, part)
	}
	return all
}

func (r documentReader) visit(s *Schema, path string, v value.Value) (_ value.Value, err error) {
	forms := r.forms(nil, s)
	object, isObject := v.(*value.Object)
	if isObject && slices.ContainsFunc(forms, (*Schema).IsDocument) {
		text, err := r.read(object)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return text, nil
	}
	list, _ := v.([]value.Value)
	for _, form := range forms {
		for name, member := range object.All() {
			if member, err = r.visit(form.Member(name), value.Member(path, name), member); err != nil {
				return nil, err
			}
			object.Set(name, member)
		}
		for i, item := range list {
			of := form.Items()
			if i < len(form.PrefixItems()) {
				of = form.PrefixItems()[i]
			}
			if list[i], err = r.visit(of, value.Item(path, i), item); err != nil {
				return nil, err
			}
		}
	}
	return v, nil
}
