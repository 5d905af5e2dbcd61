// Package search ranks tools, and the passages of a text, by how well they fit a query, with BM25.
// Start at New and Index.Find for tools, and at Passages for a text.
package search

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Document is what is known of a tool.
type Document struct{ Name, Description, Parameters string }

// Hit is a document, by its index, with its score.
type Hit struct {
	Index int
	Score float64
}

// Index finds documents by their words and, with less weight, by parts of
// words, which also match compounds, typos and languages that have no stemmer here.
type Index struct {
	words, parts table
	names        []string
}

const (
	k1, b = 1.2, 0.75
	// A word in the name counts twice, and one in a parameter less than one in the description.
	nameWeight, parameterWeight = 2, 0.4
	partWeight, partLength      = 0.25, 4
	synonymWeight               = 0.4
)

type table struct {
	postings map[string][]Hit // Score is the frequency
	lengths  []float64
	total    float64
}

// New returns the index of the documents.
func New(documents []Document) *Index {
	ix := &Index{words: table{postings: map[string][]Hit{}}, parts: table{postings: map[string][]Hit{}}}
	for _, d := range documents {
		words, parts := map[string]float64{}, map[string]float64{}
		count := func(field string, weight float64) {
			terms(field, func(term string) { words[term] += weight }, func(term string) { parts[term] += weight })
		}
		count(d.Name, nameWeight)
		count(d.Description, 1)
		count(d.Parameters, parameterWeight)
		ix.words.add(words)
		ix.parts.add(parts)
		ix.names = append(ix.names, d.Name)
	}
	return ix
}

func (t *table) add(frequencies map[string]float64) {
	length := 0.0
	for term, frequency := range frequencies {
		t.postings[term] = append(t.postings[term], Hit{len(t.lengths), frequency})
		length += frequency
	}
	t.lengths = append(t.lengths, length)
	t.total += length
}

func (t *table) score(terms []string, weight float64, scores []float64) {
	n := float64(len(t.lengths))
	slices.Sort(terms)
	for _, term := range slices.Compact(terms) {
		found := t.postings[term]
		rarity := math.Log(1 + (n-float64(len(found))+0.5)/(float64(len(found))+0.5))
		for _, p := range found {
			scores[p.Index] += weight * rarity * p.Score * (k1 + 1) / (p.Score + k1*(1-b+b*t.lengths[p.Index]*n/t.total))
		}
	}
}

// Find returns at most limit documents, the best first. A query that is a document's name finds that one first.
func (ix *Index) Find(query string, limit int) []Hit {
	var words, parts []string
	terms(query, func(term string) { words = append(words, term) }, func(term string) { parts = append(parts, term) })
	scores := make([]float64, len(ix.names))
	ix.words.score(words, 1, scores)
	ix.parts.score(parts, partWeight, scores)
	ix.words.score(synonymsOf(words), synonymWeight, scores)
	best := slices.Max(append(scores, 0))
	var hits []Hit
	for i, score := range scores {
		if strings.EqualFold(strings.TrimSpace(query), ix.names[i]) {
			score += best + 1
		}
		if score > 0 {
			hits = append(hits, Hit{i, math.Round(score*1000) / 1000})
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits[:min(len(hits), limit)]
}

// terms gives the stems of a text and their parts. In scripts without spaces, pairs of characters stand for words.
func terms(s string, word, part func(string)) {
	for _, token := range text.IdentifierWords(s) {
		for runes := []rune(text.Fold(token)); len(runes) > 0; {
			unspaced := isUnspaced(runes[0])
			end := slices.IndexFunc(runes, func(r rune) bool { return isUnspaced(r) != unspaced })
			if end < 0 {
				end = len(runes)
			}
			if unspaced {
				pairs(runes[:end], word, part)
			} else {
				stem(string(runes[:end]), word, part)
			}
			runes = runes[end:]
		}
	}
}

func isUnspaced(r rune) bool { return text.Unspaced(r) || unicode.Is(unicode.Hangul, r) }

func pairs(runes []rune, word, part func(string)) {
	for i := range runes {
		part(string(runes[i]))
		if i > 0 {
			word(string(runes[i-1 : i+1]))
		}
	}
}

func stem(token string, word, part func(string)) {
	if !text.IsASCII(token) {
		token = strings.Map(func(r rune) rune {
			if 0x300 <= r && r <= 0x36F { // accents are often left out of a query
				return -1
			}
			return r
		}, norm.NFD.String(token))
	}
	if english.IsStopWord(token) || slices.Contains(courtesies, token) {
		return
	}
	word(english.Stem(token, true))
	for runes := []rune("^" + token + "$"); len(runes) >= partLength; runes = runes[1:] {
		part(string(runes[:partLength]))
	}
}
