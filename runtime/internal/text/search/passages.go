package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Passages returns the parts of s that best fit a question, in the order of s, with at most size code points in all.
// A text that is no longer than that is one passage.
func Passages(s, question string, size int) []text.Span {
	if utf8.RuneCountInString(s) <= size {
		return []text.Span{{End: len(s)}}
	}
	const longestChunk = 800
	chunks := text.Chunks(s, min(longestChunk, max(1, size/3)))
	taken := make([]bool, len(chunks))
	take := func(i int) {
		if i < 0 || i >= len(chunks) || taken[i] {
			return
		}
		// The white space after a chunk is part of the passage if the next one is taken too.
		cost := chunks[i]
		if i > 0 && taken[i-1] {
			cost.Start = chunks[i-1].End
		}
		if i+1 < len(chunks) && taken[i+1] {
			cost.End = chunks[i+1].Start
		}
		if n := utf8.RuneCountInString(cost.Of(s)); n <= size {
			taken[i], size = true, size-n
		}
	}
	// An answer often stands just after the words of its question, or under a heading just before them.
	for _, i := range Rank(text.Texts(s, chunks), question) {
		if take(i); taken[i] {
			take(i + 1)
			take(i - 1)
		}
	}
	var passages []text.Span
	for i, chunk := range chunks {
		if taken[i] && i > 0 && taken[i-1] {
			passages[len(passages)-1].End = chunk.End
		} else if taken[i] {
			passages = append(passages, chunk)
		}
	}
	return passages
}

// Rank returns the indexes of all the texts, with those first that best fit a query. Equal ones keep their order.
// It reads the texts once and counts only the query's terms, which for one query is much less work than an Index.
func Rank(texts []string, query string) []int {
	var words, parts []string
	terms(query, func(term string) { words = append(words, term) }, func(term string) { parts = append(parts, term) })
	byWords, byParts := newTally(words), newTally(parts)
	type found struct{ words, parts []string }
	known := map[string]found{}
	for _, s := range texts {
		wordCounts, partCounts := map[string]float64{}, map[string]float64{}
		for token := range strings.FieldsFuncSeq(s, func(r rune) bool { return !text.IsWordRune(r) }) {
			f, isKnown := known[token]
			if !isKnown {
				terms(token, byWords.collect(&f.words), byParts.collect(&f.parts))
				known[token] = f
			}
			for _, term := range f.words {
				wordCounts[term]++
			}
			for _, term := range f.parts {
				partCounts[term]++
			}
		}
		byWords.addText(wordCounts, len(s))
		byParts.addText(partCounts, len(s))
	}
	scores := make([]float64, len(texts))
	byWords.score(words, 1, scores)
	byParts.score(parts, partWeight, scores)
	order := make([]int, len(texts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return order
}

// tally is a table of only some terms.
type tally struct {
	table
	wanted map[string]bool
}

func newTally(terms []string) *tally {
	return &tally{table{postings: map[string][]Hit{}}, text.SetOf(strings.Join(terms, " "))}
}

func (t *tally) collect(into *[]string) func(string) {
	return func(term string) {
		if t.wanted[term] {
			*into = append(*into, term)
		}
	}
}

// addText takes a text's bytes as its length, since most of its terms are not counted.
func (t *tally) addText(counts map[string]float64, bytes int) {
	for term, count := range counts {
		t.postings[term] = append(t.postings[term], Hit{len(t.lengths), count})
	}
	t.lengths = append(t.lengths, float64(bytes))
	t.total += float64(bytes)
}
