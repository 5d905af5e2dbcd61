package supervision

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/supervision/shell"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

// spanOf returns some content as the lines from a number on, which is 0 if it is not known.
func spanOf(from int, content string) span {
	if from == 0 || content == "" {
		return span{Text: content}
	}
	breaks := strings.Count(strings.TrimSuffix(content, "\n"), "\n")
	return span{From: from, To: from + breaks, Text: content}
}

// recordFile stores that a file was read or changed, with the lines of it that are known.
func (h *hook) recordFile(kind, path string, spans ...span) {
	const leastRoom = 8
	room := maxOutput
	var kept []span
	for _, s := range spans {
		// Only the start of a long span is kept, so that its lines keep their numbers.
		s.Text = h.secrets().Output(s.Text[:min(len(s.Text), room+maxProse)])
		if len(s.Text) > room {
			s.Text = strings.ToValidUTF8(s.Text[:room], "")
		}
		kept = append(kept, s)
		room -= len(s.Text)
		if room < leastRoom {
			break
		}
	}
	h.add(ledger.Event{Kind: kind, Name: path}, fileData{kept})
}

// editedSpans returns the lines that an edit is known to have left.
func editedSpans(input, response *value.Object) []span {
	if input.Has("content") {
		return []span{spanOf(1, input.Text("content"))}
	}
	var hunks []struct {
		NewStart int
		Lines    []string
	}
	_ = json.Unmarshal(response.Raw("structuredPatch"), &hunks) // without them, no line is known
	var spans []span
	for _, hunk := range hunks {
		var left strings.Builder
		for _, line := range hunk.Lines {
			if strings.HasPrefix(line, "+") || strings.HasPrefix(line, " ") {
				left.WriteString(line[1:] + "\n")
			}
		}
		spans = append(spans, spanOf(hunk.NewStart, left.String()))
	}
	return spans
}

var lineNumber = text.Pattern(`(?m)^ *\d+\t`)

// recordView stores a part of a file that a script showed. The file says which of the output is that part.
// Where it cannot, the output is taken whole, if this command alone printed.
func (h *hook) recordView(v shell.View, output string, alone bool) {
	if v.Numbered {
		output = lineNumber().ReplaceAllString(output, "")
	}
	part, found := readView(v)
	if found && strings.TrimSpace(part.Text) != "" && strings.Contains(collapsed(output), collapsed(part.Text)) {
		h.recordFile(kindRead, v.Path, part)
		return
	}
	// If the folder is there and the file is not, the output is a complaint that a pipe let pass.
	_, err := os.Stat(filepath.Dir(v.Path))
	missing := err == nil && !isFile(v.Path)
	if alone && !missing {
		h.recordFile(kindRead, v.Path, spanOf(max(v.From, 0), output))
	}
}

// readWhole returns a file as it is now.
func readWhole(path string) (span, bool) { return readView(shell.View{Path: path, From: 1}) }

// readView returns a part of a file as it is now.
func readView(v shell.View) (span, bool) {
	const largest = 8 << 20
	if info, err := os.Stat(v.Path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return span{}, false
	}
	data, err := os.ReadFile(v.Path)
	if err != nil {
		return span{}, false
	}
	lines := slices.Collect(strings.Lines(string(data)))
	from, to := v.From, v.To
	if from < 0 {
		from = max(1, len(lines)+from+1)
	}
	if to == 0 || to > len(lines) {
		to = len(lines)
	}
	if from < 1 || from > to {
		return span{}, false
	}
	return spanOf(from, strings.Join(lines[from-1:to], "")), true
}
