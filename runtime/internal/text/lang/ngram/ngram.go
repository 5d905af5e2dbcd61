// Package ngram says how likely a word is in each of many languages, by its runs of letters. Its table is read where
// it lies, so opening one costs nothing. Start at Table.Score.
package ngram

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"unicode"
)

const (
	// Longest is the number of characters in the longest run.
	Longest = 5
	// Edge stands before and after each word.
	Edge = " "
	// Floor is the natural logarithm of the chance of a letter that a language does not have.
	Floor = -13.0

	buckets   = 1 << 16
	entrySize = 4 // two bytes of the run's hash, the language, and the weight
	steps     = 8 // of a weight, in one unit of the logarithm
)

// Table holds a weight for each run of letters in each language. The weights of all the runs in a word, with Floor for
// each letter and for the word's end, add up to the logarithm of the word's chance.
type Table struct {
	Languages []string
	// starts has the index in entries at which each bucket of the hash begins.
	starts, entries []byte
}

// Open reads what Encode wrote.
func Open(data []byte) Table {
	names, rest, _ := bytes.Cut(data, []byte("\n"))
	const startsSize = 4 * (buckets + 1)
	return Table{strings.Fields(string(names)), rest[:startsSize], rest[startsSize:]}
}

// Encode writes a table, given the weights of each language in turn.
func Encode(languages []string, weights []map[string]float64) []byte {
	type entry struct {
		hash             uint32
		language, weight byte
	}
	var all []entry
	for i, ofLanguage := range weights {
		for run, weight := range ofLanguage {
			if rounded := int8(max(-128, min(127, math.Round(steps*weight)))); rounded != 0 {
				hash := uint32(seed)
				for _, r := range run {
					hash = mix(hash, r)
				}
				all = append(all, entry{hash, byte(i), byte(rounded)})
			}
		}
	}
	slices.SortFunc(all, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.language, b.language), cmp.Compare(a.weight, b.weight))
	})
	data := []byte(strings.Join(languages, " ") + "\n")
	next := 0
	for bucket := range uint32(buckets + 1) {
		for next < len(all) && all[next].hash>>16 < bucket {
			next++
		}
		data = binary.LittleEndian.AppendUint32(data, uint32(next))
	}
	for _, e := range all {
		data = append(binary.LittleEndian.AppendUint16(data, uint16(e.hash)), e.language, e.weight)
	}
	return data
}

const seed = 2166136261

func mix(hash uint32, r rune) uint32 {
	hash = (hash ^ uint32(r)) * 0x9E3779B1
	return hash ^ hash>>15
}

// Letter returns the form in which a table has a letter. Romanian has two ways to write ș and ț.
func Letter(r rune) rune {
	switch r = unicode.ToLower(r); r {
	case 'ș':
		return 'ş'
	case 'ț':
		return 'ţ'
	}
	return r
}

// Score adds the logarithm of a word's chance in each language to scores, which has a place for each.
func (t Table) Score(word string, scores []float64) {
	letters := []rune(Edge + strings.Map(Letter, word) + Edge)
	for i := range scores {
		scores[i] += Floor * float64(len(letters)-1)
	}
	for from := range letters {
		hash := uint32(seed)
		for size, r := range letters[from:min(len(letters), from+Longest)] {
			hash = mix(hash, r)
			if from > 0 || size > 0 { // the first edge is given
				t.addWeights(hash, scores)
			}
		}
	}
}

func (t Table) addWeights(hash uint32, scores []float64) {
	start := t.starts[4*(hash>>16):]
	from, to := binary.LittleEndian.Uint32(start), binary.LittleEndian.Uint32(start[4:])
	for e := range slices.Chunk(t.entries[entrySize*from:entrySize*to], entrySize) {
		if binary.LittleEndian.Uint16(e) == uint16(hash) {
			scores[e[2]] += float64(int8(e[3])) / steps
		}
	}
}
