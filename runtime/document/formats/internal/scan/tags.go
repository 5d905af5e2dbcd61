package scan

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"math"
	"slices"

	"golang.org/x/image/tiff"

	"github.com/conductor/conductor/runtime/document"
)

// These numbers are from TIFF 6.0.
const (
	tagSubfileType, tagOrientation, tagXResolution, tagYResolution = 254, 274, 282, 283
	typeShort, typeRational                                        = 3, 5
	headerSize, entrySize                                          = 8, 12
	thumbnailOrMask                                                = 1 | 4
)

func byteOrder(data []byte) (binary.ByteOrder, bool) {
	if bytes.HasPrefix(data, []byte("II*\x00")) {
		return binary.LittleEndian, len(data) >= headerSize
	}
	return binary.BigEndian, bytes.HasPrefix(data, []byte("MM\x00*")) && len(data) >= headerSize
}

// directory is the tags of one picture.
type directory struct {
	data, entries []byte
	order         binary.ByteOrder
	// next is the four bytes that say where the next directory is.
	next []byte
}

func directoryAt(data, pointer []byte) (directory, bool) {
	order, _ := byteOrder(data)
	start := int64(order.Uint32(pointer)) + 2
	if start > int64(len(data)) {
		return directory{}, false
	}
	end := start + entrySize*int64(order.Uint16(data[start-2:]))
	if end+4 > int64(len(data)) {
		return directory{}, false
	}
	return directory{data, data[start:end], order, data[end : end+4]}, true
}

// number returns a tag's value, or 0.
func (d directory) number(tag uint16) float64 {
	for entry := range slices.Chunk(d.entries, entrySize) {
		if d.order.Uint16(entry) != tag {
			continue
		}
		value := d.order.Uint32(entry[8:])
		switch kind := d.order.Uint16(entry[2:]); {
		case kind == typeShort:
			return float64(d.order.Uint16(entry[8:]))
		case kind != typeRational:
			return float64(value)
		case int64(value)+8 <= int64(len(d.data)):
			return float64(d.order.Uint32(d.data[value:])) / float64(max(1, d.order.Uint32(d.data[value+4:])))
		}
	}
	return 0
}

func (d directory) orientation() int {
	if value := d.number(tagOrientation); value <= 8 {
		return int(value)
	}
	return 0
}

// exifOrientation returns that of a JPEG file, or 0.
func exifOrientation(data []byte) int {
	const exifMarker, scanMarker = 0xE1, 0xDA
	rest, ok := bytes.CutPrefix(data, []byte("\xff\xd8"))
	for ok && len(rest) >= 4 && rest[0] == 0xFF && rest[1] != scanMarker {
		end := min(len(rest), 2+max(2, int(binary.BigEndian.Uint16(rest[2:]))))
		if exif, ok := bytes.CutPrefix(rest[4:end], []byte("Exif\x00\x00")); ok && rest[1] == exifMarker {
			if _, ok := byteOrder(exif); ok {
				d, _ := directoryAt(exif, exif[4:])
				return d.orientation()
			}
		}
		rest = rest[end:]
	}
	return 0
}

func tiffFrames(data []byte) ([]frame, error) {
	var frames []frame
	seen := map[string]bool{}
	for pointer := data[4:headerSize]; string(pointer) != "\x00\x00\x00\x00"; {
		d, ok := directoryAt(data, pointer)
		if !ok || seen[string(pointer)] {
			return nil, fmt.Errorf("page %d: %w", len(frames)+1, errDamaged)
		}
		if seen[string(pointer)] = true; len(seen) > document.MaxPages {
			return nil, fmt.Errorf("it has more than the limit of %d pages; split it", document.MaxPages)
		}
		file := startingAt{data, pointer}
		pointer = d.next
		if int(d.number(tagSubfileType))&thumbnailOrMask != 0 {
			continue
		}
		f := frame{orientation: d.orientation(), decode: func() (image.Image, error) { return tiff.Decode(file.open()) }}
		if err := f.measure(tiff.DecodeConfig(file.open())); err != nil {
			return nil, fmt.Errorf("page %d: %w", len(frames)+1, err)
		}
		// A fax has half as many rows to the inch as columns.
		if stretch := d.number(tagXResolution) / d.number(tagYResolution); stretch > 1.5 && stretch < 4.5 {
			f.height = float32(math.Round(float64(f.height) * stretch))
		}
		frames = append(frames, f)
	}
	if frames == nil {
		return nil, errDamaged
	}
	return frames, nil
}

// startingAt is a TIFF file whose header points to another directory, since the decoder reads only the first.
type startingAt struct{ data, pointer []byte }

func (s startingAt) open() io.Reader { return io.NewSectionReader(s, 0, int64(len(s.data))) }

func (s startingAt) ReadAt(p []byte, offset int64) (int, error) {
	n, err := bytes.NewReader(s.data).ReadAt(p, offset)
	for at := max(offset, 4); at < min(offset+int64(n), headerSize); at++ {
		p[at-offset] = s.pointer[at-4]
	}
	return n, err
}
