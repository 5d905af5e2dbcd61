package value

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// ErrNotObject is the error for JSON of another kind, where an object is needed.
var ErrNotObject = errors.New("it is not a JSON object")

// Shallow reads the top level of an object. Its members stay a json.RawMessage each, in the memory of data, so that
// what is only passed on is neither decoded nor changed. It returns nil for anything but an object.
func Shallow(data []byte) *Object {
	if len(data) == 0 {
		return nil
	}
	o, err := ParseShallow(data, jsontext.AllowDuplicateNames(true))
	if err != nil {
		return nil
	}
	return o
}

// ParseShallow is Shallow that says what is wrong. With an error it returns the members before the fault. A member
// that is an object, and whose key is among deeper, is read in the same pass and becomes an *Object.
// Half a surrogate pair passes, since JavaScript writes one when it cuts a string.
func ParseShallow(data []byte, repeatedKeys jsontext.Options, deeper ...string) (*Object, error) {
	dec := decoders.Get().(*jsontext.Decoder)
	defer release(dec)
	dec.Reset(bytes.NewBuffer(data), repeatedKeys, jsontext.AllowInvalidUTF8(true))
	if dec.PeekKind() != '{' {
		_, err := dec.ReadValue()
		return nil, cmp.Or(err, ErrNotObject)
	}
	o, err := readShallow(dec, data, deeper)
	if err == nil && len(bytes.TrimSpace(data[dec.InputOffset():])) > 0 {
		err = errors.New("not valid JSON: more text follows the message")
	}
	return o, err
}

// readShallow reads the object that dec has reached in data.
func readShallow(dec *jsontext.Decoder, data []byte, deeper []string) (*Object, error) {
	const usual = 4
	o := &Object{keys: make([]string, 0, usual), values: make([]Value, 0, usual)}
	if _, err := dec.ReadToken(); err != nil {
		return o, err
	}
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return o, err
		}
		key := token.String()
		if slices.Contains(deeper, key) && dec.PeekKind() == '{' {
			inner, err := readShallow(dec, data, nil)
			if err != nil {
				return o, err
			}
			o.Set(key, inner)
			continue
		}
		member, err := dec.ReadValue()
		if err != nil {
			return o, err
		}
		end := int(dec.InputOffset())
		o.Set(key, json.RawMessage(data[end-len(member):end:end]))
	}
	_, err := dec.ReadToken()
	return o, err
}

// Raw returns the value of key as JSON, or nil when it is absent.
func (o *Object) Raw(key string) json.RawMessage {
	i := o.find(key)
	if i < 0 {
		return nil
	}
	if raw, isRaw := o.values[i].(json.RawMessage); isRaw {
		return raw
	}
	return Marshal(o.values[i])
}

// RawList returns the elements of a member that is a list, each as JSON. Anything else has none.
func (o *Object) RawList(key string) []json.RawMessage {
	var list []json.RawMessage
	_ = json.Unmarshal(o.Raw(key), &list)
	return list
}

// JSON returns the object as compact JSON. Raw members stay as they were written.
func (o *Object) JSON() json.RawMessage {
	return (&writer{limit: -1}).append(make([]byte, 0, roughSize(o)), o)
}

// roughSize is seldom less than the size of v as JSON, so that writing a long one copies it only once.
func roughSize(v Value) int {
	size := 8
	switch v := v.(type) {
	case json.RawMessage:
		size += len(v)
	case string:
		size += len(v) + len(v)/4 // for escapes
	case []Value:
		for _, item := range v {
			size += roughSize(item)
		}
	case *Object:
		for key, member := range v.All() {
			size += len(key) + roughSize(member)
		}
	}
	return size
}

// Unquote returns the text of a JSON string, and "" for any other JSON.
func Unquote(raw []byte) string {
	if len(raw) == 0 || raw[0] != '"' {
		return ""
	}
	text, _ := jsontext.AppendUnquote(nil, raw) // a broken character becomes U+FFFD
	return string(text)
}

// Encode returns a Go value that cannot fail to encode as JSON. It leaves <, > and & as they are, which a model
// reads more easily.
func Encode(v any) json.RawMessage {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
