package ground

import (
	"index/suffixarray"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

type tokens = iter.Seq2[string, text.Span]

// stream is a text's tokens with a NUL around each, so that finding whole
// tokens is finding a substring.
type stream struct {
	joined   string
	starts   []int32    // of each token in joined
	spans    [][2]int32 // of each token in the text
	searches int
	suffixes *suffixarray.Index
}

const (
	// A few searches cost less than an index. After these, each costs a logarithm.
	scansBeforeIndex = 64
	// Of the places where a value occurs, this many are tried.
	mostPlaces = 64
)

func newStream(all tokens) *stream {
	s := &stream{}
	var joined strings.Builder
	for token, span := range all {
		s.starts = append(s.starts, int32(joined.Len()))
		s.spans = append(s.spans, [2]int32{int32(span.Start), int32(span.End)})
		joined.WriteByte(0)
		joined.WriteString(token)
	}
	joined.WriteByte(0)
	s.joined = joined.String()
	return s
}

// find returns a place where the wanted tokens occur in a row, and that fits.
func (s *stream) find(wanted *stream, fits func(text.Span) bool) (text.Span, bool) {
	if len(wanted.spans) == 0 {
		return text.Span{}, false
	}
	for at := range s.occurrences(wanted.joined) {
		first, _ := slices.BinarySearch(s.starts, int32(at))
		span := text.Span{Start: int(s.spans[first][0]), End: int(s.spans[first+len(wanted.spans)-1][1])}
		if fits(span) {
			return span, true
		}
	}
	return text.Span{}, false
}

func (s *stream) occurrences(wanted string) iter.Seq[int] {
	s.searches++
	if s.searches > scansBeforeIndex && len(s.joined) > 1024 {
		if s.suffixes == nil {
			s.suffixes = suffixarray.New([]byte(s.joined))
		}
		return slices.Values(s.suffixes.Lookup([]byte(wanted), mostPlaces))
	}
	return func(yield func(int) bool) {
		at := 0
		for range mostPlaces {
			i := strings.Index(s.joined[at:], wanted)
			if i < 0 || !yield(at+i) {
				return
			}
			at += i + 1
		}
	}
}

// unwrappedTokens joins a word that a hyphen breaks at the end of a line.
func unwrappedTokens(s string) tokens {
	const softHyphen, longestWord = '\u00AD', 128
	return func(yield func(string, text.Span) bool) {
		var held string
		var place text.Span
		for token, span := range text.Tokens(s) {
			gap := s[place.End:span.Start]
			broken := strings.Contains(gap, "\n") &&
				(text.IsDash(text.RuneAt(gap, 0)) || text.RuneBefore(s, place.End) == softHyphen)
			if broken && held != "" && len(held) < longestWord && unicode.IsLetter(text.RuneAt(token, 0)) {
				held += token
				place.End = span.End
				continue
			}
			if held != "" && !yield(held, place) {
				return
			}
			held, place = token, span
		}
		if held != "" {
			yield(held, place)
		}
	}
}

// valueMark keeps the token of a value apart from those of the text.
const valueMark = "\x01"

// valuedTokens gives each plain date and number as one token, whatever its spelling.
func (src *Source) valuedTokens() tokens {
	type typed struct {
		text.Span
		token string
	}
	var all []typed
	for _, d := range src.Dates() {
		if d.Plain {
			all = append(all, typed{d.Span, valueMark + d.Readings[0]})
		}
	}
	for _, n := range src.Numbers() {
		if n.Clock != "" {
			all = append(all, typed{n.Span, valueMark + n.Readings[0] + "@" + n.Clock})
		} else if !isPadded(n.Of(src.Text)) && (!n.Weak || n.Spelled) {
			all = append(all, typed{n.Span, valueMark + n.Readings[0]})
		}
	}
	slices.SortStableFunc(all, func(a, b typed) int { return a.Start - b.Start })
	return func(yield func(string, text.Span) bool) {
		at := 0
		for _, t := range append(all, typed{Span: text.Span{Start: len(src.Text)}}) {
			if t.Start < at {
				continue
			}
			for token, span := range text.Tokens(src.Text[at:t.Start]) {
				if !yield(token, text.Span{Start: at + span.Start, End: at + span.End}) {
					return
				}
			}
			at = t.End
			if t.token == "" || !yield(t.token, t.Span) {
				return
			}
		}
	}
}
