package pdf

import (
	"bytes"
	"compress/zlib"
	"encoding/ascii85"
	"fmt"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/testdata/support/pdfs"
)

// withStream returns a file with a stream that its second page draws, or that nothing uses.
func withStream(filter string, data []byte, used bool) []byte {
	page := pdfs.Lines("Footer")
	if used {
		page.Entries = "/Contents[99 0 R 6 0 R]"
	}
	object := fmt.Sprintf("99 0 obj\n<</Filter%s/Length %d>>\nstream\n%s\nendstream\nendobj\n", filter, len(data), data)
	return bytes.Replace(pdfs.Write(pdfs.Lines("First"), page), []byte("xref\n"), []byte(object+"xref\n"), 1)
}

func TestDamageToAPartOfAPage(t *testing.T) {
	var packed bytes.Buffer
	w, _ := zlib.NewWriterLevel(&packed, zlib.NoCompression)
	_, _ = w.Write([]byte("BT /F 12 Tf 72 734 Td (Total 12.50) Tj ET"))
	_ = w.Flush()
	flushed := bytes.Clone(packed.Bytes())
	_ = w.Close()
	whole := packed.Bytes()
	changed := bytes.Replace(whole, []byte("12.50"), []byte("72.50"), 1)
	ascii := func(data []byte) []byte {
		text := make([]byte, ascii85.MaxEncodedLen(len(data)))
		return append(text[:ascii85.Encode(text, data)], "~>"...)
	}
	const flate, both = "/FlateDecode", "[/ASCII85Decode/FlateDecode]"
	const text, damaged = "First\n\fTotal 12.50\nFooter\n", "page 2: it is damaged; get the file again"
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"whole":           {withStream(both, ascii(whole), true), text},
		"no checksum":     {withStream(flate, whole[:len(whole)-4], true), text},
		"no last block":   {withStream(flate, flushed, true), text},
		"a changed digit": {withStream(flate, changed, true), damaged},
		"in ASCII85":      {withStream(both, ascii(changed), true), damaged},
		"cut":             {withStream(flate, whole[:40], true), damaged},
		"not in use":      {withStream(flate, changed, false), "First\n\fFooter\n"},
	} {
		d, err := Read(t.Context(), "", c.data)
		got := fmt.Sprint(err)
		if err == nil {
			got = d.Text
		}
		if got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestDamageToAPartOfAScan(t *testing.T) {
	withoutTesseract(t)
	data := pdfs.Write(pdfs.Page{Image: pdfs.Scan(pdfs.Lines("Total 12.50"))})
	copy(data[bytes.Index(data, []byte("endstream"))-200:], "damaged")
	if _, err := Read(t.Context(), "", data); err == nil || !strings.HasPrefix(err.Error(), "page 1: it is damaged") {
		t.Errorf("got %v", err)
	}
}

func TestTheLimitOfAStream(t *testing.T) {
	// A flushed block of zeros can be repeated, which is quicker than packing them all.
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write(make([]byte, 1<<20))
	_ = w.Flush()
	for extra, want := range []string{"<nil>", "a part of it unpacks to more than the limit of 512 MiB"} {
		blocks := bytes.Repeat(packed.Bytes()[2:], document.MaxUnpacked>>20-1+extra)
		_, err := markBroken(withStream("/FlateDecode", append(bytes.Clone(packed.Bytes()), blocks...), true))
		if !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
