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
// tokens is finding a substring. A bare stream has a NUL only between two digits.
type stream struct {
	joined   string
	starts   []int32    // of each token in joined
	spans    [][2]int32 // of each token in the text
	isBare   bool
	searches int
	suffixes *suffixarray.Index
}

const (
	// A few searches cost less than an index. After these, each costs a logarithm.
	scansBeforeIndex = 64
	// Of the places where a value occurs, this many are tried when one is enough.
	mostPlaces = 1024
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

// newBareStream leaves out spacing, and the punctuation that writers set as they like.
func newBareStream(s string) *stream {
	b := &stream{isBare: true}
	var joined strings.Builder
	afterDigit := false
	for token, span := range text.Tokens(s) {
		if isOptional(s, token, span) {
			continue
		}
		if afterDigit && text.IsDigit(rune(token[0])) {
			joined.WriteByte(0)
		}
		b.starts = append(b.starts, int32(joined.Len()))
		b.spans = append(b.spans, [2]int32{int32(span.Start), int32(span.End)})
		joined.WriteString(token)
		afterDigit = text.IsDigit(rune(token[len(token)-1]))
	}
	b.joined = joined.String()
	return b
}

// isOptional reports whether a token of s is punctuation that is no part of a number.
func isOptional(s, token string, at text.Span) bool {
	before, after := text.RuneBefore(s, at.Start), text.RuneAt(s, at.End)
	switch token {
	case "-":
		return !unicode.IsDigit(after)
	case ".":
		return !unicode.IsDigit(after) || unicode.IsLetter(before)
	case ":", "'", `"`:
		return !unicode.IsDigit(before) || token == ":" && !unicode.IsDigit(after)
	}
	const marks = ",;!?¡¿()[]|*_`·•、。「」،"
	return strings.Contains(marks, token)
}

// find yields the places where the wanted tokens occur in a row: all of them, or the first few.
func (s *stream) find(wanted *stream, all bool) iter.Seq[text.Span] {
	return func(yield func(text.Span) bool) {
		if len(wanted.spans) == 0 {
			return
		}
		for at := range s.occurrences(wanted.joined, all) {
			first, startsToken := slices.BinarySearch(s.starts, int32(at))
			last, endsToken := first+len(wanted.spans)-1, true
			if s.isBare {
				end := at + len(wanted.joined)
				last, endsToken = slices.BinarySearch(s.starts, int32(end))
				last, endsToken = last-1, endsToken || end == len(s.joined) || s.joined[end] == 0
			}
			if startsToken && endsToken && !yield(text.Span{Start: int(s.spans[first][0]), End: int(s.spans[last][1])}) {
				return
			}
		}
	}
}

func (s *stream) occurrences(wanted string, all bool) iter.Seq[int] {
	most := mostPlaces
	if all {
		most = len(s.joined)
	}
	s.searches++
	if s.searches > scansBeforeIndex && len(s.joined) > 1024 {
		if s.suffixes == nil {
			s.suffixes = suffixarray.New([]byte(s.joined))
		}
		return slices.Values(s.suffixes.Lookup([]byte(wanted), most))
	}
	return func(yield func(int) bool) {
		at := 0
		for range most {
			i := strings.Index(s.joined[at:], wanted)
			if i < 0 || !yield(at+i) {
				return
			}
			// A long value that overlaps itself would be compared again at every byte.
			at += i + max(1, len(wanted)-mostPlaces)
		}
	}
}

// unwrappedTokens joins a word that a hyphen breaks at the end of a line, even if that end is now a space.
func unwrappedTokens(s string) tokens {
	const softHyphen, longestWord = '\u00AD', 128
	return func(yield func(string, text.Span) bool) {
		var held string
		var place text.Span
		for token, span := range text.Tokens(s) {
			gap := s[place.End:span.Start]
			broken := strings.ContainsFunc(gap, unicode.IsSpace) &&
				(strings.ContainsRune("-‐‑", text.RuneAt(gap, 0)) || text.RuneBefore(s, place.End) == softHyphen)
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
		} else if values := n.Values(); len(values) > 0 && !isPadded(n.Of(src.Text)) && (!n.Weak || n.Spelled) {
			all = append(all, typed{n.Span, valueMark + values[0]})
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
