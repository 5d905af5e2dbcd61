package source

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/runtime/document/formats"
	"github.com/conductor/conductor/runtime/value"
)

const (
	fileColumn = "file"
	// unreadFormats are documents too. Each gets a failed row that says how to save it, which is harder to overlook
	// than a warning.
	unreadFormats = ".doc .xls .xlsb .ppt .pptx .odt .ods .odp .rtf .msg .heic .heif .pages .numbers .epub"
)

// namesDocuments tells documents from a file of rows. A shell makes one path of a glob that one file fits.
func namesDocuments(paths []string, f *fields) bool {
	path := paths[0]
	info, err := os.Stat(path)
	switch {
	case len(paths) > 1:
		return true
	case path == "-":
		return false
	case err != nil:
		return isGlob(path)
	case hasExtension(path, ".txt .text"): // which is also what Excel calls a table with tabs
		return info.IsDir() || slices.ContainsFunc(f.all, func(c *field) bool { return c.column == fileColumn })
	}
	return info.IsDir() || formats.Reads(path) && !hasExtension(path, ".csv .tsv .xlsx .xlsm")
}

func isGlob(path string) bool { return strings.ContainsAny(path, "*?[") }

func (s *Source) listFiles(o Options, f *fields) error {
	if o.Verify {
		return exit.Usagef("verify takes its answers from one file of rows, and %s names documents", s.Name)
	}
	targets, err := f.forText()
	if err != nil {
		return err
	}
	l := &listing{}
	for _, out := range o.Outs {
		if info, err := os.Stat(out); err == nil {
			l.outs = append(l.outs, info)
		}
	}
	for _, path := range o.Paths {
		if err := l.add(path); err != nil {
			return err
		}
	}
	if l.leftOut != nil {
		console.Warnf("left out, since their names are not those of documents: %s", console.OneLine(listed(l.leftOut)))
	}
	if l.files == nil {
		return exit.Usagef("%s has no documents; `conductor read --help` lists their formats", s.Name)
	}
	if len(o.Paths) > 1 {
		s.Name = fmt.Sprintf("%s and %d more", s.Name, len(o.Paths)-1)
	}
	slices.Sort(l.files)
	paths := slices.Compact(l.files)
	s.Noun, s.Columns, s.Size = "file", []string{fileColumn}, int64(len(paths))
	s.Rows = func(yield func(Row, error) bool) {
		for i, path := range paths {
			if !yield(Row{Line: i + 1, Size: 1, File: path, Columns: value.NewObject(fileColumn, path)}, nil) {
				return
			}
		}
	}
	s.WithText = func(text string) []byte {
		in := &value.Object{}
		for _, target := range targets {
			put(in, target.path, text)
		}
		return value.Marshal(in)
	}
	return nil
}

// forText returns the fields that take a document's text.
func (f *fields) forText() ([]*field, error) {
	var mapped, texts, documents []*field
	for _, c := range f.all {
		switch {
		case sameName(c.column, fileColumn):
			mapped = append(mapped, c)
		case c.column != "":
			return nil, exit.Usagef("--map %s=%s: a batch of documents has only the column file", c.name(), c.column)
		case c.schema.IsDocument() && !c.given && !c.mapped:
			documents = append(documents, c)
		case c.needed && c.schema.HasType("string") && c.schema.Constants() == nil:
			texts = append(texts, c)
		}
	}
	chosen := mapped
	switch {
	case mapped != nil:
	case len(documents) == 1:
		chosen = documents
	case len(texts) == 1 && documents == nil:
		chosen = texts
	case texts == nil && documents == nil:
		return nil, exit.Usagef("say which field of %s takes each document's text, with --map FIELD=file; it has %s",
			f.command, namesOf(f.all))
	default:
		return nil, exit.Usagef("each of %s could take the documents' text; give all but one with --set, or add --map FIELD=file",
			namesOf(slices.Concat(documents, texts)))
	}
	for _, c := range f.unfilled(chosen) {
		if c.needed {
			return nil, exit.Usagef("%s also needs %s; give it with --set %[2]s=VALUE", f.command, c.name())
		}
	}
	return chosen, nil
}

// listing gathers the files of folders and globs.
type listing struct {
	outs           []fs.FileInfo
	files, leftOut []string
}

func (l *listing) add(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil && isGlob(path):
		return l.addGlob(path)
	case isHidden(filepath.Base(path)) && (err != nil || !info.IsDir()):
	case err == nil && info.IsDir():
		return l.addFolder(path, "")
	case err != nil && !isLink(path):
		return input.Unreadable(path, err)
	default:
		l.addFile(path, true)
	}
	return nil
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func (l *listing) addGlob(pattern string) error {
	if folder, names, deep := strings.Cut(filepath.ToSlash(pattern), "**/"); deep && !isGlob(folder) {
		return l.addFolder(filepath.Clean(folder), names)
	}
	matches, _ := filepath.Glob(pattern) // a malformed pattern fits nothing
	if matches == nil {
		return exit.Usagef("no file fits %s; check the path", pattern)
	}
	for _, match := range matches {
		if info, err := os.Stat(match); err != nil || !info.IsDir() {
			l.addFile(match, true)
		} else if !isHidden(info.Name()) {
			if err := l.addFolder(match, ""); err != nil {
				return err
			}
		}
	}
	return nil
}

// addFolder takes the files at any depth whose names fit a pattern, or without one the documents.
func (l *listing) addFolder(folder, pattern string) error {
	top := folder + string(filepath.Separator) // which follows a link
	return filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && path == top:
			return input.Unreadable(folder, err)
		case err != nil:
			l.files = append(l.files, path) // its row will say why it cannot be read
		case entry.IsDir() && path != top && isHidden(entry.Name()):
			return fs.SkipDir
		case entry.IsDir():
		case pattern == "":
			l.addFile(path, formats.Reads(path) || hasExtension(path, unreadFormats))
		default:
			if fits, _ := filepath.Match(pattern, entry.Name()); fits {
				l.addFile(path, true)
			}
		}
		return nil
	})
}

func (l *listing) addFile(path string, wanted bool) {
	info, err := os.Stat(path)
	isOut := slices.ContainsFunc(l.outs, func(out fs.FileInfo) bool { return os.SameFile(out, info) })
	switch {
	case isOut || isHidden(filepath.Base(path)):
	case wanted && (err != nil || info.Mode().IsRegular()):
		l.files = append(l.files, filepath.Clean(path))
	default:
		l.leftOut = append(l.leftOut, path)
	}
}

// isHidden also covers the lock files of Office, and what Windows and macOS leave in folders and archives.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") ||
		slices.Contains([]string{"thumbs.db", "desktop.ini", "__macosx"}, strings.ToLower(name))
}
