package support

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/ground"
	"github.com/conductor/conductor/runtime/internal/text/quote"
	"github.com/conductor/conductor/runtime/value"
)

// Passage is one of a source's values as text, or a part of that.
type Passage struct {
	// Path says where the value stands in the source, such as `.terms`.
	Path  string
	Whole string
	text.Span
	// Repeated is set for a quote whose words stand elsewhere in the source too.
	Repeated bool

	// order counts the source's values.
	order int
}

// Text returns the passage's own part of the value.
func (p Passage) Text() string { return p.Of(p.Whole) }

func (p Passage) within(start, end int) Passage {
	p.Span = text.Span{Start: p.Start + start, End: p.Start + end}
	return p
}

// Source returns a passage for each string, number, boolean and nil in a value.
func Source(v value.Value) []Passage { return passages(nil, "", v) }

func passages(all []Passage, path string, v value.Value) []Passage {
	switch v := v.(type) {
	case *value.Object:
		for key, member := range v.All() {
			all = passages(all, path+memberStep(key), member)
		}
	case []value.Value:
		for i, item := range v {
			all = passages(all, value.Item(path, i), item)
		}
	case string:
		all = append(all, Passage{Path: path, Whole: v, Span: text.Span{End: len(v)}, order: len(all)})
	default:
		all = passages(all, path, string(value.Marshal(v)))
	}
	return all
}

func (p Passage) size() int {
	const framing = 20
	return p.End - p.Start + len(p.Path) + framing
}

func sizeOfSource(source []Passage) int {
	size := 0
	for _, p := range source {
		size += p.size()
	}
	return size
}

// cutPoint returns where to end a start of s that has at most limit bytes: at a line's end, a full stop or a space,
// if there is one in the second half.
func cutPoint(s string, limit int) int {
	if len(s) <= limit {
		return len(s)
	}
	for _, mark := range []string{"\n", ". ", "。", " "} {
		if i := strings.LastIndex(s[:limit], mark); i > limit/2 {
			return i + len(mark)
		}
	}
	return runeStart(s, limit)
}

// runeStart returns the offset of the character that byte i belongs to.
func runeStart(s string, i int) int {
	for i > 0 && i < len(s) && !utf8.RuneStart(s[i]) {
		i--
	}
	return i
}

// wordStart returns the offset of the first word that starts at byte i or a little after it.
func wordStart(s string, i int) int {
	const longestWord = 30
	if gap := strings.IndexAny(s[i:min(len(s), i+longestWord)], " \n"); gap >= 0 && i > 0 {
		return i + gap + 1
	}
	return runeStart(s, i)
}

// splitSource returns parts of about room bytes. Where a text is cut, the parts overlap.
func splitSource(source []Passage, room int) [][]Passage {
	overlap := min(room/8, 500)
	var parts [][]Passage
	var part []Passage
	left := room
	for _, p := range source {
		for p.size() > left {
			if left > room/2 && len(p.Text()) > left {
				end := cutPoint(p.Text(), left)
				part = append(part, p.within(0, end))
				p = p.within(min(wordStart(p.Text(), end-overlap), end), len(p.Text()))
			} else if len(part) == 0 {
				break
			}
			parts, part, left = append(parts, part), nil, room
		}
		part = append(part, p)
		left -= p.size()
	}
	return append(parts, part)
}

// excerpts returns the quotes with the text around them, in the source's order. Those that touch become one.
func excerpts(quotes []Passage, around int) []Passage {
	sorted := slices.Clone(quotes)
	slices.SortFunc(sorted, func(a, b Passage) int { return cmp.Or(a.order-b.order, a.Start-b.Start) })
	var all []Passage
	for _, q := range sorted {
		q.Start = min(q.Start, wordStart(q.Whole, max(0, q.Start-around)))
		q.End = max(q.End, wordStart(q.Whole, min(len(q.Whole), q.End+around)))
		if last := len(all) - 1; last >= 0 && all[last].order == q.order && all[last].End >= q.Start {
			all[last].End = max(all[last].End, q.End)
		} else {
			all = append(all, q)
		}
	}
	return all
}

// window returns what lies between two shares of the source, from 0 to 1.
func window(source []Passage, from, to float64) []Passage {
	total := float64(sizeOfSource(source))
	start, end := int(from*total), int(to*total)
	var within []Passage
	for _, p := range source {
		s := p.Text()
		if start < p.size() && end > 0 {
			within = append(within, p.within(runeStart(s, min(max(start, 0), len(s))), runeStart(s, min(end, len(s)))))
		}
		start, end = start-p.size(), end-p.size()
	}
	return within
}

// finder looks for quotes in the passages that a model was shown.
type finder struct {
	source []Passage
	// quotes has a finder for each passage.
	quotes []*quote.Finder
}

// find returns where a quote stands. The checker has read what it leaves out with three dots, and may quote any
// number of places, so each piece counts as a quote of its own.
func (f *finder) find(quoted string) ([]Passage, bool) {
	if found := f.findWhole(quoted); found != nil {
		return found, true
	}
	var all []Passage
	for _, piece := range quote.Pieces(quoted) {
		found := f.findWhole(piece)
		if found == nil {
			return nil, false
		}
		all = append(all, found...)
	}
	return all, all != nil
}

// findWhole prefers the passage that has the very same characters.
func (f *finder) findWhole(quoted string) []Passage {
	for _, p := range f.source[len(f.quotes):] {
		f.quotes = append(f.quotes, quote.NewFinder(ground.New(p.Text())))
	}
	for _, look := range []func(*quote.Finder, string) []quote.Place{(*quote.Finder).Verbatim, (*quote.Finder).Whole} {
		var found []Passage
		places := 0
		for i := 0; i < len(f.source) && places < 2; i++ {
			in := look(f.quotes[i], quoted)
			if places += len(in); found != nil || in == nil {
				continue
			}
			for _, span := range in[0] {
				found = append(found, f.source[i].within(span.Start, span.End))
			}
		}
		if found != nil {
			found[0].Repeated = places > 1
			return found
		}
	}
	return nil
}
