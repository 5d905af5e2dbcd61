package pii

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

func (t *Text) marking(marker string) text.Marking {
	return text.Marking{Before: t.written, Marker: marker, Ends: t.ends}
}

// ends returns where something that may be hidden ends, if it starts at start.
func (t *Text) ends(start int) (ends []int) {
	first, _ := slices.BinarySearchFunc(t.items, start, func(item Item, start int) int { return item.Start - start })
	for _, item := range t.items[first:] {
		if item.Start != start {
			break
		}
		ends = append(ends, item.End)
	}
	if t.wants(name) {
		ends = append(ends, t.nameEnds(start)...)
	}
	if t.wants(address) {
		ends = append(ends, t.addressEnds(start)...)
	}
	return ends
}

// Restore returns a redaction with the text's own white space, quotes and dashes.
func (t *Text) Restore(redacted, marker string) string { return t.marking(marker).Restore(redacted) }

// align is exact, apart from white space at either end.
func (t *Text) align(redacted, marker string) (aligned text.Alignment, padded string) {
	start := text.Skip(t.written, 0, unicode.IsSpace)
	end := text.SkipBack(t.written, start, len(t.written), unicode.IsSpace)
	padded = t.written[:start] + strings.TrimSpace(redacted) + t.written[end:]
	if t.last.redacted != padded || t.last.marker != marker {
		t.last.redacted, t.last.marker, t.last.aligned = padded, marker, t.marking(marker).Align(padded)
	}
	return t.last.aligned, padded
}

// HiddenByShape returns the texts that a redaction hides only because they could be a name or an address, each once.
// Where only a space or a comma parts two marks, nothing shows where the first ends, so they give one text.
func (t *Text) HiddenByShape(redacted, marker string) (hidden []string) {
	aligned, _ := t.align(redacted, marker)
	isItem := map[text.Span]bool{}
	for _, item := range t.items {
		isItem[item.Span] = true
	}
	var spans []text.Span
	for _, mark := range aligned.Marks {
		switch last := len(spans) - 1; {
		case isItem[mark] || mark.Of(t.written) == marker:
		case last >= 0 && strings.Trim(t.written[spans[last].End:mark.Start], " ,") == "":
			spans[last].End = mark.End
		default:
			spans = append(spans, mark)
		}
	}
	seen := map[string]bool{}
	for _, s := range text.Texts(t.written, spans) {
		if !seen[s] {
			seen[s], hidden = true, append(hidden, s)
		}
	}
	return hidden
}

// Left returns the plain items that a redaction does not hide, or hides only in part. Of one that changes other text
// too, it tells only as far as the first change.
func (t *Text) Left(redacted, marker string) (left []Item) {
	aligned, _ := t.align(redacted, marker)
	for _, item := range t.items {
		if item.plain && item.Start < aligned.Before && !within(aligned.Marks, item.Span) {
			left = append(left, item)
		}
	}
	return left
}

// Fault says where a redaction first does more than hide items. It is "" if it does not.
func (t *Text) Fault(redacted, marker string) string {
	aligned, padded := t.align(redacted, marker)
	if aligned.Whole {
		return ""
	}
	at, marks := aligned.Before, len(aligned.Marks)
	if strings.HasPrefix(padded[aligned.After:], marker) {
		return fmt.Sprintf("%s number %d, at %s, does not stand for one whole thing to hide",
			marker, marks+1, t.Place(at, marker))
	}
	if marks > 0 && t.differsAfterMark(aligned) {
		return fmt.Sprintf("%s number %d, at %s, hides too much, or the text right after it was changed",
			marker, marks, t.Place(aligned.Marks[marks-1].Start, marker))
	}
	fault := "the text was changed at " + t.Place(at, marker)
	if next := t.quote(t.wordStart(at), t.wordsAfter(at), marker); next != "" {
		fault += fmt.Sprintf("; it must go on with %q", next)
	}
	return fault
}

// differsAfterMark reports whether the first difference comes right after a mark. What follows may then be what
// the answer meant to hide, and must not be quoted.
func (t *Text) differsAfterMark(aligned text.Alignment) bool {
	between := t.written[aligned.Marks[len(aligned.Marks)-1].End:aligned.Before]
	return !strings.ContainsFunc(strings.TrimSpace(between), unicode.IsSpace)
}

// Place names a place in the text by its line and column, and by the words before it.
func (t *Text) Place(at int, marker string) string {
	place := text.Position(t.written, at)
	if before := t.quote(t.wordsBefore(at), t.wordStart(at), marker); before != "" {
		place += fmt.Sprintf(", after %q", before)
	}
	return place
}

// A quote has at most this many bytes of the text.
const quoteSize = 32

func isInWord(r rune) bool { return !unicode.IsSpace(r) && !text.Unspaced(r) }

func (t *Text) wordStart(at int) int { return text.SkipBack(t.written, 0, at, isInWord) }

func (t *Text) wordsBefore(at int) int {
	end := t.wordStart(at)
	if end <= quoteSize {
		return 0
	}
	return text.Skip(t.written[:end], end-quoteSize, isInWord)
}

func (t *Text) wordsAfter(at int) int {
	if at+quoteSize >= len(t.written) {
		return len(t.written)
	}
	return text.SkipBack(t.written, at, at+quoteSize, isInWord)
}

// quote returns a part of the text without anything that may have to be hidden: the items, and any word with a digit
// or an @. Any word may be a name or a street, so it gives nothing if those are to be hidden.
func (t *Text) quote(start, end int, marker string) string {
	if t.wants(name) || t.wants(address) || end-start > 2*quoteSize {
		return ""
	}
	var out strings.Builder
	for _, item := range t.items {
		if item.Start >= end {
			break
		}
		if item.End > start {
			out.WriteString(t.written[start:max(start, item.Start)] + " " + marker + " ")
			start = min(item.End, end)
		}
	}
	words := strings.Fields(out.String() + t.written[start:end])
	for i, word := range words {
		if word != marker && strings.ContainsFunc(word, func(r rune) bool { return unicode.IsDigit(r) || r == '@' }) {
			words[i] = "…"
		}
	}
	return strings.Join(slices.Compact(words), " ")
}
