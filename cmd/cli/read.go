package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/value"
)

func readCommand(w *workspace.Workspace) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "read FILE",
		Short: "Print the text of a PDF, scan, DOCX, XLSX, HTML, e-mail or text file",
		Example: `  conductor read invoice.pdf
  conductor read --json - < scan.png`,
		Args: arguments(1, 1),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the pages and lines as JSON, with their boxes or cells")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		d, err := input.Document(cmd.Context(), w.Documents.Read, args[0])
		if err != nil {
			return err
		}
		if asJSON {
			return console.JSON(describeDocument(d))
		}
		text := d.Text
		if console.IsTerminal(os.Stdout) {
			text = value.Inert(strings.NewReplacer("\r\n", "\n", "\f", "\n").Replace(text))
		}
		_, err = os.Stdout.WriteString(text)
		return err
	}
	return cmd
}

type readDocument struct {
	File  string     `json:"file"`
	Text  string     `json:"text"`
	Pages []readPage `json:"pages"`
}

type readPage struct {
	Page   int        `json:"page"`
	Part   string     `json:"part,omitempty"`
	Sheet  string     `json:"sheet,omitempty"`
	Width  float32    `json:"width,omitempty"`
	Height float32    `json:"height,omitempty"`
	OCR    bool       `json:"ocr,omitempty"`
	Lines  []readLine `json:"lines"`
}

type readLine struct {
	Line int `json:"line"`
	readText
	Words []readText `json:"words,omitempty"`
}

type readText struct {
	Text string       `json:"text"`
	Box  document.Box `json:"box,omitzero"`
	Cell string       `json:"cell,omitempty"`
	OCR  bool         `json:"ocr,omitempty"`
}

func describeDocument(d *document.Document) readDocument {
	pages := make([]readPage, len(d.Pages))
	words := make([][]document.Word, len(d.Pages))
	for i, p := range d.Pages {
		pages[i] = readPage{Page: i + 1, Part: p.Part, Sheet: p.Sheet, Width: p.Width, Height: p.Height, Lines: []readLine{}}
		words[i] = p.Words
	}
	for _, at := range d.Locate(0, len(d.Text)) {
		i := at.Page - 1
		line := readLine{Line: at.Line, readText: readText{d.Text[at.Start:at.End], at.Box, at.Cell, at.OCR}}
		for ; len(words[i]) > 0 && words[i][0].Start < at.End; words[i] = words[i][1:] {
			w := words[i][0]
			line.Words = append(line.Words, readText{d.Text[w.Start:w.End], w.Box, w.Cell, w.OCR})
		}
		pages[i].Lines = append(pages[i].Lines, line)
		pages[i].OCR = pages[i].OCR || at.OCR
	}
	return readDocument{d.Name, d.Text, pages}
}
