package document

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a file's text as UTF-8. A byte-order mark says which encoding the file has; without one it is UTF-8.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(decoder(), data) // a broken character is replaced or kept, and is no error
	return text
}

// NewReader is Decode for a stream.
func NewReader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// TrimMark drops a byte-order mark from text that is UTF-8 already, such as one line of a stream or a JSON string.
func TrimMark[T string | []byte](text T) T {
	const mark = "\uFEFF"
	if len(text) >= len(mark) && string(text[:len(mark)]) == mark {
		return text[len(mark):]
	}
	return text
}

// EncodeLike undoes Decode: it returns text in the encoding of a file, with that file's byte-order mark.
func EncodeLike(file, text []byte) []byte {
	like := encoding.Nop
	switch {
	case bytes.HasPrefix(file, []byte("\xff\xfe")):
		like = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(file, []byte("\xfe\xff")):
		like = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(file, []byte("\xef\xbb\xbf")):
		like = unicode.UTF8BOM
	}
	encoded, _ := like.NewEncoder().Bytes(text) // these encodings have every character
	return encoded
}
