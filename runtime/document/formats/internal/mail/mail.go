// Package mail reads an e-mail: its headers and body as the first page, and its attachments as further ones. Start at
// Read. parts.go takes the message apart, and headers.go decodes its headers.
package mail

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // for the size of a logo
	_ "image/jpeg"
	_ "image/png"
	"slices"
	"strings"

	"github.com/emersion/go-message/textproto"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/formats/internal/flow"
)

// A picture in the body with no more pixels than this is taken for a logo.
const largestLogo = 600 * 200

// Read reads a message, and has read do the same for each attachment. One that fails is named, with the reason.
func Read(ctx context.Context, data []byte, read document.Reader) (*document.Document, error) {
	source := bufio.NewReader(bytes.NewReader(asSent(data)))
	header, err := textproto.ReadHeader(source)
	if !slices.ContainsFunc([]string{"From", "To", "Subject", "Content-Type", "Received"}, header.Has) {
		return nil, errors.New("it does not start with an e-mail's headers; save it again, or rename it to .txt")
	}
	if err != nil {
		return nil, fmt.Errorf("its headers are damaged (%.100q); save it again, or rename it to .txt", err.Error())
	}
	var m message
	body, err := m.part(header, source, 0)
	if err != nil {
		return nil, err
	}

	var b flow.Builder
	b.Page(document.Page{})
	b.Write(shownHeaders(header) + "\n" + body)
	b.EndLine()
	if m.damaged {
		b.Write("[The message is damaged or cut short, so some of it may be missing]\n")
	}
	var attachments []attachment
	for _, a := range m.attachments {
		if m.isLogo(a) {
			b.Write("[Small picture, not read: " + a.name + "]\n")
		} else {
			attachments = append(attachments, a)
		}
	}
	for _, a := range attachments {
		if err := errors.Join(ctx.Err(), b.Err()); err != nil {
			return nil, err
		}
		if d, err := a.read(ctx, read); err != nil {
			b.Page(document.Page{Part: a.name})
			b.Write(fmt.Sprintf("[Attachment, not read: %s: %v]\n", a.name, err))
		} else {
			b.Append(d, a.name, "[Attachment: "+a.name+"]\n")
		}
	}
	return b.Document()
}

// asSent undoes what saving may do to a message: other line ends, and a mailbox's first line.
func asSent(data []byte) []byte {
	data = bytes.TrimLeft(document.Decode(data), " \t\r\n")
	if binary := bytes.IndexByte(data, 0) >= 0; !binary && bytes.IndexByte(data, '\r') >= 0 {
		const end = "\r\n"
		data = []byte(strings.NewReplacer("\r"+end, end, end, end, "\r", end, "\n", end).Replace(string(data)))
	}
	if bytes.HasPrefix(data, []byte("From ")) {
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	return data
}

type attachment struct {
	name string
	// kind is the media type.
	kind string
	data []byte
	// id is the name by which the body may show it.
	id      string
	inline  bool
	damaged bool
}

func (a attachment) read(ctx context.Context, read document.Reader) (*document.Document, error) {
	switch {
	case a.damaged:
		return nil, errors.New("it is damaged or cut short; get the message again")
	case len(a.data) == 0:
		return nil, errors.New("it is empty; download the whole message and save it again")
	}
	return read(ctx, a.name+extensionOf(a.kind), a.data)
}

func (m *message) isLogo(a attachment) bool {
	size, _, err := image.DecodeConfig(bytes.NewReader(a.data))
	if a.kind != "image/svg+xml" && (err != nil || size.Width*size.Height > largestLogo) {
		return false
	}
	return a.inline || m.shownIDs[strings.Trim(a.id, "<>")]
}
