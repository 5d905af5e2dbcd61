package pdf

import (
	"bytes"
	"compress/flate"
	"context"
	"encoding/ascii85"
	"encoding/binary"
	"fmt"
	"hash/adler32"
	"io"
	"slices"

	"github.com/conductor/conductor/runtime/document"
)

// cutShort reports whether a file lacks its end. PDFium reads what is left, and shows the lost pages as blank.
func cutShort(data []byte) bool {
	last := bytes.LastIndex(data, []byte("%%EOF"))
	return last < 0 || bytes.Contains(data[last:], []byte(" obj"))
}

// lostName marks a square that is drawn in place of a broken stream.
const lostName = "Lost"

// checkStreams refuses a file with a page whose content does not unpack, of which PDFium would show a part or nothing.
// PDFium does not tell which streams a page has, so it is given a copy in which each broken one draws a mark.
func (f *file) checkStreams(ctx context.Context, data []byte) error {
	encrypted := false
	err := f.step(ctx, func() error {
		encrypted = f.number("FPDF_GetSecurityHandlerRevision", f.document) >= 0
		return nil
	})
	if err != nil || encrypted {
		return err
	}
	marked, err := markBroken(data)
	if err != nil || marked == nil {
		return err
	}
	f.hasBrokenStream = true
	other := &file{instance: f.instance}
	if err := other.step(ctx, func() error { return other.load(marked) }); err != nil {
		return err
	}
	for number := 1; number <= other.pages && err == nil; number++ {
		err = other.onPage(ctx, number, func(p *page) error {
			if slices.ContainsFunc(p.drawing().paths, p.isLost) {
				return errDamagedPage
			}
			return nil
		})
	}
	return err
}

func (p *page) isLost(object uint64) bool {
	marks := p.count("FPDFPageObj_CountMarks", object)
	if marks == 0 {
		return false
	}
	const size = 2 * (len(lostName) + 1)
	clear(p.bytes(p.out, size))
	p.call("FPDFPageObjMark_GetName", p.handle("FPDFPageObj_GetMark", object, marks-1), p.out, uint64(size), p.out+64)
	return string(bytes.ReplaceAll(p.bytes(p.out, size), []byte{0}, nil)) == lostName
}

// markBroken returns a copy of a file with a mark in place of each broken stream, or nil if there is none.
func markBroken(data []byte) (marked []byte, err error) {
	var u unpacker
	next := 0
	for object := range bytes.SplitAfterSeq(data, []byte("endobj")) {
		start := next
		next += len(object)
		entries, stream, _ := bytes.Cut(object, []byte("stream"))
		stream, _, _ = bytes.Cut(stream, []byte("endstream"))
		if !mayBeContent(entries) || u.total > 2*document.MaxUnpacked {
			continue
		}
		before := u.total
		broken := u.broken(bytes.TrimLeft(stream, " \r\n"), bytes.Contains(entries, []byte("/ASCII85Decode")))
		if u.total-before > document.MaxUnpacked {
			return nil, fmt.Errorf("a part of it unpacks to more than the limit of %d MiB; %s",
				document.MaxUnpacked>>20, printAgain)
		}
		if !broken {
			continue
		}
		if marked == nil {
			marked = bytes.Clone(data)
		}
		copy(marked[start:], bytes.ReplaceAll(entries, []byte("/Filter"), []byte("/Unused")))
		place := marked[start+len(entries)+len("stream"):][:len(stream)]
		copy(place, bytes.Repeat([]byte("\n"), len(place)))
		copy(place, "\n/"+lostName+" BMC 0 0 1 1 re f")
	}
	return marked, nil
}

// mayBeContent reports whether a stream is packed in a way that can be checked, and may be what a page draws.
func mayBeContent(entries []byte) bool {
	has := func(name string) bool { return bytes.Contains(entries, []byte(name)) }
	other := has("/Length1") || has("/ObjStm") || has("/XRef") || has("/EmbeddedFile") || has("/Subtype")
	return has("/FlateDecode") && !has("/ASCIIHexDecode") && (!other || has("/BBox"))
}

// unpacker checks compressed streams, and counts the bytes that they give.
type unpacker struct {
	reader io.ReadCloser
	buffer []byte
	total  int64
}

// broken reports whether a stream does not unpack to what was packed. Some programs leave out the last block or the
// checksum, by which nothing is lost. But a wrong checksum is often the only sign of changed digits.
func (u *unpacker) broken(stream []byte, ascii bool) bool {
	if ascii {
		stream, _, _ = bytes.Cut(bytes.TrimPrefix(stream, []byte("<~")), []byte("~"))
		var err error
		if stream, err = io.ReadAll(ascii85.NewDecoder(bytes.NewReader(stream))); err != nil {
			return true
		}
	}
	if len(bytes.TrimSpace(stream)) <= 2 {
		return false
	}
	if stream[0]&0x0F != 8 || binary.BigEndian.Uint16(stream)%31 != 0 {
		return true // not zlib's header
	}
	rest, sum := bytes.NewBuffer(stream[2:]), adler32.New()
	if u.reader == nil {
		u.reader, u.buffer = flate.NewReader(nil), make([]byte, 32<<10)
	}
	_ = u.reader.(flate.Resetter).Reset(rest, nil) // it cannot fail
	size, err := io.CopyBuffer(sum, io.LimitReader(u.reader, document.MaxUnpacked+1), u.buffer)
	u.total += size
	if err != nil {
		const flushed = "\x00\x00\xff\xff"
		return !bytes.HasSuffix(bytes.TrimRight(stream, " \r\n"), []byte(flushed))
	}
	return len(bytes.TrimRight(rest.Bytes(), " \r\n\x00")) >= 4 && !bytes.HasPrefix(rest.Bytes(), sum.Sum(nil))
}

// brokenImage reports whether an image does not unpack, of which PDFium would draw only the top.
func (p *page) brokenImage(image uint64) bool {
	const filter = "FlateDecode\x00"
	if p.number("FPDFImageObj_GetImageFilter", image, 0, p.out, 64) != len(filter) ||
		string(p.bytes(p.out, len(filter))) != filter {
		return false
	}
	size := p.count("FPDFImageObj_GetImageDataRaw", image, 0, 0)
	buffer := p.allocate(int(size) + 1)
	p.call("FPDFImageObj_GetImageDataRaw", image, buffer, size)
	var u unpacker
	broken := u.broken(p.bytes(buffer, int(size)), false) && u.total <= document.MaxUnpacked
	p.call("free", buffer)
	return broken
}

// damaged reports whether a page that shows nothing may have lost something. PDFium draws an image that it cannot
// decode as nothing.
func (p *page) damaged(d drawing) bool {
	for _, image := range d.images {
		bitmap := p.handle("FPDFImageObj_GetBitmap", image)
		if bitmap == 0 {
			return true
		}
		p.call("FPDFBitmap_Destroy", bitmap)
	}
	return len(d.texts) == 0 && p.hasBrokenStream
}
