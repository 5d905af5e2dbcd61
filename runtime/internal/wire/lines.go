package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/document"
)

// ReadLine holds no more than the limit in memory. Of a longer line it returns the skeleton.
func ReadLine(lines *bufio.Reader, limit int) (line []byte, tooLong *Skeleton, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		if part, err = lines.ReadSlice('\n'); tooLong != nil {
			tooLong.feed(part)
			continue
		}
		if len(part) > cap(line)-len(line) {
			line = slices.Grow(line, len(line)+len(part)) // append would copy a long line many more times
		}
		if line = append(line, part...); len(bytes.TrimRight(line, "\r\n")) > limit {
			line, tooLong = nil, SkeletonOf(line)
		}
	}
	return bytes.TrimSpace(document.TrimMark(line)), tooLong, err
}

// Skeleton keeps the top level of a message that is too large or too deep to
// parse. Clients may put the id last, and one that gets no reply to it waits for ever.
type Skeleton struct {
	top             []byte
	depth, Deepest  int
	quoted, escaped bool
}

// SkeletonOf returns the skeleton of a message.
func SkeletonOf(line []byte) *Skeleton {
	s := &Skeleton{}
	s.feed(line)
	return s
}

func (s *Skeleton) feed(part []byte) {
	const most = 4096
	for _, c := range part {
		before := s.depth
		switch {
		case s.escaped:
			s.escaped = false
		case s.quoted:
			s.quoted, s.escaped = c != '"', c == '\\'
		case c == '"':
			s.quoted = true
		case c == '{' || c == '[':
			s.depth++
			s.Deepest = max(s.Deepest, s.depth)
		case c == '}' || c == ']':
			s.depth--
		}
		if min(before, s.depth) <= 1 && len(s.top) < most {
			s.top = append(s.top, c)
		}
	}
}

// ID returns the message's id as JSON, or nil.
func (s *Skeleton) ID() json.RawMessage {
	var id json.RawMessage
	dec := jsontext.NewDecoder(bytes.NewBuffer(s.top), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	_ = Members(dec, func(key string) error { // an id before the fault still counts
		raw, err := dec.ReadValue()
		if key == "id" && (raw.Kind() == '"' || raw.Kind() == '0') {
			id = slices.Clone([]byte(raw))
		}
		return err
	})
	return id
}

// Refusal returns the reply to a client's message that is longer than a limit.
func (s *Skeleton) Refusal(limit int) Message {
	return Message{ID: s.ID(), Error: Errorf(mcp.INVALID_REQUEST, "the message is larger than the limit of %d MiB; split its input", limit>>20)}
}
