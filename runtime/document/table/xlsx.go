package table

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/conductor/conductor/runtime/document"
)

// maxToken bounds what the XML decoder holds at once: a tag, a cell or a part that is not read as a stream.
const maxToken = 2 * document.MaxText

var errNoWorkbook = errors.New("it is a ZIP archive with no Excel workbook in it; save it as .xlsx or .csv")

// workbook is what a file's sheets share.
type workbook struct {
	// parts are by their names in lower case.
	parts    map[string]*zip.File
	strings  sharedStrings
	formats  []*format
	from1904 bool
	// uncalculated is set if its writer left the formulas to the program that opens it.
	uncalculated bool
}

type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// XLSX returns the sheets of a workbook, whose rows end when ctx does. The texts that they share are kept in scratch,
// or in memory if that is nil.
func XLSX(ctx context.Context, file io.ReaderAt, size int64, scratch Scratch) ([]Sheet, error) {
	w := &workbook{parts: map[string]*zip.File{}, strings: sharedStrings{scratch: scratch}}
	if err := w.unzip(file, size); err != nil {
		return nil, err
	}
	top, err := w.relationships(ctx, "")
	main := targetOf(top, "/officeDocument")
	if err != nil || w.parts[main] == nil || !strings.HasSuffix(main, ".xml") {
		return nil, errNoWorkbook
	}
	var book struct {
		XMLName    xml.Name
		Properties struct {
			From1904 string `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad string `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := w.decode(ctx, main, &book); err != nil {
		return nil, err
	}
	if book.XMLName.Local != "workbook" {
		return nil, errNoWorkbook
	}
	if len(book.Sheets) > document.MaxPages {
		return nil, fmt.Errorf("it has more than the limit of %d sheets; split it", document.MaxPages)
	}
	w.from1904, w.uncalculated = isTrue(book.Properties.From1904), isTrue(book.Calculation.OnLoad)
	related, err := w.relationships(ctx, main)
	if err != nil {
		return nil, err
	}
	if err := w.readStyles(ctx, targetOf(related, "/styles")); err != nil {
		return nil, err
	}
	if err := w.readStrings(ctx, targetOf(related, "/sharedStrings")); err != nil {
		return nil, err
	}

	targets, taken := map[string]string{}, map[string]bool{}
	for _, r := range related {
		targets[r.ID] = r.Target
	}
	var sheets []Sheet
	for _, s := range book.Sheets {
		part := targets[s.ID]
		if part == "" && s.ID == "" { // a module of macros
			continue
		}
		if w.parts[part] == nil || taken[part] {
			return nil, damaged(fmt.Errorf("the sheet %q is missing", s.Name))
		}
		taken[part] = true
		rows := func(yield func(Row, error) bool) {
			if err := w.readSheet(ctx, part, yield); err != nil {
				yield(Row{}, err)
			}
		}
		sheets = append(sheets, Sheet{Name: s.Name, Hidden: s.State != "" && s.State != "visible", Rows: rows})
	}
	return sheets, nil
}

// unzip goes by the sizes that the archive states, since the library unpacks no more than those.
func (w *workbook) unzip(file io.ReaderAt, size int64) error {
	start := make([]byte, 4)
	if _, _ = file.ReadAt(start, 0); bytes.Equal(start, []byte("\xd0\xcf\x11\xe0")) {
		return errors.New("it is encrypted, or in Excel's old .xls format; save it as .xlsx without a password")
	}
	archive, err := zip.NewReader(file, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return damaged(err)
	}
	var unpacked uint64
	for _, part := range archive.File {
		if unpacked += min(part.UncompressedSize64, document.MaxUnpacked+1); unpacked > document.MaxUnpacked {
			return fmt.Errorf("it unpacks to more than the limit of %d MiB; split it, or save it as .csv",
				document.MaxUnpacked>>20)
		}
		w.parts[partName(part.Name)] = part
	}
	return nil
}

func partName(name string) string {
	return strings.TrimPrefix(path.Clean("/"+strings.ToLower(strings.ReplaceAll(name, `\`, "/"))), "/")
}

// relationships returns what a part refers to, with each target as the name of a part.
func (w *workbook) relationships(ctx context.Context, part string) ([]relationship, error) {
	var list struct {
		All []relationship `xml:"Relationship"`
	}
	dir, name := path.Split(part)
	err := w.decode(ctx, dir+"_rels/"+name+".rels", &list)
	for i, r := range list.All {
		if !strings.HasPrefix(r.Target, "/") {
			r.Target = dir + r.Target
		}
		list.All[i].Target = partName(r.Target)
	}
	return list.All, err
}

func targetOf(related []relationship, kind string) string {
	for _, r := range related {
		if strings.HasSuffix(r.Type, kind) {
			return r.Target
		}
	}
	return ""
}

func (w *workbook) readStyles(ctx context.Context, part string) error {
	if w.parts[part] == nil {
		return nil
	}
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []numberFormat `xml:"numFmts>numFmt"`
		Cells  []numberFormat `xml:"cellXfs>xf"`
	}
	if err := w.decode(ctx, part, &styles); err != nil {
		return err
	}
	byID := map[int]*format{}
	for _, custom := range styles.Custom {
		byID[custom.ID] = &format{code: custom.Code}
	}
	for _, style := range styles.Cells {
		if byID[style.ID] == nil {
			byID[style.ID] = &format{code: builtInFormat(style.ID)}
		}
		w.formats = append(w.formats, byID[style.ID])
	}
	return nil
}

// decode reads the whole of a small part.
func (w *workbook) decode(ctx context.Context, name string, into any) error {
	p, err := w.open(ctx, name)
	if err != nil {
		return err
	}
	return damaged(p.decoder.Decode(into))
}

// part is an XML file of the archive that is being read.
type part struct {
	ctx     context.Context
	from    io.Reader
	decoder *xml.Decoder
	// held counts the bytes that were read since the last row or shared text.
	held  int
	depth int
}

func (w *workbook) open(ctx context.Context, name string) (*part, error) {
	if w.parts[name] == nil {
		return nil, damaged(fmt.Errorf("%s is missing", name))
	}
	file, err := w.parts[name].Open() // it holds nothing that needs closing
	if err != nil {
		return nil, damaged(err)
	}
	p := &part{ctx: ctx, from: document.NewReader(file)}
	p.decoder = xml.NewDecoder(p)
	p.decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return p, nil
}

func (p *part) Read(into []byte) (int, error) {
	if err := p.ctx.Err(); err != nil {
		return 0, err
	}
	if p.held > maxToken {
		return 0, fmt.Errorf("a piece of it is larger than the limit of %d MiB", maxToken>>20)
	}
	n, err := p.from.Read(into)
	p.held += n
	return n, err
}

// next returns the next token. It leaves out the decoder's work on name spaces, which takes a third of the time.
func (p *part) next() (xml.Token, error) {
	token, err := p.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		p.depth++
	case xml.EndElement:
		p.depth--
	}
	if errors.Is(err, io.EOF) && (p.depth != 0 || p.decoder.InputOffset() == 0) {
		err = io.ErrUnexpectedEOF
	}
	return token, err
}

// text reads to the end of the element that has just started. It leaves out the phonetic guides of Japanese, and the
// white space between the runs of a rich text.
func (p *part) text(rich bool) (string, error) {
	var text []byte
	inRun, inGuide := false, false
	for depth := p.depth; p.depth >= depth; {
		token, err := p.next()
		switch t := token.(type) {
		case xml.StartElement:
			inRun, inGuide = t.Name.Local == "t", inGuide || t.Name.Local == "rPh"
		case xml.EndElement:
			inRun, inGuide = false, inGuide && t.Name.Local != "rPh"
		case xml.CharData:
			if !rich || inRun && !inGuide {
				text = append(text, t...)
			}
		}
		if err != nil {
			return "", err
		}
	}
	return string(text), nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func isTrue(text string) bool { return text == "1" || strings.EqualFold(text, "true") }

func damaged(cause error) error {
	if cause == nil || errors.Is(cause, context.Canceled) || errors.Is(cause, context.DeadlineExceeded) {
		return cause
	}
	return fmt.Errorf("the workbook is damaged (%w); open it in a spreadsheet program and save it again", cause)
}
