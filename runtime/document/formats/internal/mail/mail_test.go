package mail

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/testdata/support/expect"
)

// readInner reads a PDF as two pages that can be drawn, fails on a picture, and takes anything else as text.
func readInner(ctx context.Context, name string, data []byte) (*document.Document, error) {
	var b document.Builder
	switch {
	case strings.HasSuffix(name, ".eml"):
		return Read(ctx, data, readInner)
	case strings.HasSuffix(name, ".png"):
		return nil, errors.New("no tesseract")
	case !strings.HasSuffix(name, ".pdf"):
		b.Write(string(data))
		return b.Document()
	}
	for _, word := range []string{"one", "two"} {
		b.Page(document.Page{Width: 9, Height: 9})
		b.Word(word, document.Word{Box: document.Box{1, 2, 3, 4}})
	}
	d, err := b.Document()
	d.Render = func(_ context.Context, page, _ int) (image.Image, error) { return image.Rect(0, 0, page, page), nil }
	return d, err
}

func multi(kind string, parts ...string) string {
	line := "\n--=_" + kind
	return "Content-Type: multipart/" + kind + "; boundary==_" + kind + "\n" + line + "\n" +
		strings.Join(parts, line+"\n") + line + "--\n"
}

func picture(header string, side int) string {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, side, side)))
	return "Content-Type: image/png; name=a.png\nContent-Transfer-Encoding: base64\n" + header + "\n" +
		base64.StdEncoding.EncodeToString(file.Bytes())
}

const (
	inHTML   = "Content-Type: text/html\n\n"
	attached = "Content-Disposition: attachment"
)

var messages = []struct{ name, message, want string }{
	{
		"headers",
		"From a Mon\nSubject: =?koi8-r?B?xME=?=\n =?utf-8?Q?_=C3=A9?=\nX-Spam: no\nFrom: Zo\xeb <z@example.com>\n\na",
		"From: Zoë <z@example.com>\nSubject: да é\n\na\n",
	},
	{
		"charset",
		"Content-Type: text/plain; charset=iso-8859-2\nContent-Transfer-Encoding: Quoted-Printable;\n\n5 z=\n=B3", "\n5 zł\n",
	},
	{"wrong charset", "Content-Type: text/plain; charset=us-ascii\n\né", "\né\n"},
	{"flowed", "Content-Type: text/plain; format=flowed\n\na \nb\n-- \nc", "\na b\n-- \nc\n"},
	{"one body", multi("alternative", "\na 1", inHTML+"<table><td>a<td>1"), "\na\t1\n"},
	{"body of pictures", multi("alternative", "\na b c d", inHTML+"<img alt=a>"), "\na b c d\n"},
	{
		"attachment within the body",
		multi("alternative", "\na b", multi("mixed", inHTML+"a", attached+"; filename=my notes.txt\n\nc", inHTML+"b")),
		"\na\n\nb\n\f[Attachment: my notes.txt]\nc\n",
	},
	{
		"encoded name",
		multi("mixed", attached+"; filename*=iso-8859-1''%E9.txt\n\nc"), "\n\f[Attachment: é.txt]\nc\n",
	},
	{
		"logo",
		multi("related", inHTML+`a<img src="cid:l">`, picture(attached+"\nContent-ID: <l>\n", 99), picture("", 99)),
		"\na\n[Small picture, not read: a.png]\n[Small picture, not read: a.png]\n",
	},
	{"photo", multi("mixed", "\na", picture("", 400)), "\na\n\f[Attachment, not read: a.png: no tesseract]\n"},
	{"signed", multi("signed", "\na", "Content-Type: application/pgp-signature\n\nx"), "\na\n"},
	{
		"cut short",
		strings.TrimSuffix(multi("mixed", "\na", attached+"\n\nb"), "\n--=_mixed--\n"),
		"\na\n[The message is damaged or cut short, so some of it may be missing]\n" +
			"\f[Attachment, not read: attachment 1: it is damaged or cut short; get the message again]\n",
	},
}

func TestTheTextOfAMessageWithAnyLineEnds(t *testing.T) {
	for _, c := range messages {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			d, err := Read(t.Context(), []byte(strings.ReplaceAll(c.message, "\n", end)), readInner)
			expect.NoError(t, err)
			expect.Equal(t, c.name, d.Text, c.want)
		}
	}
}

func TestAForwardedAttachmentKeepsItsPlacesAndPictures(t *testing.T) {
	forwarded := "Content-Type: message/rfc822; name=fw\n\n" + multi("related", "\nb", attached+"; filename=c.pdf\n\nx")
	d, err := Read(t.Context(), []byte(multi("mixed", "\na", forwarded)), readInner)
	expect.NoError(t, err)
	at := strings.Index(d.Text, "two")
	want := document.Place{Page: 4, Line: 1, Part: "fw/c.pdf", Box: document.Box{1, 2, 3, 4}, Start: at, End: at + 3}
	expect.Equal(t, "place", expect.One(t, d.Locate(at, at+3)), want)
	drawn, err := d.Render(t.Context(), 4, 100)
	expect.NoError(t, err)
	expect.Equal(t, "the attachment's page", drawn.Bounds().Dx(), 2)
	_, err = d.Render(t.Context(), 2, 100)
	expect.Has(t, fmt.Sprint(err), "page 2 has no picture")
}

func TestWhatIsNoReadableMessageIsRefused(t *testing.T) {
	for message, want := range map[string]string{
		"Dear Kai,\n":            "does not start with an e-mail's headers",
		"From: a\nDear Kai,\n":   "its headers are damaged",
		multi("encrypted", "\n"): "it is encrypted",
		"Content-Type: multipart/mixed; boundary=b\n\ntext": "its parts cannot be found",
	} {
		_, err := Read(t.Context(), []byte(message), readInner)
		expect.Has(t, fmt.Sprint(err), want)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range messages {
		f.Add([]byte(c.message))
	}
	refuse := func(context.Context, string, []byte) (*document.Document, error) { return nil, errors.New("no") }
	f.Fuzz(func(t *testing.T, message []byte) {
		if d, err := Read(t.Context(), message, refuse); err == nil && !utf8.ValidString(d.Text) {
			t.Errorf("got %q", d.Text)
		}
	})
}
