// Package edit adds an example to a definition's file. It only inserts text, so comments and layout stay as they are.
//
// Start at AddExample. yaml.go, json.go and cue.go each find the place in one format. None of them evaluates anything,
// so the caller must compile the result to see that it means what was intended.
package edit

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/value"
)

// insertion is text that goes in at an offset.
type insertion struct {
	at   int
	text string
}

// change is one way to add the example to a file. Its insertions are in the order of their offsets.
type change struct {
	insertions []insertion
	// extends is set if the file has the command's list of examples already.
	extends bool
}

var errNotAList = errors.New("its examples are not written out as a list")

// AddExample returns the file that defines a command, with one more example. The files' Data is as it is on disk.
func AddExample(files []load.File, command string, example *value.Object) (load.File, error) {
	var edited load.File
	for _, file := range files {
		text := string(document.Decode(file.Data))
		lineEnd, parsable := lineEnds(text)
		c, err := finderOf(file.Path)(parsable, command, example)
		if err != nil {
			return load.File{}, fmt.Errorf("%s: %w", file.Path, err)
		}
		// CUE may spread a command over several files, and the one with the list comes first.
		if c.insertions != nil && (edited.Path == "" || c.extends) {
			edited = load.File{Path: file.Path, Data: document.EncodeLike(file.Data, c.apply(text, lineEnd))}
		}
	}
	if edited.Path == "" {
		return edited, errors.New("no file writes the command out under its own name")
	}
	return edited, nil
}

func finderOf(path string) func(text, command string, example *value.Object) (change, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".cue":
		return inCUE
	case ".json":
		return inJSON
	}
	return inYAML
}

// lineEnds returns a text's line end, and a text of the same length in which each line has a line feed.
func lineEnds(text string) (lineEnd, parsable string) {
	switch {
	case strings.Contains(text, "\r\n"):
		return "\r\n", text
	case strings.Contains(text, "\r") && !strings.Contains(text, "\n"):
		return "\r", strings.ReplaceAll(text, "\r", "\n")
	}
	return "\n", text
}

func (c change) apply(text, lineEnd string) []byte {
	var out []byte
	done := 0
	for _, i := range c.insertions {
		out = append(out, text[done:i.at]...)
		out = append(out, strings.ReplaceAll(i.text, "\n", lineEnd)...)
		done = i.at
	}
	return append(out, text[done:]...)
}

// brackets is a list or an object in JSON or CUE, by its offsets. lastEnd is 0 if it is empty.
type brackets struct {
	lastStart, lastEnd, closer int
	// hasComma is set if one follows the last entry, and needsComma if a line end does not do in its place.
	hasComma, needsComma bool
}

// add puts an entry last: on a line of its own if the closing bracket has one.
func (b brackets) add(text, entry string) []insertion {
	if b.lastEnd == 0 {
		return []insertion{{b.closer, entry}}
	}
	closerLine := lineStart(text, b.closer)
	if strings.TrimSpace(text[closerLine:b.closer]) != "" {
		return []insertion{{b.lastEnd, ", " + entry}}
	}
	line := indentAt(text, b.lastStart) + entry
	switch {
	case b.hasComma:
		return []insertion{{closerLine, line + ",\n"}}
	case b.needsComma:
		return []insertion{{b.lastEnd, ","}, {closerLine, line + "\n"}}
	}
	return []insertion{{closerLine, line + "\n"}}
}

func lineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

func indentAt(text string, offset int) string {
	line := text[lineStart(text, offset):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// inline writes a value as JSON with spaces, which YAML and CUE read too.
func inline(v value.Value) string {
	var parts []string
	switch v := v.(type) {
	case *value.Object:
		for key, member := range v.All() {
			parts = append(parts, inline(key)+": "+inline(member))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []value.Value:
		for _, item := range v {
			parts = append(parts, inline(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return value.Inert(string(value.Marshal(v)))
}

// fields writes an example's keys without quotes, as people do in YAML and CUE.
func fields(example *value.Object, separator string) string {
	var parts []string
	for key, member := range example.All() {
		parts = append(parts, key+": "+inline(member))
	}
	return strings.Join(parts, separator)
}
