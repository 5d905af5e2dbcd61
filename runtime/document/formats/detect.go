package formats

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/conductor/conductor/runtime/document"
)

// format is a kind of file that is read, under the name that messages give it.
type format string

const (
	formatPDF   format = "PDF"
	formatImage format = "image"
	formatDOCX  format = "DOCX"
	formatXLSX  format = "XLSX"
	formatCSV   format = "CSV"
	formatHTML  format = "HTML"
	formatMail  format = "e-mail"
	formatPlain format = "text"
)

// Reads reports whether a file's name is that of a format which Reader reads.
func Reads(name string) bool { return byName(name) != "" }

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

func byName(name string) format {
	switch extension(name) {
	case ".pdf":
		return formatPDF
	case ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp":
		return formatImage
	case ".docx", ".docm", ".dotx":
		return formatDOCX
	case ".xlsx", ".xlsm":
		return formatXLSX
	case ".csv", ".tsv":
		return formatCSV
	case ".html", ".htm", ".xhtml":
		return formatHTML
	case ".eml", ".mht", ".mhtml":
		return formatMail
	case ".txt", ".text", ".md", ".markdown":
		return formatPlain
	}
	return ""
}

// detect goes by the content for a binary format, and by the name for a text.
func detect(name string, data []byte) (format, error) {
	named := byName(name)
	head := document.Decode(data[:min(len(data), 1024)])
	binary := bytes.IndexByte(head, 0) >= 0
	sniffed := http.DetectContentType(data)
	switch {
	case len(data) == 0 && named != "" && named != formatPlain && named != formatCSV:
		return "", errors.New("it is empty; get the file again")
	case starts(head, "%PDF-"):
		return formatPDF, nil
	case starts(data, "PK\x03\x04", "PK\x05\x06"):
		return detectZip(data)
	case starts(data, "\xd0\xcf\x11\xe0"):
		return "", refuseOldOffice(data)
	case starts(head, `{\rtf`):
		return "", refuse("an RTF file", "save it as DOCX or PDF")
	case binary && isImage(sniffed, data):
		return formatImage, nil
	case (binary || named == formatPDF) && bytes.Contains(head, []byte("%PDF-")):
		return formatPDF, nil // some programs write a few bytes before the header
	}
	if err := refuseOther(sniffed, data); binary && err != nil {
		return "", err
	}
	switch named {
	case formatPDF, formatImage, formatDOCX, formatXLSX:
		return "", misnamed(name, head, binary)
	case "":
		// Web applications export pages under the names of Word's and Excel's files.
		if ext := extension(name); ext == ".doc" || ext == ".xls" {
			return detectExport(head), nil
		}
		return formatPlain, nil
	}
	if binary && named != formatMail {
		return formatPlain, nil // which words the refusal
	}
	return named, nil
}

func detectExport(head []byte) format {
	switch {
	case bytes.Contains(head, []byte("MIME-Version:")):
		return formatMail
	case isHTML(head):
		return formatHTML
	}
	return formatPlain
}

func starts(data []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if bytes.HasPrefix(data, []byte(prefix)) {
			return true
		}
	}
	return false
}

func isImage(sniffed string, data []byte) bool {
	switch sniffed {
	case "image/png", "image/jpeg", "image/gif", "image/bmp", "image/webp":
		return true
	}
	return starts(data, "II*\x00", "MM\x00*")
}

func isHTML(head []byte) bool { return strings.HasPrefix(http.DetectContentType(head), "text/html") }

func refuse(what, advice string) error {
	return fmt.Errorf("it is %s, which Conductor does not read; %s", what, advice)
}

func misnamed(name string, head []byte, binary bool) error {
	switch ext := extension(name); {
	case isHTML(head):
		return fmt.Errorf("it is a web page and no %s file; get the file again, or rename it to .html", ext)
	case binary:
		return fmt.Errorf("it is damaged, or is no %s file; get the file again", ext)
	default:
		return fmt.Errorf("it is no %s file; get the file again, or rename it to .txt if it is plain text", ext)
	}
}

