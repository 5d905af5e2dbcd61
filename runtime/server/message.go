package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/value"
)

// message is what the transport needs to know of a JSON-RPC message.
type message struct {
	id, cancels  string // as JSON
	method, tool string
	// before, arguments and after are the whole line.
	before, arguments, after json.RawMessage
	// plain is set for a well-formed call in a revision that begins with initialize.
	plain bool
}

// envelope returns the message with {} for its arguments.
func (m message) envelope() json.RawMessage {
	if m.arguments == nil {
		return m.before
	}
	return slices.Concat(m.before, []byte("{}"), m.after)
}

// Faults of these kinds in the arguments are for the input gate to name.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

var errMethod = errors.New("the method must be a string")

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// scanner reads a line once, however long its arguments are.
type scanner struct {
	jsontext.Decoder
	message
	line []byte
	keys []string
	odd  bool
}

func scan(line []byte) (message, error) {
	s := scanners.Get().(*scanner)
	defer func() {
		s.Reset(new(bytes.Buffer))
		s.message, s.line, s.keys, s.odd = message{}, nil, s.keys[:0], false
		scanners.Put(s)
	}()
	s.Reset(bytes.NewBuffer(line), lenient...)
	if s.before, s.line = line, line; s.PeekKind() != '{' && json.Valid(line) {
		return s.message, wire.ErrNotObject
	}
	switch err := wire.Members(&s.Decoder, s.member); {
	case s.StackDepth() > 0 && err != nil && wire.SkeletonOf(line).Deepest > value.MaxDepth:
		return s.message, value.ErrTooDeep
	case err != nil:
		return s.message, value.Explain(err)
	case int(s.InputOffset()) < len(line):
		return s.message, errors.New("not valid JSON: more text follows the message; send one message on each line")
	}
	s.plain = !s.odd && s.method == string(mcp.MethodToolsCall) && s.id != "" && slices.Contains(s.keys, "jsonrpc")
	return s.message, nil
}

// expect notes a member that a plain call has once, if it is as it should be.
func (s *scanner) expect(key string, sound bool) {
	if s.odd = s.odd || !sound || slices.Contains(s.keys, key); !s.odd {
		s.keys = append(s.keys, key)
	}
}

func (s *scanner) member(key string) error {
	if key == "params" && s.PeekKind() == '{' {
		s.expect(key, true)
		return wire.Members(&s.Decoder, s.param)
	}
	raw, err := s.ReadValue()
	switch {
	case err != nil:
	case key == "id":
		s.id = string(raw)
		_, notWhole := strconv.ParseInt(s.id, 10, 64)
		s.expect(key, notWhole == nil || raw.Kind() == '"' && raw.IsValid())
	case key == "method" && raw.Kind() != '"':
		return errMethod
	case key == "method":
		s.method = wire.Unquote(raw)
		s.expect(key, true)
	default:
		s.expect(key, key == "jsonrpc" && string(raw) == `"2.0"`)
	}
	return err
}

func (s *scanner) param(key string) error {
	raw, err := s.ReadValue()
	switch end := int(s.InputOffset()); {
	case err != nil:
	case key == "name":
		s.tool = wire.Unquote(raw)
	case key == "requestId":
		s.cancels = string(raw)
	case key == "arguments":
		s.before, s.arguments, s.after = s.line[:end-len(raw)], s.line[end-len(raw):end], s.line[end:]
	}
	s.expect(key, key == "name" || key == "arguments" || key == "_meta" && raw.Kind() == '{' && wire.ObjectOf(raw)[mcp.MetaKeyProtocolVersion] == nil)
	return err
}
