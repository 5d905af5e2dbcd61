// Package formats reads a file of any format that Conductor knows. Start at Reader.Read. Each format has a folder
// under internal, whose parser gets the file's bytes and nothing else.
//
//	detect.go  tells a file's format, and words the refusal of the others
//	plain.go   reads plain text
//	nested.go  bounds the files inside a file, such as attachments
package formats

import (
	"context"
	"fmt"
	"time"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/formats/internal/docx"
	"github.com/conductor/conductor/runtime/document/formats/internal/html"
	"github.com/conductor/conductor/runtime/document/formats/internal/mail"
	"github.com/conductor/conductor/runtime/document/formats/internal/pdf"
	"github.com/conductor/conductor/runtime/document/formats/internal/scan"
	"github.com/conductor/conductor/runtime/document/table"
)

// Reader reads documents. It is safe for concurrent use, and costs nothing until it is used.
type Reader struct {
	// CacheDir, if set, keeps the compiled PDF library between runs.
	CacheDir string
}

// Read is a document.Reader.
func (r *Reader) Read(ctx context.Context, name string, data []byte) (*document.Document, error) {
	return r.read(ctx, name, data, nesting{used: &used{}})
}

func (r *Reader) read(ctx context.Context, name string, data []byte, in nesting) (*document.Document, error) {
	if len(data) > document.MaxFile {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB; split it", document.MaxFile>>20)
	}
	f, err := detect(name, data)
	if err != nil {
		return nil, err
	}
	d, err := guarded(ctx, f, func(ctx context.Context) (*document.Document, error) {
		switch f {
		case formatDOCX:
			return docx.Read(ctx, data, r.inner(in), &in.used.unpacked)
		case formatMail:
			return mail.Read(ctx, data, r.inner(in))
		}
		return r.parse(ctx, f, data)
	})
	if err != nil {
		return nil, err
	}
	d.Name = name
	return d, nil
}

// parse reads the formats that hold no other files.
func (r *Reader) parse(ctx context.Context, f format, data []byte) (*document.Document, error) {
	switch f {
	case formatPDF:
		return pdf.Read(ctx, r.CacheDir, data)

	case formatImage:
		return scan.Read(ctx, data)

	case formatXLSX:
		return table.XLSXDocument(ctx, data)

	case formatCSV:
		d, err := readPlain(data)
		if err == nil {
			table.PlaceCells(d)
		}
		return d, err

	case formatHTML:
		return html.Read(data)

	default:
		return readPlain(data)
	}
}

// timeLimit is long for the formats that may hold scans, of which each page takes seconds.
func timeLimit(f format) time.Duration {
	switch f {
	case formatPDF, formatImage, formatDOCX, formatMail:
		return 120 * time.Minute
	}
	return 2 * time.Minute
}

// guarded returns when the time is up even if the parser does not, and turns its panic into an error.
func guarded(
	ctx context.Context, f format, parse func(context.Context) (*document.Document, error),
) (*document.Document, error) {
	late := fmt.Errorf("reading it took longer than the limit of %.0f min; split it", timeLimit(f).Minutes())
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit(f), late)
	defer cancel()

	var d *document.Document
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the reader of %s files failed on it (%v); it may be damaged, so save it again", f, cause)
			}
			done <- err
		}()
		d, err = parse(ctx)
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return d, err
		}
	case <-ctx.Done():
	}
	return nil, context.Cause(ctx)
}
