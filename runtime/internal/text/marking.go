package text

import (
	"cmp"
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
	// from is how far it has come in the text after, and count is how many markers that is.
	from, count int
}

// Align finds what each marker of after stands for. A marker that was there before may stand for itself.
// One span may be the start of another, so it tries the shortest first, and goes back if the rest does not fit.
func (m Marking) Align(after string) Alignment {
	// Only a wrong answer, or thousands of marks with nothing to tell them apart, can use this up.
	const leastEffort, effortPerByte = 1 << 22, 32
	effort := leastEffort + effortPerByte*len(after)
	kept := strings.Split(after, m.Marker)
	ends := map[int][]int{}
	tried := map[[2]int]bool{}
	// Of the ways that fail, the one that agrees for longest shows the real difference.
	best, furthest := &trail{}, Alignment{}
	for open := []*trail{best}; len(open) > 0 && effort > 0; {
		t := open[len(open)-1]
		open = open[:len(open)-1]
		size, read := m.agree(m.Before[t.mark.End:], kept[t.count])
		effort -= 1 + read
		at, fits, isLast := t.mark.End+size, read == len(kept[t.count]), t.count == len(kept)-1
		if fits && isLast && at == len(m.Before) {
			return Alignment{Marks: t.marks(), Whole: true, Before: at, After: len(after)}
		}
		if cmp.Or(t.from+read-furthest.After, at-furthest.Before) >= 0 {
			best, furthest = t, Alignment{Before: at, After: t.from + read}
		}
		if !fits || isLast || tried[[2]int{t.count, at}] {
			continue
		}
		tried[[2]int{t.count, at}] = true
		if _, known := ends[at]; !known {
			ends[at] = m.endsInOrder(at)
		}
		for _, end := range slices.Backward(ends[at]) {
			open = append(open, &trail{t, Span{at, end}, t.from + read + len(m.Marker), t.count + 1})
		}
	}
	furthest.Marks = best.marks()
	return furthest
}

// endsInOrder returns where what a marker at start stands for may end.
func (m Marking) endsInOrder(start int) []int {
	ends := slices.Clone(m.Ends(start))
	if strings.HasPrefix(m.Before[start:], m.Marker) {
		ends = append(ends, start+len(m.Marker))
	}
	slices.Sort(ends)
	return slices.Compact(ends)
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
