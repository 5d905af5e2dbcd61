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
		s.starts, s.spans = append(s.starts, int32(joined.Len())), append(s.spans, [2]int32{int32(span.Start), int32(span.End)})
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
	if s.searches++; s.searches > scansBeforeIndex && len(s.joined) > 1024 {
		if s.suffixes == nil {
			s.suffixes = suffixarray.New([]byte(s.joined))
		}
		return slices.Values(s.suffixes.Lookup([]byte(wanted), mostPlaces))
	}
	return func(yield func(int) bool) {
		for at, n := 0, 0; n < mostPlaces; at, n = at+1, n+1 {
			i := strings.Index(s.joined[at:], wanted)
			if at += i; i < 0 || !yield(at) {
				return
			}
		}
	}
}

// unwrappedTokens joins a word that a hyphen breaks at the end of a line.
func unwrappedTokens(s string) tokens {
	return func(yield func(string, text.Span) bool) {
		var held string
		var place text.Span
		for token, span := range text.Tokens(s) {
			gap := s[place.End:span.Start]
			if held != "" && len(held) < 128 && strings.Contains(gap, "\n") && (text.IsDash(text.RuneAt(gap, 0)) || text.RuneBefore(s, place.End) == '\u00AD') && unicode.IsLetter(text.RuneAt(token, 0)) {
				held, place.End = held+token, span.End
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

// valuedTokens gives each plain date and number as one token, whatever its spelling.
func (src *Source) valuedTokens() tokens {
	type typed struct {
		text.Span
		token string
	}
	var all []typed
	for _, d := range src.Dates() {
		if d.Plain {
			all = append(all, typed{d.Span, "\x01" + d.Readings[0]})
		}
	}
	for _, n := range src.Numbers() {
		if padded := len(n.Of(src.Text)) > 1 && src.Text[n.Start] == '0' && text.IsDigit(rune(src.Text[n.Start+1])); n.Clock != "" {
			all = append(all, typed{n.Span, "\x01" + n.Readings[0] + "@" + n.Clock})
		} else if !padded && (!n.Weak || n.Spelled) {
			all = append(all, typed{n.Span, "\x01" + n.Readings[0]})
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
			if at = t.End; t.token == "" || !yield(t.token, t.Span) {
				return
			}
		}
	}
}
