// Package source turns what --batch names into a command's inputs. Start at Open, which finds all that is wrong with
// a source as a whole before it gives out a row.
//
//	fields.go       the fields that a row can fill, and the names that they answer to
//	json.go         JSON Lines and JSON arrays
//	header.go       finds a table's sheet, and which column fills which field
//	table.go        reads the rows below that
//	given.go        keeps a row as it was given, for the results
//	saved.go        what saving did to a CSV file: mixed encodings, and the apostrophes of --out
//	cell.go         converts a cell to its field's type; list.go splits it for a list
//	conventions.go  settles what a column means by 1.250 and 03/04/2025
//	files.go        a folder or a glob of documents
package source

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// Options say what to read, and how.
type Options struct {
	// Paths has a file, a folder, a glob or - for standard input; or all that a shell made of a glob.
	Paths   []string
	Command *registry.Command
	// Verify makes each row an object with an input and an output.
	Verify bool
	// Given are the fields that every row gets anyway.
	Given input.Fields

	// These are the values of --map, --sheet, --decimal and --dates.
	Maps                  []string
	Sheet, Decimal, Dates string
}

// Kind says what a source's rows come from.
type Kind int

// The kinds of source.
const (
	JSON Kind = iota
	// CSV has any separator. Its cells are all text.
	CSV
	Workbook
	Documents
)

// Source is the rows of a batch.
type Source struct {
	Name string
	Kind Kind
	// Paths are the files that it reads.
	Paths []string
	// Noun is what one of its rows is called.
	Noun string
	// Columns are those of each row's Given, if they are known from the start.
	Columns []string
	// Size is the sum of the rows' sizes, or -1 if that is unknown.
	Size int64
	// Rows can be read once. An error ends them.
	Rows iter.Seq2[Row, error]
	// WithText returns the input that holds the text of one of the Documents.
	WithText func(text string) []byte

	opened []*os.File
	// temporary are the files to remove, on a system that cannot do so while they are open.
	temporary []string
}

// Row has an Input, a File or a Fault.
type Row struct {
	// Number is the one that a spreadsheet shows, if the source is a table.
	Line, Number int
	// Size is its share of the work, for a progress bar.
	Size int
	// Given is the whole row as the source has it, and Columns the part of that which fills no field.
	Given, Columns *value.Object
	// Input is JSON, or else for the runtime to refuse.
	Input []byte
	File  string
	Fault error
}

// Single returns the source of one input.
func Single(in []byte) *Source {
	rows := func(yield func(Row, error) bool) { yield(Row{Line: 1, Size: 1, Input: in}, nil) }
	return &Source{Name: "input", Noun: "row", Size: 1, Rows: rows}
}

// Open returns a source, which the caller must close.
func Open(ctx context.Context, o Options) (*Source, error) {
	f, err := newFields(o)
	if err != nil {
		return nil, err
	}
	s := &Source{Name: o.Paths[0], Size: -1}
	if namesDocuments(o, f) {
		err = s.listFiles(o, f)
	} else {
		err = s.openFile(ctx, o, f)
	}
	if err == nil && o.Sheet != "" && s.Kind != Workbook {
		err = errNoSheets(s.Name)
	}
	if exit.IsUsage(err) && s.Kind == CSV && !o.Verify && hasExtension(s.Name, plainTexts) {
		err = exit.Usagef("%w; to take the file as one document, add --map FIELD=file", err)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func errNoSheets(name string) error {
	return exit.Usagef("%s is not a workbook, so it has no sheets; leave out --sheet", name)
}

// Close releases the source's files.
func (s *Source) Close() {
	for _, file := range s.opened {
		_ = file.Close()
	}
	for _, path := range s.temporary {
		_ = os.Remove(path)
	}
}

func (s *Source) openFile(ctx context.Context, o Options, f *fields) error {
	file := os.Stdin
	if s.Name != "-" {
		var err error
		if file, err = os.Open(s.Name); err != nil {
			return input.Unreadable(s.Name, err)
		}
		s.opened, s.Paths = append(s.opened, file), []string{s.Name}
	}
	stream := bufio.NewReaderSize(file, 64<<10)
	head, err := input.Interruptible(ctx, func() ([]byte, error) { return peek(stream), nil })
	if err != nil {
		return err
	}
	var whole *io.SectionReader // nil for a pipe
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		if read, err := file.Seek(0, io.SeekCurrent); err == nil {
			start := read - int64(stream.Buffered()) // standard input may have been read in part
			whole = io.NewSectionReader(file, start, info.Size()-start)
		}
	}
	if read := jsonReader(s.Name, document.Decode(head)); read != nil {
		return s.openJSON(ctx, read, stream, whole, f)
	}
	if whole == nil {
		if whole, err = s.spool(ctx, stream); err != nil {
			return err
		}
	}
	isWorkbook := bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0"))
	if !isWorkbook && !hasExtension(s.Name, ".csv .tsv") && hasObjectLines(whole) {
		return s.openJSON(ctx, &jsonFormat{read: readLines}, fromStart(whole), whole, f)
	}
	if s.Kind = CSV; isWorkbook {
		s.Kind = Workbook
	}
	return s.openTable(ctx, whole, isWorkbook, o, f)
}

// peek returns the start of a stream. It waits for no more than tells the format, since the writer may be waiting
// for the first result.
func peek(stream *bufio.Reader) []byte {
	for size := 1; ; size = stream.Buffered() + 1 {
		_, err := stream.Peek(size)
		head, _ := stream.Peek(stream.Buffered())
		text := bytes.TrimLeft(document.Decode(head), "[ \t\r\n")
		if err != nil || bytes.ContainsAny(text, "\r\n") {
			return head
		}
	}
}

// spool copies a pipe to a file, since a table is read twice.
func (s *Source) spool(ctx context.Context, stream io.Reader) (*io.SectionReader, error) {
	file, err := s.temporaryFile()
	if err != nil {
		return nil, err
	}
	var size int64
	_, err = input.Interruptible(ctx, func() (_ []byte, err error) {
		size, err = io.Copy(file, stream)
		return nil, err
	})
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(file, 0, size), nil
}

func (s *Source) temporaryFile() (*os.File, error) {
	file, err := os.CreateTemp("", "conductor-")
	if err != nil {
		return nil, err
	}
	s.opened = append(s.opened, file)
	if os.Remove(file.Name()) != nil { // so that a kill leaves nothing behind
		s.temporary = append(s.temporary, file.Name())
	}
	return file, nil
}

func fromStart(file *io.SectionReader) io.Reader { return io.NewSectionReader(file, 0, file.Size()) }

func hasExtension(path, extensions string) bool {
	return slices.Contains(strings.Fields(extensions), strings.ToLower(filepath.Ext(path)))
}
