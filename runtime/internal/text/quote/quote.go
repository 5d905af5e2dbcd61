// Package quote finds where a text has the words that someone quotes from it. Start at Finder.Find.
//
//	pages.go      follows a quote over a page break
//	negations.go  knows the words that a quote must not leave out
package quote

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/ground"
)

// Place is where a quote stands. It has several spans if an ellipsis or a page break interrupts it.
type Place []text.Span

// Extent returns the span from the quote's first word to its last.
func (p Place) Extent() text.Span { return text.Span{Start: p[0].Start, End: p[len(p)-1].End} }

// Finder looks for quotes in one text, in which a form feed starts each page after the first.
type Finder struct {
	source *ground.Source
	pages  func() *pages
}

// NewFinder returns a finder for a text.
func NewFinder(source *ground.Source) *Finder {
	return &Finder{source, sync.OnceValue(func() *pages { return readPages(source.Text) })}
}

const (
	// longestGap is the most characters that an ellipsis may stand for.
	longestGap = 400
	// mostPlaces bounds the work on words that a text has again and again.
	mostPlaces = 10_000
)

var errAbsent = errors.New("is not in the text; copy its words exactly")

// Find returns the places of a quote, in order. If there is none, the error completes a sentence about the quote.
func (f *Finder) Find(quote string) ([]Place, error) {
	places := f.Whole(quote)
	if places == nil {
		var err error
		if places, err = f.withGaps(Pieces(quote)); err != nil {
			return nil, err
		}
	}
	cutOff := ""
	places = slices.DeleteFunc(places, func(p Place) bool {
		word := negationBefore(f.source.Text, p[0].Start)
		cutOff = max(cutOff, word)
		return word != ""
	})
	if len(places) == 0 {
		return nil, fmt.Errorf("leaves out the %q before it", cutOff)
	}
	return places, nil
}

var ellipsis = text.Pattern(`[\[(]?(?:…+|⋯+|\.(?: ?\.){2,})[\])]?`)

// Pieces returns the parts of a quote between its ellipses.
func Pieces(quote string) []string {
	return slices.DeleteFunc(ellipsis().Split(quote, -1), func(piece string) bool {
		return !strings.ContainsFunc(piece, text.IsWordRune)
	})
}

// withGaps finds pieces that follow each other closely, with no negation between them.
func (f *Finder) withGaps(pieces []string) ([]Place, error) {
	var places []Place
	for i, piece := range pieces {
		next := f.Whole(piece)
		if next == nil {
			return nil, errAbsent
		}
		if i == 0 {
			places = next
			continue
		}
		var err error
		if places, err = f.join(places, next); err != nil {
			return nil, err
		}
	}
	if places == nil {
		return nil, errAbsent
	}
	return places, nil
}

// join continues each place with the first of next that follows it.
func (f *Finder) join(places, next []Place) ([]Place, error) {
	var joined []Place
	fault := fmt.Errorf("has pieces out of order or over %d characters apart; give each as a quote of its own", longestGap)
	for _, p := range places {
		end := p.Extent().End
		i := sort.Search(len(next), func(i int) bool { return next[i][0].Start >= end })
		if i == len(next) || next[i][0].Start-end > 4*utf8.UTFMax*longestGap {
			continue
		}
		gap := f.pages().body(text.Span{Start: end, End: next[i][0].Start})
		if utf8.RuneCountInString(strings.Join(strings.Fields(gap), " ")) > longestGap {
			continue
		}
		if word := negationIn(gap); word != "" {
			fault = fmt.Errorf("leaves out %q; quote that part too", word)
		} else {
			joined = append(joined, slices.Concat(p, next[i]))
		}
	}
	if joined == nil {
		return nil, fault
	}
	return joined, nil
}

// Whole returns the places that have all the words of a quote in a row. People and models mend spacing, case,
// quotation marks and broken words as they copy, and pass over what stands between two pages.
func (f *Finder) Whole(quote string) []Place {
	bare := strings.TrimLeft(strings.TrimRight(strings.TrimSpace(quote), ".…"+marks), marks)
	if !strings.ContainsFunc(bare, text.IsWordRune) {
		return f.Verbatim(quote)
	}
	places := f.Verbatim(quote)
	spans := f.source.FindAll(bare)
	verbatim := text.Overlapping(extents(places))
	for _, span := range spans[:min(len(spans), mostPlaces)] {
		if !verbatim(span) {
			places = append(places, Place{span})
		}
	}
	places = append(places, f.pages().across(bare)...)
	slices.SortStableFunc(places, func(a, b Place) int { return a[0].Start - b[0].Start })
	return places
}

const marks = ",;:!?\"'“”‘’„«»「」。 "

func extents(places []Place) []text.Span {
	spans := make([]text.Span, len(places))
	for i, p := range places {
		spans[i] = p.Extent()
	}
	return spans
}

// Verbatim returns the places that have the very same characters, and not as a part of a longer word or number.
func (f *Finder) Verbatim(quote string) []Place {
	s, quote := f.source.Text, strings.TrimSpace(quote)
	var places []Place
	for from, tries := 0, 0; quote != "" && tries < mostPlaces; tries++ {
		i := strings.Index(s[from:], quote)
		if i < 0 {
			break
		}
		at := text.Span{Start: from + i, End: from + i + len(quote)}
		if from = at.Start + 1; !cuts(s, at.Start) && !cuts(s, at.End) {
			places, from = append(places, Place{at}), at.End
		}
	}
	return places
}

// cuts reports whether a byte lies within a word or a number: "safe" is not in "unsafe", "can" not in "can't", and
// "5 m" not in "1.5 m" or "-5 m".
func cuts(s string, at int) bool {
	inWord := func(r rune) bool { return text.IsWordRune(r) && !text.Unspaced(r) }
	before, after := text.RuneBefore(s, at), text.RuneAt(s, at)
	earlier, later := text.RuneBefore(s, at-utf8.RuneLen(before)), text.RuneAt(s, at+utf8.RuneLen(after))
	switch {
	case unicode.IsDigit(after) && (before == '.' || before == ','):
		return unicode.IsDigit(earlier)
	case unicode.IsDigit(after) && (before == '-' || before == '−'):
		return !text.IsWordRune(earlier)
	case unicode.IsDigit(before) && (after == '.' || after == ','):
		return unicode.IsDigit(later)
	case before == 'n' && text.IsApostrophe(after):
		return later == 't'
	}
	return inWord(before) && inWord(after)
}

// Context returns the sentences that a place is in, and those near them.
func (f *Finder) Context(p Place) string {
	const around = 400
	s, at := f.source.Text, p.Extent()
	start, end := max(0, at.Start-around), min(len(s), at.End+around)
	if start > 0 {
		start += text.FirstBreak(s[start : at.Start-around/2])
	}
	if end < len(s) {
		end = at.End + text.LastBreak(s[at.End:], around)
	}
	return strings.TrimSpace(s[start:end])
}
