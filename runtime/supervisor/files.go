package supervisor

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/supervisor/internal/shell"
	"github.com/conductor/conductor/runtime/value"
)

func spanOf(from int, content string) span {
	if from == 0 || content == "" {
		return span{Text: content}
	}
	return span{from, from + strings.Count(strings.TrimSuffix(content, "\n"), "\n"), content}
}

func (h *hook) addFile(kind, path string, spans ...span) {
	room := longestOutput
	var kept []span
	for _, s := range spans {
		// Only its start is kept of a long one, so that its lines keep their numbers.
		if s.Text = h.secrets().Output(s.Text[:min(len(s.Text), room+longestProse)]); len(s.Text) > room {
			s.Text = strings.ToValidUTF8(s.Text[:room], "")
		}
		if kept, room = append(kept, s), room-len(s.Text); room < 8 {
			break
		}
	}
	h.add(ledger.Event{Kind: kind, Name: path}, fileData{kept})
}

// editedSpans returns the lines that an edit is known to have left.
func editedSpans(input, response *value.Object) (spans []span) {
	if input.Raw("content") != nil {
		return []span{spanOf(1, input.Text("content"))}
	}
	var hunks []struct {
		NewStart int
		Lines    []string
	}
	_ = json.Unmarshal(response.Raw("structuredPatch"), &hunks) // without them, no line is known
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

var (
	numberedMatch = text.Pattern(`^(?:(\S.*?):)??(\d+)[:-](.*)$`)
	contextLine   = text.Pattern(`^([^\s:]+?)-(\d+)-(.*)$`)
	lineNumber    = text.Pattern(`(?m)^ *\d+\t`)
)

// addMatches takes what a search of some files or folders printed. If other commands printed too, a line counts only if its file has it.
func (h *hook) addMatches(output string, searched []string, dir string, numbered, alone bool) {
	const mostFiles = 50
	found, only := map[string][]span{}, ""
	if info, err := os.Stat(searched[0]); len(searched) == 1 && (err == nil && !info.IsDir() || err != nil && filepath.Ext(searched[0]) != "") {
		only = searched[0]
	}
	pathOf := func(name string) string {
		path := shell.Resolve(dir, name)
		if slices.ContainsFunc(searched, func(folder string) bool { return isWithin(path, folder) }) && (only == "" || path == only) {
			return path
		}
		return ""
	}
	for line := range strings.Lines(h.keep(output, longestOutput)) {
		line = strings.TrimSuffix(line, "\n")
		name, rest, named := strings.Cut(line, ":")
		path, s := only, span{Text: line}
		m := numberedMatch().FindStringSubmatch(line)
		if around := contextLine().FindStringSubmatch(line); around != nil && (found[pathOf(around[1])] != nil || isFile(pathOf(around[1]))) {
			m = around
		}
		if numbered && m != nil && (m[1] == "" || pathOf(m[1]) != "") {
			number, _ := strconv.Atoi(m[2])
			if s = (span{number, number, m[3]}); m[1] != "" {
				path = pathOf(m[1])
			}
		} else if named && !numbered && pathOf(name) != "" {
			path, s.Text = pathOf(name), rest
		}
		if path != "" && (found[path] != nil || len(found) < mostFiles) {
			found[path] = append(found[path], s)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(found)) {
		if !alone {
			whole, _ := partOf(shell.View{Path: path, From: 1})
			lines := strings.Split(h.secrets().Output(whole.Text), "\n")
			found[path] = slices.DeleteFunc(found[path], func(s span) bool {
				return s.Text == "" || s.From > len(lines) || s.From > 0 && lines[s.From-1] != s.Text || s.From == 0 && !slices.Contains(lines, s.Text)
			})
		}
		if len(found[path]) > 0 {
			h.addFile(fileRead, path, found[path]...)
		}
	}
}

// addView takes a part of a file that a script showed. Its output is that part alone if nothing else printed; otherwise the file says which part it is.
func (h *hook) addView(v shell.View, output string, alone bool) {
	if v.Numbered {
		output = lineNumber().ReplaceAllString(output, "")
	}
	if s, found := partOf(v); found && strings.TrimSpace(s.Text) != "" && strings.Contains(collapsed(output), collapsed(s.Text)) {
		h.addFile(fileRead, v.Path, s)
	} else if _, err := os.Stat(filepath.Dir(v.Path)); alone && (err != nil || isFile(v.Path)) { // or the output is a complaint that a pipe let pass
		h.addFile(fileRead, v.Path, spanOf(max(v.From, 0), output))
	}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// onDisk returns a whole file, if that is the text.
func onDisk(path, content string) []span {
	if whole, found := partOf(shell.View{Path: path, From: 1}); found && whole.Text == content {
		return []span{whole}
	}
	return nil
}

func partOf(v shell.View) (span, bool) {
	const largest = 8 << 20
	if info, err := os.Stat(v.Path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return span{}, false
	}
	data, err := os.ReadFile(v.Path)
	lines := slices.Collect(strings.Lines(string(data)))
	if v.From < 0 {
		v.From = max(1, len(lines)+v.From+1)
	}
	to := min(len(lines), cmp.Or(v.To, len(lines)))
	if err != nil || v.From < 1 || v.From > to {
		return span{}, false
	}
	return spanOf(v.From, strings.Join(lines[v.From-1:to], "")), true
}
