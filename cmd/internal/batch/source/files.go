package source

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/cmd/internal/results"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/formats"
	"github.com/conductor/conductor/runtime/document/table"
	"github.com/conductor/conductor/runtime/value"
)

const (
	fileColumn = "file"
	// plainTexts may be documents or tables, since Excel gives a table with tabs such a name.
	plainTexts = ".txt .text"
	// unreadFormats are documents too. Each gets a failed row that says how to save it, which is harder to overlook
	// than a warning.
	unreadFormats = ".doc .xls .xlsb .ppt .pptx .odt .ods .odp .rtf .msg .heic .heif .pages .numbers .epub"
)

// namesDocuments tells documents from a file of rows. A shell makes one path of a glob that one file fits.
func namesDocuments(o Options, f *fields) bool {
	path := o.Paths[0]
	info, err := os.Stat(path)
	switch {
	case len(o.Paths) > 1:
		return true
	case path == "-":
		return false
	case err != nil:
		return isGlob(path)
	case info.IsDir():
		return true
	case hasExtension(path, plainTexts):
		if slices.ContainsFunc(f.all, func(c *field) bool { return c.column != "" }) {
			return !slices.ContainsFunc(f.all, func(c *field) bool { return c.column != "" && c.column != fileColumn })
		}
		return !o.Verify && info.Mode().IsRegular() && !holdsRows(path, f)
	}
	return formats.Reads(path) && !hasExtension(path, ".csv .tsv .xlsx .xlsm")
}

// holdsRows tells JSON and tables from prose, in which a line may start with a field's name and a comma by chance.
func holdsRows(path string, f *fields) bool {
	file, err := os.Open(path)
	if err != nil {
		return true // opening it as rows will say why
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(document.NewTextReader(file), 64<<10))
	startsAsJSON := len(bytes.TrimSpace(head)) > 0 && jsonReader(path, head) != nil
	if startsAsJSON || hasObjectLines(io.NewSectionReader(bytes.NewReader(head), 0, int64(len(head)))) {
		return true
	}
	const enough = 50
	var rows []table.Row
	for row, err := range table.CSV(func() io.Reader { return bytes.NewReader(head) }, f.isColumn).Rows {
		if err != nil || len(rows) == enough {
			break
		}
		rows = append(rows, row)
	}
	firstLine, _, _ := bytes.Cut(head, []byte("\n"))
	for i, row := range rows {
		namesField := slices.ContainsFunc(row.Cells, func(c table.Cell) bool { return f.isColumn(c.Text) })
		hasTabs := i == 0 && bytes.ContainsRune(bytes.TrimSpace(firstLine), '\t')
		if (namesField || hasTabs) && (i == 0 || len(row.Cells) > 1) && mostAreAsWide(rows[i+1:], row) {
			return true
		}
	}
	return false
}

