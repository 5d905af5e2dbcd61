package source

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/value"
)

// jsonFormat splits a text into rows whose Input is as it was written.
type jsonFormat struct {
	read func(name string, text io.Reader, yield func(Row, error) bool)
	// fragile is set if a fault in one row hides the rest.
	fragile bool
}

// jsonReader returns nil for a text that is not JSON.
func jsonReader(name string, head []byte) *jsonFormat {
	head = bytes.TrimSpace(head)
	inner, isList := bytes.CutPrefix(head, []byte("["))
	inner = bytes.TrimSpace(inner)
	firstLine, _, _ := bytes.Cut(head, []byte("\n"))
	isList = isList && (len(inner) == 0 || inner[0] == '{' || inner[0] == ']' || hasExtension(name, ".json"))
	isIndented := string(bytes.TrimSpace(firstLine)) == "{"
	switch {
	case isList || isIndented:
		return &jsonFormat{readValues, true}
	case len(head) == 0 || head[0] == '{' || hasExtension(name, ".json .jsonl .ndjson"):
		return &jsonFormat{readLines, false}
	}
	return nil
}

// hasObjectLines recognizes JSON Lines whose first line is bad: at least half of the first lines start an object.
func hasObjectLines(file *io.SectionReader) bool {
	head, _ := io.ReadAll(io.LimitReader(document.NewReader(fromStart(file)), 64<<10))
	lines, objects := 0, 0
	for line := range bytes.Lines(head) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			lines++
		}
		if inner, opens := bytes.CutPrefix(line, []byte("{")); opens && bytes.IndexAny(bytes.TrimSpace(inner), `"}`) == 0 {
			objects++
		}
	}
	return objects > 0 && 2*objects >= lines
}

func (s *Source) openJSON(
	ctx context.Context, format *jsonFormat, stream io.Reader, whole *io.SectionReader, f *fields,
) error {
	s.Noun = "line"
	if format.fragile {
		s.Noun = "object"
	}
	keys := &keyBinder{fields: f, known: map[string][]*field{}}
	if whole != nil {
		s.Size = whole.Size()
		if err := s.surveyJSON(ctx, format, whole, keys); err != nil {
			return err
		}
	}
	s.Rows = func(yield func(Row, error) bool) {
		format.read(s.Name, document.NewReader(stream), func(row Row, err error) bool {
			_ = keys.bind(&row) // the runtime names a field that is missing
			return yield(row, err)
		})
	}
	return nil
}

// surveyJSON finds a fault that every row has, or one that would end the batch half-way.
func (s *Source) surveyJSON(ctx context.Context, format *jsonFormat, whole *io.SectionReader, keys *keyBinder) error {
	var common, fatal error
	rows, shared := 0, true
	format.read(s.Name, document.NewReader(fromStart(whole)), func(row Row, err error) bool {
		if fatal = errors.Join(err, ctx.Err()); shared {
			common = keys.bind(&row)
			shared = common != nil
		}
		rows++
		return fatal == nil && (shared || format.fragile)
	})
	if fatal == nil && shared && (rows > 1 || errors.Is(common, errWrapped)) {
		return exit.Usagef("%s: %w", s.Name, common)
	}
	return fatal
}

func readLines(name string, text io.Reader, yield func(Row, error) bool) {
	lines := bufio.NewReaderSize(text, 64<<10)
	unsent := 0 // the bytes since the last row
	for number := 1; ; number++ {
		line, size, err := readLine(lines)
		unsent += size
		atEnd := errors.Is(err, io.EOF)
		if err != nil && !atEnd {
			yield(Row{}, input.Unreadable(name, err))
			return
		}
		if number == 1 { // in a wrong encoding every line would fail, and none would say why
			if err := input.CheckText(name, line); err != nil {
				yield(Row{}, err)
				return
			}
		}
		if len(bytes.TrimSpace(line)) > 0 {
			if !yield(Row{Line: number, Size: unsent, Input: line}, nil) {
				return
			}
			unsent = 0
		}
		if atEnd {
			return
		}
	}
}

// readLine keeps just enough of a line that is too long for the runtime to refuse it.
func readLine(lines *bufio.Reader) (line []byte, size int, _ error) {
	for {
		part, err := lines.ReadSlice('\n')
		size += len(part)
		if len(line) <= runtime.MaxInput {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			// Files that were joined have a byte-order mark in the middle.
			return document.TrimMark(bytes.TrimRight(line, "\r\n")), size, err
		}
	}
}

