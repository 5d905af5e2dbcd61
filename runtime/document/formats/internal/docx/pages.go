package docx

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/formats/internal/flow"
	"github.com/conductor/conductor/runtime/document/formats/internal/picture"
)

// These marks stand in the text until it is cut into pages. XML cannot hold their characters.
const (
	hardBreak = "\x01"
	// softBreak starts a page unless one has just started. Word marks a page that follows a hard break too.
	softBreak = "\x02"
	// pictureMark stands on both sides of a picture's index.
	pictureMark = "\x03"
)

func withoutBreaks(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, softBreak, ""), hardBreak, "\n")
}

type page struct {
	head       string
	body, foot []byte
	filled     bool
}

type pager struct{ pages []page }

func (p *pager) last() *page {
	if p.pages == nil {
		p.pages = []page{{}}
	}
	return &p.pages[len(p.pages)-1]
}

// add takes whole paragraphs.
func (p *pager) add(text string) {
	for started := false; len(p.pages) <= document.MaxPages; {
		at := strings.IndexAny(text, hardBreak+softBreak)
		if at < 0 {
			at = len(text)
		}
		last := p.last()
		last.body = append(last.body, text[:at]...)
		if strings.TrimSpace(text[:at]) != "" {
			last.filled, started = true, true
		}
		if at == len(text) {
			return
		}
		if text[at] == hardBreak[0] || last.filled {
			next := page{}
			// Notes must not come between the halves of a sentence, which may be quoted.
			if started && text[at] == softBreak[0] && !strings.HasSuffix(text[:at], "\n") {
				next.foot, last.foot = last.foot, nil
			}
			p.pages = append(p.pages, next)
		}
		text = text[at+1:]
	}
}

func (p *pager) addFoot(text string) { p.last().foot = append(p.last().foot, text...) }

// document reads the pictures of the pages that have no text, and marks the others.
func (r *reader) document(pages []page) (*document.Document, error) {
	hasText := slices.ContainsFunc(pages, func(p page) bool {
		text, _ := r.cutPictures(p, "")
		return text != ""
	})
	onlySmall := !slices.ContainsFunc(pages, func(p page) bool { return p.filled })
	var b flow.Builder
	for i, p := range pages {
		text, pictures := r.cutPictures(p, "")
		if onlySmall && i == 0 {
			pictures = r.pictures
		}
		if text != "" || pictures == nil {
			text, _ = r.cutPictures(p, picture.Mark(""))
			b.Page(document.Page{})
			b.Write(tidy(p.head + "\n" + text + "\n\n" + string(p.foot)))
			continue
		}
		for _, part := range pictures {
			if err := r.picture(&b, part, p.head); err != nil && !hasText {
				return nil, cmp.Or(r.err, fmt.Errorf("it has only pictures, and %s was not read: %w", part, err))
			}
			p.head = ""
		}
		b.EndLine()
		b.Write(tidy(string(p.foot)))
	}
	if r.err != nil {
		return nil, r.err
	}
	return b.Document()
}

// cutPictures returns a page's body with something else in place of its pictures, and their parts.
func (r *reader) cutPictures(p page, instead string) (string, []string) {
	var pictures []string
	pieces := strings.Split(string(p.body), pictureMark)
	for i := 1; i < len(pieces); i += 2 {
		index, _ := strconv.Atoi(pieces[i])
		pictures, pieces[i] = append(pictures, r.pictures[index]), instead
	}
	if text := strings.Join(pieces, ""); strings.TrimSpace(text) != "" {
		return text, pictures
	}
	return "", pictures
}

// picture adds a picture as a page, or a page that says why it was not read.
func (r *reader) picture(b *flow.Builder, part, head string) error {
	var d *document.Document
	err := errors.New("it is missing from the file")
	if data := r.bytes(part); len(data) > 0 {
		// Under a picture's name, a drawing in SVG is refused and not read as text.
		d, err = r.read(r.ctx, strings.TrimSuffix(part, path.Ext(part))+".png", data)
	}
	if err != nil {
		b.Page(document.Page{})
		b.Write(head + picture.Mark(err.Error()) + "\n")
		return err
	}
	b.Append(d, "", head)
	return nil
}

// tidy drops the spaces at the ends of lines, and keeps one empty line of several.
func tidy(text string) string {
	var out strings.Builder
	gap := false
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \t\n\u00a0"); line == "" {
			gap = out.Len() > 0
			continue
		}
		if gap {
			out.WriteString("\n")
		}
		out.WriteString(line + "\n")
		gap = false
	}
	return out.String()
}
