// Package docx reads a Word file as it stands with all changes accepted. Start at Read, which goes through the
// sections with their headers, footers and notes.
//
//	archive.go    unpacks the parts, and parses them into trees
//	text.go       turns paragraphs and tables into text
//	numbering.go  counts the items of lists
//	objects.go    handles pictures, diagrams and embedded files
//	pages.go      cuts the text into pages
package docx

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/conductor/conductor/runtime/document"
)

type reader struct {
	*archive
	read   document.Reader
	links  map[string]string
	styles styles
	lists  map[string]*list
	notes  map[string]*notes
	// margins has the part of each kind of header and footer, which a section takes over from the one before.
	margins map[string]string
	// shown has the parts and the texts of those that were written, since each is given once.
	shown      map[string]bool
	oddAndEven bool
	// pictures are those of the body. A picture's mark in the text has its index.
	pictures []string
	written  int
}

// notes are the footnotes or the endnotes.
type notes struct {
	byID    map[string]*node
	links   map[string]string
	format  string
	count   int
	waiting []string
}

// Read reads a file, and has read do the same for the files inside it. It adds what it unpacks to unpacked.
func Read(ctx context.Context, data []byte, read document.Reader, unpacked *atomic.Int64) (*document.Document, error) {
	a, err := openArchive(ctx, data, unpacked)
	if err != nil {
		return nil, err
	}
	main := cmp.Or(a.links("")["officeDocument"], "word/document.xml")
	body := a.tree(main).child("body")
	if body == nil {
		return nil, cmp.Or(a.err, damaged(errors.New("it has no body")))
	}
	r := &reader{
		archive: a, read: read, links: a.links(main),
		styles: styles{}, margins: map[string]string{}, shown: map[string]bool{},
	}
	for style := range a.tree(r.links["styles"]).all("style") {
		r.styles[style.get("styleId")] = style
	}
	delete(r.styles, "")
	r.lists = readLists(a.tree(r.links["numbering"]), r.styles)
	settings := a.tree(r.links["settings"])
	r.oddAndEven = settings.child("evenAndOddHeaders").on()
	r.notes = map[string]*notes{
		"footnote": r.readNotes("footnote", cmp.Or(settings.child("footnotePr", "numFmt").value(), "decimal")),
		"endnote":  r.readNotes("endnote", cmp.Or(settings.child("endnotePr", "numFmt").value(), "lowerRoman")),
	}
	return r.document(r.body(body))
}

func (r *reader) body(body *node) []page {
	var p pager
	s := &story{reader: r, links: r.links}
	for _, section := range sections(body) {
		if kind := section.properties.child("type").value(); kind != "continuous" && kind != "nextColumn" {
			p.add(softBreak)
		}
		p.last().head += r.margin(section.properties, "header")
		for _, block := range section.blocks {
			s.element(block)
			if !s.joined {
				p.add(s.out.String())
				s.out.Reset()
				p.addFoot(r.notes["footnote"].take())
			}
		}
		p.add(s.out.String())
		s.out.Reset()
		p.addFoot(r.notes["footnote"].take())
		if section.last {
			p.addFoot(r.notes["endnote"].take())
		}
		p.addFoot(r.margin(section.properties, "footer"))
	}
	return p.pages
}

type section struct {
	blocks     []*node
	properties *node
	last       bool
}

// sections cuts the body after each paragraph that has a section's properties.
func sections(body *node) []section {
	all := []section{{}}
	var add func(*node)
	add = func(parent *node) {
		for _, block := range parent.children {
			if content := block.child("sdtContent"); content != nil {
				add(content)
				continue
			}
			present := &all[len(all)-1]
			present.blocks = append(present.blocks, block)
			if present.properties = block.child("pPr", "sectPr"); present.properties != nil {
				all = append(all, section{})
			}
		}
	}
	add(body)
	all[len(all)-1].properties, all[len(all)-1].last = body.child("sectPr"), true
	return all
}

// margin returns the text of the headers or the footers that a section uses, unless it was given before.
func (r *reader) margin(section *node, kind string) string {
	for reference := range section.all(kind + "Reference") {
		r.margins[kind+cmp.Or(reference.get("type"), "default")] = r.links[reference.get("id")]
	}
	var out string
	used := map[string]bool{"first": section.child("titlePg").on(), "default": true, "even": r.oddAndEven}
	for _, pages := range []string{"first", "default", "even"} {
		part := r.margins[kind+pages]
		if !used[pages] || part == "" || r.shown[part] {
			continue
		}
		text := r.aside(r.tree(part), r.archive.links(part))
		if text != "" && !r.shown[text] {
			out += text + "\n"
		}
		r.shown[part], r.shown[text] = true, true
	}
	return out
}

// aside returns the text of a header, a footer or a note.
func (r *reader) aside(n *node, links map[string]string) string {
	s := &story{reader: r, links: links, margin: true}
	s.children(n)
	return strings.TrimSpace(withoutBreaks(s.out.String()))
}

func (r *reader) readNotes(kind, format string) *notes {
	part := r.links[kind+"s"]
	all := &notes{byID: map[string]*node{}, format: format}
	for note := range r.tree(part).all(kind) {
		all.byID[note.get("id")] = note
	}
	if part != "" {
		all.links = r.archive.links(part)
	}
	return all
}

// note writes a note's mark, and keeps its text for the foot of the page.
func (s *story) note(reference *node) {
	all := s.notes[strings.TrimSuffix(reference.name, "Reference")]
	note := all.byID[reference.get("id")]
	if note == nil {
		return
	}
	delete(all.byID, reference.get("id"))
	text := s.aside(note, all.links)
	if own := reference.get("customMarkFollows"); own != "1" && own != "true" {
		all.count++
		mark := "[" + spell(all.count, all.format) + "]"
		s.write(mark)
		text = mark + " " + text
	}
	all.waiting = append(all.waiting, text+"\n")
}

func (n *notes) take() string {
	text := strings.Join(n.waiting, "")
	n.waiting = nil
	return text
}
