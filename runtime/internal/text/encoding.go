package text

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/conductor/conductor/runtime/value"
)

// FromBase64 decodes either alphabet, whatever the padding and white space.
func FromBase64(s string) (string, error) {
	if data, err := base64.StdEncoding.DecodeString(s); err == nil && utf8.Valid(data) {
		return string(data), nil // the usual form needs no cleaning
	}
	clean := strings.TrimRight(strings.Map(func(r rune) rune {
		switch {
		case r == '-':
			return '+'
		case r == '_':
			return '/'
		case unicode.IsSpace(r), r == '\uFEFF':
			return -1
		}
		return r
	}, s), "=")
	data, err := base64.RawStdEncoding.DecodeString(clean)
	if err != nil {
		isForeign := func(r rune) bool { return !IsASCIILetter(r) && !IsDigit(r) && r != '+' && r != '/' }
		if at := strings.IndexFunc(clean, isForeign); at >= 0 {
			return "", fmt.Errorf("not base64: %q cannot stand where it does", RuneAt(clean, at))
		}
		return "", errors.New("not base64: it is cut short, or has one character too many")
	}
	if !utf8.Valid(data) {
		return "", errors.New("the decoded bytes are not UTF-8 text; they may be a binary file")
	}
	return string(data), nil
}

// Spelling is kept as it is, so these two have no bearing on the result.
var asWritten = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// MinifyJSON removes the white space between the tokens of s.
func MinifyJSON(s string) (string, error) {
	if strings.TrimSpace(s) == "" {
		return "", value.Explain(io.EOF)
	}
	v := jsontext.Value(s)
	if err := v.Compact(); err != nil {
		return "", value.Explain(err)
	}
	return string(v), nil
}

// SameJSON reports whether a and b are one JSON value each, token for token the same.
func SameJSON(a, b string) bool {
	left := jsontext.NewDecoder(strings.NewReader(a), asWritten...)
	right := jsontext.NewDecoder(strings.NewReader(b), asWritten...)
	for {
		x, errX := nextToken(left, a)
		y, errY := nextToken(right, b)
		if errX != nil || errY != nil || x != y {
			return false
		}
		if left.StackDepth() == 0 {
			return strings.Trim(a[left.InputOffset():]+b[right.InputOffset():], " \t\r\n") == ""
		}
	}
}

func nextToken(dec *jsontext.Decoder, s string) (string, error) {
	from := dec.InputOffset()
	if _, err := dec.ReadToken(); err != nil {
		return "", err
	}
	return strings.TrimLeft(s[from:dec.InputOffset()], " \t\r\n,:"), nil
}
