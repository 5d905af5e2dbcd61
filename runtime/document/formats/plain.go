package formats

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/document"
)

// readPlain keeps every character. A document.Builder would end the line before a form feed.
func readPlain(data []byte) (*document.Document, error) {
	decoded, _ := io.ReadAll(io.LimitReader(document.NewTextReader(bytes.NewReader(data)), document.MaxText+1))
	d := &document.Document{Text: string(decoded), Pages: []document.Page{{}}}
	switch {
	case strings.Contains(d.Text, "\x00"):
		return nil, errors.New("it holds NUL bytes, as UTF-16 without a byte-order mark does, or an unknown format; " +
			"save it as UTF-8 text or as PDF")
	case len(d.Text) > document.MaxText:
		return nil, fmt.Errorf("its text is longer than the limit of %d MiB; split it", document.MaxText>>20)
	case strings.Count(d.Text, "\f") >= document.MaxPages:
		return nil, fmt.Errorf("it has more than the limit of %d pages; split it", document.MaxPages)
	}
	for at, r := range d.Text {
		switch {
		case r == '\f':
			d.Pages = append(d.Pages, document.Page{Start: at + 1})
		case r == utf8.RuneError && !strings.HasPrefix(d.Text[at:], "\uFFFD"):
			line := 1 + strings.Count(d.Text[:at], "\n")
			return nil, fmt.Errorf("line %d is not UTF-8, though the text before it is; save it as UTF-8", line)
		}
	}
	return d, nil
}
