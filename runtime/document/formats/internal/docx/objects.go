package docx

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/document/formats/internal/picture"
)

// unitsPerPoint converts Word's lengths.
const unitsPerPoint = 12_700

// drawing writes the text of a shape, or a mark for what has none.
func (s *story) drawing(n *node) {
	graphic := n.child("graphic", "graphicData")
	switch {
	case n.child("OLEObject") != nil:
		s.boxes = append(s.boxes, s.embedded(n.child("OLEObject").get("id")))
	case graphic.child("chart") != nil:
		s.write("[Chart, not read]")
	case graphic.child("relIds") != nil:
		// A diagram's text is in a part of its own, which has paragraphs and runs too.
		s.boxes = append(s.boxes, s.aside(s.tree(s.takeLink(graphic.child("relIds").get("dm"))), nil)+"\n")
	default:
		outer := s.extent
		s.extent = n.child("extent")
		s.children(n)
		s.extent = outer
	}
}

func (s *story) markPicture(id string) {
	if id == "" || s.margin {
		return
	}
	s.pictures = append(s.pictures, s.links[id])
	if !isSmall(s.extent) {
		s.write(pictureMark + strconv.Itoa(len(s.pictures)-1) + pictureMark)
	}
}

func isSmall(extent *node) bool {
	width, _ := strconv.Atoi(extent.get("cx"))
	height, _ := strconv.Atoi(extent.get("cy"))
	return extent != nil && picture.Small(float64(width)/unitsPerPoint, float64(height)/unitsPerPoint)
}

// takeLink returns a linked part only once, so that no part can hold itself.
func (s *story) takeLink(id string) string {
	part := s.links[id]
	delete(s.links, id)
	return part
}

// embedded returns the text of a file inside this one, such as a sheet or a web page, or a note that names it.
func (s *story) embedded(id string) string {
	part := s.links[id]
	data := s.bytes(part)
	if len(data) == 0 {
		return "[Linked file, not read]\n"
	}
	d, err := s.read(s.ctx, part, data)
	if err != nil {
		return fmt.Sprintf("[Embedded file, not read: %s: %v]\n", path.Base(part), err)
	}
	s.written += len(d.Text)
	s.write("")
	return strings.NewReplacer(hardBreak, "", softBreak, "", pictureMark, "").Replace(strings.TrimSpace(d.Text)) + "\n"
}