// readValues reads the elements of a list, or objects that each take several lines.
func readValues(name string, text io.Reader, yield func(Row, error) bool) {
	const room = 4 * runtime.MaxInput
	limited := &io.LimitedReader{R: text}
	// What these options let through fails its own row later.
	d := jsontext.NewDecoder(limited, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for number := 1; ; {
		limited.N = room
		before := d.InputOffset()
		var raw jsontext.Value
		var err error
		if kind := d.PeekKind(); kind == '[' && d.StackDepth() == 0 || kind == ']' {
			_, err = d.ReadToken()
		} else {
			raw, err = d.ReadValue()
		}
		switch {
		case err != nil && limited.N == 0:
			yield(Row{}, exit.Usagef("%s: object %d is larger than the limit of %d MiB; take it out",
				name, number, runtime.MaxInput>>20))
			return
		case errors.Is(err, io.EOF):
			return
		case err != nil:
			yield(Row{}, exit.Usagef("%s: at object %d: %w", name, number, value.Explain(err)))
			return
		case raw == nil:
			continue
		}
		if !yield(Row{Line: number, Size: int(d.InputOffset() - before), Input: raw.Clone()}, nil) {
			return
		}
		number++
	}
}

// keyBinder sorts the keys of objects into fields and columns that pass through.
type keyBinder struct {
	*fields
	// known has what filledBy said of the first keys.
	known map[string][]*field
}

func (b *keyBinder) fieldsOf(key string) []*field {
	filled, found := b.known[key]
	if !found {
		filled = b.filledBy(key)
		if b.input == nil { // an answer's fields are inside its input and its output, and a key beside those is a label
			filled = slices.DeleteFunc(filled, func(f *field) bool { return len(f.path) > 1 && !f.mapped })
		}
		if len(b.known) < 1000 {
			b.known[key] = filled
		}
	}
	return filled
}

// bind changes a row in place. It returns the row's fault, or else names a field that it lacks.
func (b *keyBinder) bind(row *Row) error {
	if len(row.Input) > runtime.MaxInput {
		return nil
	}
	parsed, _ := value.Parse(row.Input)
	object, isObject := parsed.(*value.Object)
	if !isObject {
		row.Given = value.NewObject("input", strings.ToValidUTF8(string(row.Input), "\uFFFD"))
		return nil
	}
	row.Given = object
	takesAnyKey := b.input != nil && (!b.input.Closed() || b.input.Has("patternProperties"))
	in, others := &value.Object{}, &value.Object{}
	var filled []*field
	for key, v := range object.All() {
		targets := b.fieldsOf(key)
		// A key that has the field's very name wins over one that only looks like it.
		if len(targets) == 1 && !targets[0].mapped && targets[0].name() != key && object.Has(targets[0].path[0]) {
			targets = nil
		}
		for _, target := range targets {
			if slices.Contains(filled, target) {
				row.Fault = fmt.Errorf("two keys fit the field %s; remove or rename %q", target.name(), key)
			}
			put(in, target.path, v)
			filled = append(filled, target)
		}
		switch own := b.input.Declares(key); {
		case len(targets) > 0:
		case own && !b.named(key).mapped: // --set goes over it
			in.Set(key, v)
		case !own && takesAnyKey:
			in.Set(key, v)
			others.Set(key, v)
		default:
			others.Set(key, v)
		}
	}
	if others.Len() > 0 {
		row.Columns = others
	}
	if b.input == nil {
		row.Input = value.Marshal(in)
		return row.Fault
	}
	row.Input = value.Marshal(b.input.WithoutNils(in))
	unfilled := b.unfilled(filled)
	if row.Fault == nil {
		row.Fault = misspelt("key", others.Keys(), unfilled)
	}
	if row.Fault != nil {
		return row.Fault
	}
	lack := missing("key", object.Keys(), unfilled)
	if key := keyOfRows(others); lack != nil && filled == nil && key != "" {
		row.Fault = fmt.Errorf("the rows seem to be under the key %q; %w, as jq '.[%[1]q]' does", key, errWrapped)
		return row.Fault
	}
	return lack
}

var errWrapped = errors.New("give that list alone")

// keyOfRows returns the key of a list of objects, as the reply of an API has, or "".
func keyOfRows(object *value.Object) string {
	for _, key := range object.Keys() {
		if list := object.List(key); len(list) > 0 && value.TypeName(list[0]) == "object" {
			return key
		}
	}
	return ""
}
