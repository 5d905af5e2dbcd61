package jsonrpc

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/value"
)

// ReadLine holds no more than the limit in memory. Of a longer line it returns the outline.
func ReadLine(lines *bufio.Reader, limit int) (line []byte, tooLong *Outline, err error) {
	for {
		part, err := lines.ReadSlice('\n')
		if tooLong != nil {
			tooLong.feed(part)
		} else {
			line = appendDoubling(line, part)
		}
		if len(bytes.TrimRight(line, "\r\n")) > limit {
			line, tooLong = nil, outlineOf(line)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimSpace(document.TrimMark(line)), tooLong, err
		}
	}
}

// appendDoubling is append, which by itself would copy a long line many more times.
func appendDoubling(line, part []byte) []byte {
	if len(part) > cap(line)-len(line) {
		line = slices.Grow(line, len(line)+len(part))
	}
	return append(line, part...)
}

// Outline keeps the top level of a message that is too large or too deep to parse. Clients may put the id last, and
// one that gets no reply under it waits for ever.
type Outline struct {
	top             []byte
	depth, deepest  int
	quoted, escaped bool
}

func outlineOf(line []byte) *Outline {
	o := &Outline{}
	o.feed(line)
	return o
}

func (o *Outline) feed(part []byte) {
	const mostKept = 4096
	for _, c := range part {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case o.quoted:
			o.quoted = c != '"'
			o.escaped = c == '\\'
		case c == '"':
			o.quoted = true
		case c == '{' || c == '[':
			o.depth++
			o.deepest = max(o.deepest, o.depth)
		case c == '}' || c == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.top) < mostKept {
			o.top = append(o.top, c)
		}
	}
}

// ID returns the message's id as JSON, or nil.
func (o *Outline) ID() json.RawMessage {
	members, _ := value.ParseShallow(o.top, jsontext.AllowDuplicateNames(true)) // an id before the fault still counts
	return idOf(members)
}
