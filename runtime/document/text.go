package document

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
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

// NewTextReader is NewReader for files that people save, such as notes and CSV, which may also be in Windows-1252.
// Valid UTF-8 stays as it is. So does a broken byte in a file that began as UTF-8.
func NewTextReader(r io.Reader) io.Reader { return &textReader{raw: bufio.NewReader(NewReader(r))} }

// textReader passes ASCII on, since the library looks at 1,024 bytes only, and those must be the ones that tell.
type textReader struct {
	raw     *bufio.Reader
	decoded io.Reader
}

func (t *textReader) Read(p []byte) (int, error) {
	if t.decoded != nil {
		return t.decoded.Read(p)
	}
	if _, err := t.raw.Peek(1); err != nil {
		return 0, err
	}
	ahead, _ := t.raw.Peek(min(len(p), t.raw.Buffered()))
	switch ascii := bytes.IndexFunc(ahead, func(r rune) bool { return r >= utf8.RuneSelf }); {
	case ascii < 0:
		return t.raw.Read(p)
	case ascii > 0:
		return t.raw.Read(p[:ascii])
	}
	// The library would obey a <meta> tag, and it overlooks the last character.
	sample, _ := t.raw.Peek(1024)
	found, _, _ := charset.DetermineEncoding(append(bytes.ReplaceAll(sample, []byte("<"), []byte(" ")), ' '), "")
	t.decoded = found.NewDecoder().Reader(t.raw)
	return t.decoded.Read(p)
}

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