func mostAreAsWide(rows []table.Row, header table.Row) bool {
	even := 0
	for _, row := range rows {
		if row.Width == header.Width {
			even++
		}
	}
	return 2*even > len(rows)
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
	if len(o.Paths) == 1 {
		l.alone = o.Paths[0]
	}
	for _, path := range o.Paths {
		if err := l.add(path); err != nil {
			return err
		}
	}
	if l.leftOut != nil {
		console.Warnf("left out, since their names are not those of documents: %s", console.OneLine(listed(l.leftOut)))
	}
	if l.results != nil {
		console.Warnf("left out, since they are earlier results: %s", console.OneLine(listed(l.results)))
	}
	if l.files == nil {
		return exit.Usagef("%s has no documents; `conductor read --help` lists their formats", s.Name)
	}
	if len(o.Paths) > 1 {
		s.Name = fmt.Sprintf("%s and %d more", s.Name, len(o.Paths)-1)
	}
	slices.Sort(l.files)
	paths := slices.Compact(l.files)
	s.Kind, s.Paths = Documents, paths
	s.Noun, s.Columns, s.Size = "file", []string{fileColumn}, int64(len(paths))
	s.Rows = func(yield func(Row, error) bool) {
		for i, path := range paths {
			given := value.NewObject(fileColumn, path)
			if !yield(Row{Line: i + 1, Size: 1, File: path, Given: given, Columns: given}, nil) {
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
		return nil, exit.Usagef(
			"each of %s could take the documents' text; give all but one with --set, or add --map FIELD=file",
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
	// alone is the only path that was given. Such a file is read even if it holds results.
	alone                   string
	files, leftOut, results []string
}

func (l *listing) add(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil && isGlob(path):
		return l.addGlob(path)
	case isHidden(filepath.Base(path)) && (err != nil || !info.IsDir()):
	case err == nil && info.IsDir():
		return l.addFolder(path, nil)
	case err != nil && !isLink(path):
		return input.Unreadable(path, err)
	default:
		l.addFile(path, true)
	}
	return nil //nolint:nilerr // a broken link fails its own row
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// addGlob leaves what comes before a ** to the standard library, and walks the folders that fit it for the rest.
func (l *listing) addGlob(pattern string) error {
	start, names := pattern, strings.Split(filepath.ToSlash(pattern), "/")
	var deep []string
	if at := slices.Index(names, "**"); at >= 0 {
		start, deep = filepath.Clean(strings.Join(append(names[:at:at], "."), "/")), names[at:]
	}
	matches := []string{start}
	if _, err := os.Stat(start); err != nil {
		matches, _ = filepath.Glob(start) // a malformed pattern fits nothing
	}
	for _, match := range matches {
		info, err := os.Stat(match)
		switch isFolder := err == nil && info.IsDir(); {
		case isFolder && (match == start || !isHidden(info.Name())):
			if err := l.addFolder(match, deep); err != nil {
				return err
			}
		case !isFolder && deep == nil:
			l.addFile(match, true)
		}
	}
	if matches == nil || deep != nil && len(l.files)+len(l.leftOut)+len(l.results) == 0 {
		return exit.Usagef("no file fits %s; check the path", pattern)
	}
	return nil
}

// addFolder takes the files at any depth that fit a pattern, and the documents in the folders that do. Without a
// pattern it takes all documents.
func (l *listing) addFolder(folder string, pattern []string) error {
	top := folder + string(filepath.Separator) // which follows a link
	orWithin := append(slices.Clip(pattern), "**")
	return filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		below, _ := filepath.Rel(folder, path)
		switch names := strings.Split(below, string(filepath.Separator)); {
		case err != nil && path == top:
			return input.Unreadable(folder, err)
		case err != nil:
			l.files = append(l.files, path) // its row will say why it cannot be read
		case entry.IsDir() && path != top && isHidden(entry.Name()):
			return fs.SkipDir
		case entry.IsDir():
		case fits(pattern, names):
			l.addFile(path, true)
		case fits(orWithin, names):
			l.addFile(path, formats.Reads(path) || hasExtension(path, unreadFormats))
		}
		return nil
	})
}

// fits matches a path to a pattern, name by name. ** stands for any number of names.
func fits(pattern, names []string) bool {
	switch {
	case len(pattern) == 0:
		return len(names) == 0
	case pattern[0] == "**":
		return fits(pattern[1:], names) || len(names) > 0 && fits(pattern, names[1:])
	case pattern[0] == "": // a slash at the end, or two in a row
		return fits(pattern[1:], names)
	case len(names) == 0:
		return false
	}
	matches, _ := filepath.Match(pattern[0], names[0])
	return matches && fits(pattern[1:], names[1:])
}

func (l *listing) addFile(path string, wanted bool) {
	info, err := os.Stat(path)
	regular := err == nil && info.Mode().IsRegular()
	switch {
	case isHidden(filepath.Base(path)):
	case regular && path != l.alone && results.Wrote(path):
		l.results = append(l.results, path)
	case wanted && (err != nil || regular):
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
