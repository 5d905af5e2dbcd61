package text

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Marking is a text in which some spans may be replaced by a marker.
type Marking struct {
	Before, Marker string
	// Ends returns where a span that starts at a place may end.
	Ends func(start int) []int
	// AnyStyle passes over differences of white space, quotes, dashes and Unicode form.
	AnyStyle bool
}

// Alignment says how far a marked text agrees with the text that it was made from.
type Alignment struct {
	// Marks has what each marker so far stands for.
	Marks []Span
	// Whole is set if they agree to the end. Otherwise they first differ at Before in the one and After in the other.
	Whole         bool
	Before, After int
}

// trail is one way to account for the markers so far.
type trail struct {
	earlier *trail
	mark    Span
	// at is how far it has come in the text before.
	at int
}

// Align finds what each marker of after stands for. A marker that was there before may stand for itself.
func (m Marking) Align(after string) Alignment {
	// One span may be the start of another, so every way that fits is followed.
	const mostTrails = 64
	trails, from := []*trail{{}}, 0
	for {
		kept, _, hasMark := strings.Cut(after[from:], m.Marker)
		var next []*trail
		// Of the ways that fail, the one that agrees for longest shows the real difference.
		best, bestAt, bestRead := trails[0], 0, -1
		for _, t := range trails {
			size, read := m.agree(m.Before[t.at:], kept)
			at := t.at + size
			if read == len(kept) && !hasMark && at == len(m.Before) {
				return Alignment{Marks: t.marks(), Whole: true, Before: at, After: len(after)}
			}
			if read >= bestRead {
				best, bestAt, bestRead = t, at, read
			}
			if read == len(kept) && hasMark {
				next = append(next, m.steps(t, at)...)
			}
		}
		if len(next) == 0 {
			return Alignment{Marks: best.marks(), Before: bestAt, After: from + bestRead}
		}
		slices.SortStableFunc(next, func(a, b *trail) int { return a.at - b.at })
		next = slices.CompactFunc(next, func(a, b *trail) bool { return a.at == b.at })
		trails, from = next[:min(len(next), mostTrails)], from+len(kept)+len(m.Marker)
	}
}

// steps returns the ways in which a trail goes on over a marker at start.
func (m Marking) steps(t *trail, start int) (next []*trail) {
	ends := m.Ends(start)
	if strings.HasPrefix(m.Before[start:], m.Marker) {
		ends = append(slices.Clip(ends), start+len(m.Marker))
	}
	for _, end := range ends {
		next = append(next, &trail{earlier: t, mark: Span{start, end}, at: end})
	}
	return next
}

func (t *trail) marks() (marks []Span) {
	for ; t.earlier != nil; t = t.earlier {
		marks = append(marks, t.mark)
	}
	slices.Reverse(marks)
	return marks
}

// agree returns how many bytes at the start of each text say the same.
func (m Marking) agree(a, b string) (inA, inB int) {
	// One character may stand for several, so each side has a rest that the other has yet to match.
	var restA, restB string
	for i, j := 0, 0; ; {
		if restA == "" {
			restA, i = m.next(a, i)
		}
		if restB == "" {
			restB, j = m.next(b, j)
		}
		n := min(len(restA), len(restB))
		if n == 0 || restA[:n] != restB[:n] {
			return m.skipStyle(a, inA), m.skipStyle(b, inB)
		}
		if restA, restB = restA[n:], restB[n:]; restA == "" && restB == "" {
			inA, inB = i, j
		}
	}
}

// next returns the next character from at on, as it is compared, and its end.
func (m Marking) next(s string, at int) (string, int) {
	at = m.skipStyle(s, at)
	r, size := utf8.DecodeRuneInString(s[at:])
	end := at + size
	switch {
	case !m.AnyStyle || r < utf8.RuneSelf && r != '"' || size == 0:
		return s[at:end], end
	case IsApostrophe(r) || unicode.Is(unicode.Quotation_Mark, r):
		return "'", end
	case IsDash(r):
		return "-", end
	}
	return norm.NFKD.String(s[at:end]), end
}

func (m Marking) skipStyle(s string, at int) int {
	if !m.AnyStyle {
		return at
	}
	return Skip(s, at, func(r rune) bool { return unicode.IsSpace(r) || Invisible(r) })
}

// Restore returns after with the characters of the text before, as far as the two agree.
func (m Marking) Restore(after string) string {
	m.AnyStyle = true
	aligned := m.Align(after)
	var out strings.Builder
	copied := 0
	for _, mark := range aligned.Marks {
		out.WriteString(m.Before[copied:mark.Start])
		out.WriteString(m.Marker)
		copied = mark.End
	}
	return out.String() + m.Before[copied:aligned.Before] + after[aligned.After:]
}

// Position names a place in s for a reader. Columns count code points.
func Position(s string, at int) string {
	start := CRAsLF(s[:at])
	line := start[strings.LastIndexByte(start, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", strings.Count(start, "\n")+1, utf8.RuneCountInString(line)+1)
}
