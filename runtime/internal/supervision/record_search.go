package supervision

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/internal/supervision/shell"
	"github.com/conductor/conductor/runtime/internal/text"
)

// search is a run of grep or the like.
type search struct {
	// paths are the files or folders that it searched, from the working folder dir.
	paths []string
	dir   string
	// numbered is set if it printed line numbers, and alone if no other command printed too.
	numbered, alone bool
}

var (
	// FILE:12:text, where the file may be left out.
	matchLine = text.Pattern(`^(?:(\S.*?):)??(\d+)[:-](.*)$`)
	// FILE-12-text, as is printed around a match.
	contextLine = text.Pattern(`^([^\s:]+?)-(\d+)-(.*)$`)
)

// recordSearch stores the lines that a search printed as read, file by file.
func (h *hook) recordSearch(output string, s search) {
	found := s.parse(h.excerpt(output, maxOutput))
	for _, path := range slices.Sorted(maps.Keys(found)) {
		lines := found[path]
		if !s.alone {
			lines = h.linesInFile(path, lines)
		}
		if len(lines) > 0 {
			h.recordFile(kindRead, path, lines...)
		}
	}
}

// linesInFile keeps the lines that a file really has. The others are another command's output.
func (h *hook) linesInFile(path string, printed []span) []span {
	whole, _ := readWhole(path)
	lines := strings.Split(h.secrets().Output(whole.Text), "\n")
	return slices.DeleteFunc(printed, func(s span) bool {
		switch {
		case s.Text == "" || s.From > len(lines):
			return true
		case s.From > 0:
			return lines[s.From-1] != s.Text
		}
		return !slices.Contains(lines, s.Text)
	})
}

// parse returns the lines of a search's output by their files.
func (s search) parse(output string) map[string][]span {
	const mostFiles = 50
	found := map[string][]span{}
	only := s.onlyFile()
	for line := range strings.Lines(output) {
		line = strings.TrimSuffix(line, "\n")
		var path string
		var part span
		if s.numbered {
			path, part = s.parseNumbered(line, only, found)
		} else {
			path, part = s.parsePlain(line, only)
		}
		if path != "" && (found[path] != nil || len(found) < mostFiles) {
			found[path] = append(found[path], part)
		}
	}
	return found
}

func (s search) parsePlain(line, only string) (string, span) {
	if name, rest, named := strings.Cut(line, ":"); named {
		if path := s.searchedPath(name, only); path != "" {
			return path, span{Text: rest}
		}
	}
	return only, span{Text: line}
}

func (s search) parseNumbered(line, only string, found map[string][]span) (string, span) {
	match := matchLine().FindStringSubmatch(line)
	if around := contextLine().FindStringSubmatch(line); around != nil {
		if path := s.searchedPath(around[1], only); found[path] != nil || isFile(path) {
			match = around
		}
	}
	if match == nil {
		return only, span{Text: line}
	}
	name, content := match[1], match[3]
	number, _ := strconv.Atoi(match[2])
	if name == "" {
		return only, span{number, number, content}
	}
	if path := s.searchedPath(name, only); path != "" {
		return path, span{number, number, content}
	}
	return only, span{Text: line}
}

// onlyFile returns the one file that was searched, whose lines need not name it, or "".
func (s search) onlyFile() string {
	if len(s.paths) != 1 {
		return ""
	}
	path := s.paths[0]
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() || err != nil && filepath.Ext(path) != "" {
		return path
	}
	return ""
}

// searchedPath returns the path of a name in the output, or "" if that file was not searched.
func (s search) searchedPath(name, only string) string {
	path := shell.Resolve(s.dir, name)
	if only != "" && path != only {
		return ""
	}
	for _, searched := range s.paths {
		if isWithin(path, searched) {
			return path
		}
	}
	return ""
}
