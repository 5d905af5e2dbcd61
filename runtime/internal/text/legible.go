package text

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/conductor/conductor/runtime/value"
)

// Legible indents JSON for a person, and spells out the characters that would not show or that act on a terminal.
func Legible(data []byte) string {
	var indented bytes.Buffer
	if json.Indent(&indented, data, "", "  ") == nil {
		data = indented.Bytes()
	}
	return value.Visible(string(data))
}

// DiffLocked returns the unified diff from a locked definition to its present form, or "" if they are the same.
func DiffLocked(name string, was, is json.RawMessage) string {
	if bytes.Equal(was, is) {
		return ""
	}
	lines := func(raw json.RawMessage) string { return strings.TrimPrefix(Legible(raw)+"\n", "\n") }
	name = strings.Trim(Legible(value.Marshal(name)), `"`)
	return udiff.Unified(name+" (locked)", name+" (now)", lines(was), lines(is))
}
