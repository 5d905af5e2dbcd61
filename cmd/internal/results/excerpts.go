package results

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/value"
)

// These count code points. A text is shown whole up to wholeText. Of a longer one the page has what is near its
// marks, or else its start.
const (
	wholeText = 3000
	nearMark  = 300
	textStart = 10000
	// maxTexts bounds those of a row that have no mark.
	maxTexts = 30
)

// sourceText is a value of the input, or the text of a document.
type sourceText struct {
	Name string
	// Folded says that pictures show it already.
	Folded bool
	Pieces []piece

	path     string
	document *document.Document
	text     []rune
	found    []found
}

type found struct {
	value      *shownValue
	start, end int
}

// piece is a run of text that the same values stand on, or a gap of so many characters.
type piece struct {
	Text, ID  string
	Values    []*shownValue
	Ambiguous bool
	Gap       int
}

func textsOf(row Row) []*sourceText {
	var texts []*sourceText
	add := func(path, text string) {
		texts = append(texts, &sourceText{Name: within("input", path), path: path, text: []rune(text)})
	}
	var walk func(path string, v value.Value)
	walk = func(path string, v value.Value) {
		object, _ := v.(*value.Object)
		list, _ := v.([]value.Value)
		switch {
		case object.Len() > 0:
			for key, member := range object.All() {
				walk(value.Member(path, key), member)
			}
		case slices.ContainsFunc(list, isLong):
			for i, item := range list {
				walk(value.Item(path, i), item)
			}
		default:
			add(path, cellOf(v).Text)
		}
	}
	if input, err := value.Parse(row.Input); err == nil {
		walk("input", input)
	} else if row.Input != nil {
		add("input", strings.ToValidUTF8(string(row.Input), "\uFFFD"))
	}
	for _, d := range row.Documents {
		text := []rune(d.Text)
		at := slices.IndexFunc(texts, func(t *sourceText) bool { return t.document == nil && slices.Equal(t.text, text) })
		if at < 0 {
			at, texts = len(texts), append(texts, &sourceText{text: text})
		}
		texts[at].Name, texts[at].document = d.Name, d
	}
	return texts
}

// isLong tells an element that needs a place of its own from one of a list of words, which is shown on one line.
func isLong(v value.Value) bool { return len(cellOf(v).Text) > 40 }

// markInText marks a quote only where a text really has it. If none does, as when a rule searched what it had
// computed, the quote is shown alone.
func (s *sourceView) markInText(v *shownValue, q quote) {
	// A quote from a passage counts from the passage's start, but its places count the bytes of the whole document.
	if d := s.documentOf(q); d != nil {
		start := q.places[0].Start - (len(q.text) - len(strings.TrimLeft(q.text, "\r\n\f")))
		if 0 <= start && start < len(d.Text) && strings.HasPrefix(d.Text[start:], q.text) && q.places[0].End > 0 {
			q.start = utf8.RuneCountInString(d.Text[:start])
			q.end = q.start + utf8.RuneCountInString(q.text)
		}
	}
	has := func(t *sourceText) bool {
		named := t.path == q.source || t.document != nil && t.document.Name == q.file
		return named && 0 <= q.start && q.start < q.end && q.end <= len(t.text) && string(t.text[q.start:q.end]) == q.text
	}
	if at := slices.IndexFunc(s.Texts, has); at >= 0 {
		s.Texts[at].found = append(s.Texts[at].found, found{v, q.start, q.end})
		s.marks++
		return
	}
	text := []rune(q.text)
	s.Texts = append(s.Texts, &sourceText{Name: "Found in " + q.source, text: text, found: []found{{v, 0, len(text)}}})
}

// finishTexts cuts the texts into pieces, and puts those with marks first.
func (s *sourceView) finishTexts() {
	var marked, others []*sourceText
	for _, t := range s.Texts {
		if t.found != nil {
			marked = append(marked, t)
			continue
		}
		t.Folded = slices.ContainsFunc(s.Pictures, func(p *picture) bool { return p.document == t.document })
		others = append(others, t)
	}
	if len(others) > maxTexts {
		others = others[:maxTexts]
		s.Notes = append(s.Notes, "The input has further values, which are not shown.")
	}
	s.Texts = slices.Concat(marked, others)
	for _, t := range s.Texts {
		s.cut(t)
	}
}

func (s *sourceView) cut(t *sourceText) {
	if t.found == nil {
		shown := min(len(t.text), textStart)
		t.Pieces = []piece{{Text: plain(t.text[:shown])}, {Gap: len(t.text) - shown}}
		return
	}
	edges := []int{0, len(t.text)}
	for _, f := range t.found {
		edges = append(edges, f.start, f.end)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	for i, end := range edges[1:] {
		start := edges[i]
		var p piece
		for _, f := range t.found {
			if f.start <= start && end <= f.end {
				p.Values, p.Ambiguous = append(p.Values, f.value), p.Ambiguous || f.value.Ambiguous
			}
		}
		if p.Values == nil {
			t.Pieces = append(t.Pieces, t.between(start, end)...)
			continue
		}
		p.Text, p.ID = plain(t.text[start:end]), s.newMark(p.Values...)
		t.Pieces = append(t.Pieces, p)
	}
}

// between returns what is shown of the text between two marks.
func (t *sourceText) between(start, end int) []piece {
	from, to := start+nearMark, end-nearMark
	if start == 0 {
		from = 0
	}
	if end == len(t.text) {
		to = end
	}
	if len(t.text) <= wholeText || to-from < nearMark {
		return []piece{{Text: plain(t.text[start:end])}}
	}
	return []piece{{Text: plain(t.text[start:from])}, {Gap: to - from}, {Text: plain(t.text[to:end])}}
}

// plain shows a page break as an empty line.
func plain(text []rune) string { return strings.ReplaceAll(string(text), "\f", "\n") }
