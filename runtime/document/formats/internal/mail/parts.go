package mail

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"unicode/utf8"

	gomessage "github.com/emersion/go-message"
	"github.com/emersion/go-message/textproto"
	"golang.org/x/net/html/charset"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/formats/internal/html"
)

const (
	maxParts = 1000
	maxDepth = 20
)

// message gathers what the parts have beside the body's text.
type message struct {
	attachments []attachment
	// shownIDs are those of the pictures that the body shows.
	shownIDs map[string]bool
	parts    int
	damaged  bool
}

// part returns the text that a part adds to the body.
func (m *message) part(header textproto.Header, body io.Reader, depth int) (string, error) {
	if m.parts++; m.parts > maxParts || depth > maxDepth {
		return "", fmt.Errorf("it has more than the limit of 1,000 parts, or %d levels of them; save the attachments "+
			"as files", maxDepth)
	}
	kind, parameters := parseField(header.Get("Content-Type"))
	switch kind {
	case "multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime":
		if depth == 0 {
			return "", errors.New("it is encrypted or sealed with S/MIME or PGP; open it in your mail program, " +
				"and save it as PDF")
		}
	case "application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature":
		return "", nil
	}
	if strings.HasPrefix(kind, "multipart/") {
		return m.multipart(kind, parameters["boundary"], body, depth)
	}

	data, err := undoTransfer(header, body)
	disposition, naming := parseField(header.Get("Content-Disposition"))
	name := cmp.Or(naming["filename"], parameters["name"])
	isText := kind == "" || kind == "text/plain" || kind == "text/html"
	if isText && (depth == 0 || disposition != "attachment" && name == "") {
		m.damaged = m.damaged || err != nil
		return m.text(kind, parameters, data)
	}
	if kind == "text/css" && disposition != "attachment" {
		return "", nil
	}
	if strings.HasPrefix(kind, "text/") && !bytes.Contains(data, []byte{0}) && !bytes.HasPrefix(data, []byte("%PDF")) {
		data = decode(data, parameters["charset"])
	}
	// Some programs put a whole path in the name.
	name = path.Base(strings.ReplaceAll(cmp.Or(name, fmt.Sprint("attachment ", len(m.attachments)+1)), `\`, "/"))
	m.attachments = append(m.attachments, attachment{
		name: name, kind: kind, data: data,
		id: header.Get("Content-Id"), inline: disposition != "attachment", damaged: err != nil,
	})
	return "", nil
}

// multipart joins the texts of the parts, or takes the best of alternatives. It keeps the attachments of all.
func (m *message) multipart(kind, boundary string, body io.Reader, depth int) (string, error) {
	var texts []string
	parts := textproto.NewMultipartReader(body, boundary)
	for count := 0; ; count++ {
		part, err := parts.NextPart()
		if err != nil && count == 0 && depth == 0 {
			return "", errors.New("it is damaged or cut short, since its parts cannot be found; get it again")
		}
		if err != nil {
			m.damaged = m.damaged || !errors.Is(err, io.EOF)
			break
		}
		if kind == "multipart/digest" && !part.Header.Has("Content-Type") {
			part.Header.Set("Content-Type", "message/rfc822")
		}
		text, err := m.part(part.Header, part, depth+1)
		if err != nil {
			return "", err
		}
		if strings.TrimSpace(text) != "" {
			texts = append(texts, strings.TrimRight(text, "\n")+"\n")
		}
	}
	if kind == "multipart/alternative" {
		return best(texts), nil
	}
	return strings.Join(texts, "\n"), nil
}

// best returns the last alternative, which a mail program shows, unless it has lost most of the words to pictures.
func best(texts []string) string {
	var chosen string
	for _, text := range texts {
		if 3*len(strings.Fields(text)) >= len(strings.Fields(chosen)) {
			chosen = text
		}
	}
	return chosen
}

func (m *message) text(kind string, parameters map[string]string, data []byte) (string, error) {
	if kind == "text/html" {
		m.noteShownIDs(data)
		if parameters["charset"] != "" {
			data = decode(data, parameters["charset"])
		}
		return html.Text(data)
	}
	text := strings.ReplaceAll(string(decode(data, parameters["charset"])), "\r\n", "\n")
	if strings.EqualFold(parameters["format"], "flowed") {
		return unflow(text, strings.EqualFold(parameters["delsp"], "yes")), nil
	}
	return text, nil
}

func (m *message) noteShownIDs(page []byte) {
	if m.shownIDs == nil {
		m.shownIDs = map[string]bool{}
	}
	for rest := range bytes.SplitSeq(page, []byte("cid:")) {
		if end := bytes.IndexAny(rest, `"'> )`); end > 0 {
			m.shownIDs[string(rest[:end])] = true
		}
	}
}

// unflow joins the lines that the sender's program wrapped, as RFC 3676 says. Quoted lines stay as they are.
func unflow(text string, dropSpace bool) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		stays := strings.HasPrefix(line, ">") || line == "-- \n"
		line = strings.TrimPrefix(line, " ")
		if start, wrapped := strings.CutSuffix(line, " \n"); wrapped && !stays {
			if line = start; !dropSpace {
				line += " "
			}
		}
		out.WriteString(line)
	}
	return out.String()
}

// undoTransfer decodes base64 or quoted-printable. The library is not shown the charset, which it takes from a global.
func undoTransfer(header textproto.Header, body io.Reader) ([]byte, error) {
	name, _ := parseField(header.Get("Content-Transfer-Encoding"))
	var transfer gomessage.Header
	transfer.Set("Content-Transfer-Encoding", strings.ReplaceAll(name, " ", "-"))
	entity, _ := gomessage.New(transfer, body) // an unknown encoding, such as "8-bit", is read as none
	return io.ReadAll(entity.Body)
}

// decode turns text into UTF-8. Programs label all kinds of text as ASCII or Latin-1, so those labels count as none.
func decode(data []byte, label string) []byte {
	text := document.NewTextReader(bytes.NewReader(data))
	if labelled, name := charset.Lookup(label); labelled != nil && name != "windows-1252" && name != "utf-8" {
		text = labelled.NewDecoder().Reader(bytes.NewReader(data))
	}
	decoded, _ := io.ReadAll(text) // a broken character is replaced or kept, and is no error
	return bytes.ToValidUTF8(decoded, []byte(string(utf8.RuneError)))
}

func extensionOf(kind string) string {
	switch kind {
	case "message/rfc822", "message/global":
		return ".eml"
	case "text/html":
		return ".html"
	case "text/csv":
		return ".csv"
	}
	return ""
}
