package table

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Scratch is empty room outside memory, such as a temporary file.
type Scratch interface {
	io.Writer
	io.ReaderAt
}

// sharedStrings are the texts that cells refer to by number. They lie end to end, first in the scratch and then in
// recent.
type sharedStrings struct {
	scratch Scratch
	written int
	recent  []byte
	ends    []uint32
}

func (w *workbook) readStrings(ctx context.Context, name string) error {
	if w.parts[name] == nil {
		return nil
	}
	p, err := w.open(ctx, name)
	if err != nil {
		return err
	}
	for {
		token, err := p.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return damaged(err)
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "si" {
			text, err := p.text(true)
			if err != nil {
				return damaged(err)
			}
			if err := w.strings.add(cleanText(text)); err != nil {
				return err
			}
			p.held = 0
		}
	}
}

func (s *sharedStrings) add(text string) error {
	s.recent = append(s.recent, text...)
	s.ends = append(s.ends, uint32(s.written+len(s.recent)))
	if s.scratch == nil || len(s.recent) < 256<<10 {
		return nil
	}
	_, err := s.scratch.Write(s.recent)
	s.written += len(s.recent)
	s.recent = s.recent[:0]
	return err
}

func (s *sharedStrings) get(number string) (string, error) {
	i, err := strconv.Atoi(number)
	if err != nil || i < 0 || i >= len(s.ends) {
		return "", fmt.Errorf("it has no text with the number %.20q", number)
	}
	start, end := 0, int(s.ends[i])
	if i > 0 {
		start = int(s.ends[i-1])
	}
	if start >= s.written {
		return string(s.recent[start-s.written : end-s.written]), nil
	}
	text := make([]byte, end-start)
	_, err = s.scratch.ReadAt(text, int64(start))
	return string(text), err
}

var escapes = text.Pattern(`(?:_x[0-9A-Fa-f]{4}_)+`)

// cleanText undoes escapes such as _x000D_, and gives a cell's text the form that it would have in a CSV file.
func cleanText(s string) string {
	if strings.Contains(s, "_x") {
		s = escapes().ReplaceAllStringFunc(s, func(run string) string {
			var units []uint16
			for ; run != ""; run = run[len("_x0000_"):] {
				unit, _ := strconv.ParseUint(run[2:6], 16, 16)
				units = append(units, uint16(unit))
			}
			return string(utf16.Decode(units))
		})
	}
	if strings.ContainsAny(s, "\r\n") && strings.TrimSpace(s) != "" {
		return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
	}
	return strings.TrimSpace(s)
}