func detectZip(data []byte) (format, error) {
	archive, _ := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if archive == nil {
		return "", errors.New("it is a damaged or incomplete DOCX, XLSX or zip file; get the file again")
	}
	for _, file := range archive.File {
		switch name := strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/")); {
		case name == "word/document.xml", strings.HasPrefix(name, "word/_rels/"):
			return formatDOCX, nil
		case name == "xl/workbook.xml":
			return formatXLSX, nil
		case name == "xl/workbook.bin":
			return "", refuse("a binary Excel file (.xlsb)", "save it as XLSX")
		case name == "ppt/presentation.xml":
			return "", refuse("a PowerPoint file (.pptx)", "save it as PDF")
		case name == "index/document.iwa":
			return "", refuse("a Pages, Numbers or Keynote file", "export it as DOCX, XLSX or PDF")
		}
	}
	switch strings.TrimPrefix(declaredType(archive), "application/") {
	case "vnd.oasis.opendocument.text":
		return "", refuse("an OpenDocument text (.odt)", "save it as DOCX or PDF")
	case "vnd.oasis.opendocument.spreadsheet":
		return "", refuse("an OpenDocument spreadsheet (.ods)", "save it as XLSX")
	case "vnd.oasis.opendocument.presentation":
		return "", refuse("an OpenDocument presentation (.odp)", "save it as PDF")
	case "epub+zip":
		return "", refuse("an e-book (.epub)", "save it as PDF")
	}
	return "", refuse("a zip archive", "unpack it and give the files in it")
}

func declaredType(archive fs.FS) string {
	file, err := archive.Open("mimetype")
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	declared, _ := io.ReadAll(io.LimitReader(file, 100))
	return string(declared)
}

// refuseOldOffice goes by the names of the file's streams, which stand in UTF-16 at the start of 128-byte entries.
// A message or a document may hold files of the other kinds, so the order matters.
func refuseOldOffice(data []byte) error {
	has := func(stream string) bool {
		wide := strings.Join(strings.Split(stream, ""), "\x00")
		for at := 0; at < len(data); at += 128 {
			if starts(data[at:], wide) {
				return true
			}
		}
		return false
	}
	switch {
	case has("__substg1.0_"):
		return refuse("an Outlook message (.msg)", "save it as .eml or PDF")
	case has("EncryptedPackage"):
		return errors.New("it is an Office file that is encrypted with a password; save a copy without the password")
	case has("PowerPoint Document"):
		return refuse("an old PowerPoint file (.ppt)", "save it as PDF")
	case has("WordDocument"):
		return refuse("an old Word file (.doc)", "save it as DOCX or PDF")
	case has("Workbook"), has("Book"):
		return refuse("an old Excel file (.xls)", "save it as XLSX")
	}
	return refuse("an old Office file", "save it as DOCX, XLSX or PDF")
}

// refuseOther names the other binary formats that people may give, and returns nil for the rest.
func refuseOther(sniffed string, data []byte) error {
	brand := data[min(len(data), 4):]
	switch {
	case starts(brand, "ftyphei", "ftyphev", "ftypmif1", "ftypmsf1"):
		return refuse("a HEIC photo", "save it as JPEG or PNG")
	case starts(brand, "ftypavi"):
		return refuse("an AVIF picture", "save it as JPEG or PNG")
	case starts(brand, "ftyp"), strings.HasPrefix(sniffed, "audio/"), strings.HasPrefix(sniffed, "video/"):
		return refuse("sound or video", "give a transcript")
	case starts(data, "\x7fELF", "MZ", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "\x00asm"):
		return refuse("a program", "give a document")
	case starts(data, "\x1f\x8b", "7z\xbc\xaf", "Rar!", "\xfd7zXZ", "\x28\xb5\x2f\xfd"):
		return refuse("a compressed archive", "unpack it and give the files in it")
	case starts(data, "\x78\x9f\x3e\x22"):
		return refuse("Outlook's winmail.dat", "ask for the message in HTML or plain text")
	}
	return nil
}
