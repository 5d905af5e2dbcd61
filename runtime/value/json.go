package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is the deepest nesting of lists and objects that Parse takes.
const MaxDepth = 200

// ErrTooDeep is the error for nesting past MaxDepth.
var ErrTooDeep = fmt.Errorf("JSON is nested more than %d levels deep; flatten it", MaxDepth)

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// release keeps a decoder for later, without the text that it read.
func release(dec *jsontext.Decoder) {
	dec.Reset(noText)
	decoders.Put(dec)
}

var noText = new(bytes.Buffer)

// Parse reads one JSON value. A repeated key or a broken character is an
// error, since readers disagree on what either means.
func Parse(data []byte) (Value, error) {
	dec := decoders.Get().(*jsontext.Decoder)
	dec.Reset(bytes.NewBuffer(data))
	defer release(dec)
	v, err := read(dec)
	if err != nil {
		return nil, Explain(err)
	}
	if end := dec.InputOffset(); len(bytes.TrimLeft(data[end:], " \t\r\n")) > 0 {
		return nil, fmt.Errorf("not valid JSON: more text follows the value, after byte %d", end)
	}
	return v, nil
}

// Explain words a JSON syntax error for the person who wrote the JSON.
func Explain(err error) error {
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("not valid JSON: it is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("not valid JSON: it ends too early")
	case !errors.As(err, &syntax):
		return err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("the key %s is repeated; keep one", Brief(syntax.JSONPointer.LastToken()))
	}
	return fmt.Errorf("not valid JSON: %w, at byte %d", syntax.Err, syntax.ByteOffset+1)
}

func read(dec *jsontext.Decoder) (Value, error) {
	tok, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	if dec.StackDepth() > MaxDepth {
		return nil, ErrTooDeep
	}
	switch tok.Kind() {
	case '"':
		return tok.String(), nil
	case '0':
		return ParseNumber(tok.String())
	case 't', 'f':
		return tok.Bool(), nil
	case '[':
		return readList(dec)
	case '{':
		return readObject(dec)
	}
	return nil, nil
}

func readList(dec *jsontext.Decoder) (Value, error) {
	list := []Value{}
	for dec.PeekKind() != ']' {
		item, err := read(dec)
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	_, err := dec.ReadToken()
	return list, err
}

func readObject(dec *jsontext.Decoder) (Value, error) {
	object := &Object{}
	for dec.PeekKind() != '}' {
		tok, err := dec.ReadToken()
		if err != nil {
			return nil, err
		}
		key := tok.String()
		member, err := read(dec)
		if err != nil {
			return nil, err
		}
		object.Set(key, member)
	}
	_, err := dec.ReadToken()
	return object, err
}

// Marshal returns v as compact JSON.
func Marshal(v Value) []byte {
	return (&writer{limit: -1}).append(nil, v)
}

// MarshalWithin is Marshal for a value that may be huge once shared parts are
// written out. It gives up, with false, soon after limit bytes.
func MarshalWithin(v Value, limit int) ([]byte, bool) {
	out := (&writer{limit: limit}).append(nil, v)
	return out, len(out) <= limit
}

// Brief returns v as JSON, shortened to fit in a message.
func Brief(v Value) string {
	const limit = 120
	out, whole := MarshalWithin(v, limit)
	if whole {
		return string(out)
	}
	return strings.ToValidUTF8(string(out[:limit]), "") + "…"
}

type writer struct{ limit int }

func (w *writer) append(out []byte, v Value) []byte {
	switch v := v.(type) {
	case bool:
		return strconv.AppendBool(out, v)
	case int:
		return strconv.AppendInt(out, int64(v), 10)
	case json.Number:
		return append(out, v...)
	case json.RawMessage:
		return append(out, v...)
	case []json.RawMessage:
		out = append(out, '[')
		for i, raw := range v {
			if i > 0 {
				out = append(out, ',')
			}
			out = append(out, raw...)
		}
		return append(out, ']')
	case string:
		return w.appendString(out, v)
	case []Value:
		out = append(out, '[')
		for i := 0; i < len(v) && !w.full(out); i++ {
			if i > 0 {
				out = append(out, ',')
			}
			out = w.append(out, v[i])
		}
		return append(out, ']')
	case *Object:
		out = append(out, '{')
		for i := 0; i < v.Len() && !w.full(out); i++ {
			if i > 0 {
				out = append(out, ',')
			}
			out = append(w.appendString(out, v.keys[i]), ':')
			out = w.append(out, v.values[i])
		}
		return append(out, '}')
	case nil:
		return append(out, "null"...)
	}
	return append(out, Encode(v)...) // a Go value of another type, such as a schema
}

func (w *writer) appendString(out []byte, text string) []byte {
	if w.limit >= 0 && len(text) > w.limit+utf8.UTFMax {
		text = text[:w.limit+utf8.UTFMax]
	}
	out, _ = jsontext.AppendQuote(out, text) // a broken character becomes U+FFFD
	return out
}

func (w *writer) full(out []byte) bool { return w.limit >= 0 && len(out) > w.limit }

// MarshalJSON writes the members in order.
func (o *Object) MarshalJSON() ([]byte, error) { return Marshal(o), nil }

// UnmarshalJSON reads an object as Parse does.
func (o *Object) UnmarshalJSON(data []byte) error {
	v, err := Parse(data)
	if err != nil {
		return err
	}
	parsed, ok := v.(*Object)
	if !ok {
		return fmt.Errorf("got %s, want object", TypeName(v))
	}
	*o = *parsed
	return nil
}
