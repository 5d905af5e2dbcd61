// Package load reads CUE, YAML and JSON files into one kind of tree, in which
// every node knows its place. Start at Read and Parse, in this file, and at Node.
// Each format has its own files, and data.go makes a JSON value of a node.
package load

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/runtime/document"
)

// maxFileSize is the largest definition file.
const maxFileSize = 4 << 20

// File is a definition file as it is on disk.
type File struct {
	Path string
	Data []byte
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// isDefinition reports whether a file of this name would be read.
func isDefinition(name string) bool {
	ext := extension(name)
	return !Hidden(name) && (ext == ".cue" || ext == ".yaml" || ext == ".yml" || ext == ".json")
}

// Hidden reports whether a file or folder of this name is passed over.
func Hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") || name == "cue.mod" || name == "node_modules"
}

type finder struct {
	files []File
	seen  map[string]bool
	found int
	diags *diag.List
}

// Read returns the definition files at and below the paths, each once.
func Read(paths []string, diags *diag.List) []File {
	f := &finder{seen: map[string]bool{}, diags: diags}
	for _, path := range paths {
		found := f.found
		mark := diags.Mark()
		f.visit(filepath.Clean(path), true)
		if f.found == found && !diags.ErrorsSince(mark) {
			diags.Errorf(diag.Whole(path), "no-definitions", "there is no .cue, .yaml, .yml or .json file here")
		}
	}
	return f.files
}

func (f *finder) visit(path string, named bool) {
	info, err := os.Stat(path)
	if err != nil {
		if named || isDefinition(filepath.Base(path)) {
			f.unreadable(path, err)
		}
		return
	}
	name := filepath.Base(path)
	if named { // a path that was asked for is read even if it looks hidden
		name = "named" + extension(name)
	}
	if !info.IsDir() && (!info.Mode().IsRegular() || !isDefinition(name)) {
		return
	}
	// Links may lead to one file twice, or round in a circle.
	target, _ := filepath.EvalSymlinks(path)
	target, _ = filepath.Abs(target)
	if f.seen[target] {
		f.found++
		return
	}
	f.seen[target] = true
	if !info.IsDir() {
		f.read(path)
		return
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		f.unreadable(path, err)
	}
	for _, entry := range entries {
		if !Hidden(entry.Name()) {
			f.visit(filepath.Join(path, entry.Name()), false)
		}
	}
}

func (f *finder) read(path string) {
	file, err := os.Open(path)
	if err != nil {
		f.unreadable(path, err)
		return
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		f.unreadable(path, err)
		return
	}
	f.found++
	f.files = append(f.files, File{path, data})
}

func (f *finder) unreadable(path string, err error) {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	f.diags.Errorf(diag.Whole(path), "unreadable", "cannot read this path: %v", err)
}

func decode(f File, diags *diag.List) *diag.File {
	if len(f.Data) > maxFileSize {
		diags.Errorf(diag.Whole(f.Path), "limit", "the file is larger than %d MiB; split it", maxFileSize>>20)
		return nil
	}
	text := string(document.Decode(f.Data))
	file := &diag.File{Path: f.Path, Text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)}
	if at := strings.IndexByte(file.Text, 0); at >= 0 {
		diags.Errorf(diag.Pos{File: file, Offset: at}, "encoding",
			"the file holds NUL bytes, as UTF-16 without a byte-order mark does; save it as UTF-8")
		return nil
	}
	for i, r := range file.Text {
		if r == utf8.RuneError && !strings.HasPrefix(file.Text[i:], "\uFFFD") {
			diags.Errorf(diag.Pos{File: file, Offset: i}, "encoding", "the file is not UTF-8 text; save it as UTF-8")
			return nil
		}
	}
	return file
}

// Parse returns the root of each YAML or JSON document and of each folder's CUE package.
func Parse(files []File, starting func(path string), diags *diag.List) []*Node {
	var roots []*Node
	var folders []string
	packages := map[string][]*diag.File{}
	for _, f := range files {
		starting(f.Path)
		file := decode(f, diags)
		switch ext := extension(f.Path); {
		case file == nil:
		case ext == ".cue":
			folder := filepath.Dir(f.Path)
			if packages[folder] == nil {
				folders = append(folders, folder)
			}
			packages[folder] = append(packages[folder], file)
		case ext == ".json":
			roots = append(roots, parseJSON(file, diags)...)
		default:
			roots = append(roots, parseYAML(file, diags)...)
		}
	}
	for _, folder := range folders {
		starting(culprit(folder, packages[folder]))
		roots = append(roots, parseCUE(packages[folder], diags)...)
	}
	return roots
}

// culprit returns where to look if a package's evaluation does not end: its only file with a loop, or else all of it.
func culprit(folder string, files []*diag.File) string {
	if len(files) == 1 {
		return files[0].Path
	}
	looping := slices.DeleteFunc(slices.Clone(files), func(f *diag.File) bool { return !loop().MatchString(f.Text) })
	if len(looping) == 1 {
		return looping[0].Path
	}
	return folder
}

var loop = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bfor \w+(?:, ?\w+)? in |\.(?:Range|Repeat)\(`)
})
