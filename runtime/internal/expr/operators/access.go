package operators

import (
	"fmt"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/value"
)

// Member returns from[key]: a member of an object, an element of a list or a code point of a string.
// A negative index counts from the end.
func Member(from, key value.Value) (value.Value, error) {
	if name, ok := key.(string); ok {
		if object, ok := from.(*value.Object); ok {
			return object.Get(name), nil
		}
	}
	index, isIndex := value.Int(key)
	length, isSequence := Length(from)
	switch {
	case !isIndex || !isSequence:
		return nil, fmt.Errorf("%s has no member %s", Describe(from), value.Brief(key))
	case index >= length || index < -length:
		return nil, fmt.Errorf("index %d is out of range, as the length is %d", index, length)
	case index < 0:
		index += length
	}
	if list, ok := from.([]value.Value); ok {
		return list[index], nil
	}
	return substring(from, index, index+1), nil
}

// Slice returns sequence[first:last] of a list or a string. A nil bound is the sequence's own.
func Slice(sequence, first, last value.Value) (value.Value, error) {
	length, ok := Length(sequence)
	if !ok {
		return nil, fmt.Errorf("%s cannot be sliced", Describe(sequence))
	}
	from, err := sliceBound(first, 0, length)
	if err != nil {
		return nil, err
	}
	to, err := sliceBound(last, length, length)
	if err != nil {
		return nil, err
	}
	from = min(from, to)
	if list, ok := sequence.([]value.Value); ok {
		return list[from:to:to], nil
	}
	return substring(sequence, from, to), nil
}

func sliceBound(given value.Value, otherwise, length int) (int, error) {
	if given == nil {
		return otherwise, nil
	}
	n, ok := value.Int(given)
	if !ok {
		return 0, fmt.Errorf("a bound is %s, want a whole number", Describe(given))
	}
	if n < 0 {
		n += length
	}
	return max(0, min(n, length)), nil
}

// Length returns the code points of a string or the elements of a list, and false for any other value.
func Length(v value.Value) (int, bool) {
	switch v := v.(type) {
	case string:
		return utf8.RuneCountInString(v), true
	case *indexedText:
		return len(v.offsets) - 1, true
	case []value.Value:
		return len(v), true
	}
	return 0, false
}

// indexedText is a long string with the byte offset of each code point, and of its end.
type indexedText struct {
	text    string
	offsets []int32
	reads   int
}

// Indexed returns a string in the form that Member and Slice read fastest. It builds an index once a long string is
// read often, so that a loop over it stays linear.
func (s *State) Indexed(text string) value.Value {
	const long, often = 256, 8
	if len(text) < long {
		return text
	}
	if s.text.text != text {
		s.text = indexedText{text: text}
	}
	s.text.reads++
	if s.text.reads < often {
		return text
	}
	if s.text.offsets == nil {
		for offset := range text + " " {
			s.text.offsets = append(s.text.offsets, int32(offset))
		}
	}
	return &s.text
}

// substring slices by code points.
func substring(v value.Value, from, to int) string {
	if t, ok := v.(*indexedText); ok {
		return t.text[t.offsets[from]:t.offsets[to]]
	}
	s := v.(string)
	s = s[byteOffset(s, from):]
	return s[:byteOffset(s, to-from)]
}

func byteOffset(s string, codePoints int) int {
	for offset := range s {
		if codePoints == 0 {
			return offset
		}
		codePoints--
	}
	return len(s)
}
