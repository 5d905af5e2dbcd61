package pdf

import (
	"bytes"
	"compress/flate"
	"compress/zlib"
	"errors"
	"io"

	"github.com/conductor/conductor/runtime/document"
)

// cutShort reports whether a file lacks its end. PDFium reads what is left, and shows the lost pages as blank.
func cutShort(data []byte) bool {
	last := bytes.LastIndex(data, []byte("%%EOF"))
	return last < 0 || bytes.Contains(data[last:], []byte(" obj"))
}

// damaged reports whether a page that shows nothing may have lost something. PDFium draws an image or a content stream
// that it cannot decode as nothing.
func (p *page) damaged(d drawing) bool {
	for _, image := range d.images {
		bitmap := p.handle("FPDFImageObj_GetBitmap", image)
		if bitmap == 0 {
			return true
		}
		p.call("FPDFBitmap_Destroy", bitmap)
	}
	encrypted := p.number("FPDF_GetSecurityHandlerRevision", p.document) >= 0
	return !encrypted && len(d.texts) == 0 && p.hasBrokenStream()
}

// brokenStream reports whether a file has a compressed stream that does not unpack. A wrong checksum or a missing end
// does not count, since some programs write those and nothing is lost.
func brokenStream(data []byte) bool {
	budget := int64(document.MaxUnpacked)
	for object := range bytes.SplitSeq(data, []byte("endobj")) {
		entries, stream, _ := bytes.Cut(object, []byte("stream"))
		stream = bytes.TrimLeft(stream, " \r\n")
		packed := bytes.Contains(entries, []byte("/FlateDecode")) && !bytes.Contains(entries, []byte("/ASCII"))
		if !packed || len(stream) == 0 || bytes.HasPrefix(stream, []byte("endstream")) {
			continue
		}
		stream, _, _ = bytes.Cut(stream, []byte("endstream"))
		reader, err := zlib.NewReader(bytes.NewReader(stream))
		if err == nil {
			var size int64
			size, err = io.CopyN(io.Discard, reader, budget)
			budget -= size
		}
		if errors.Is(err, zlib.ErrHeader) || errors.As(err, new(flate.CorruptInputError)) {
			return true
		}
	}
	return false
}
