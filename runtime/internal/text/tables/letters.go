package main

import (
	"archive/zip"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang/ngram"
)

const lingua = "github.com/pemistahl/lingua-go@v1.4.0"

// Their scripts tell these languages from all others.
var knownByScript = text.SetOf("bn el gu he hy ja ka ko pa ta te th zh")

// runsKept is the number of runs of one language. Lingua has all that it saw, which take 100 MB.
const runsKept = 8000

// letterTable cuts Lingua's models down to the runs of letters that tell most.
func letterTable() ([]byte, error) {
	dir, err := goModule(lingua)
	if err != nil {
		return nil, err
	}
	dir = filepath.Join(dir, "language-models")
	folders, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var languages []string
	var weights []map[string]float64
	for _, folder := range folders {
		if knownByScript[folder.Name()] {
			continue
		}
		shares, err := readShares(filepath.Join(dir, folder.Name()))
		if err != nil {
			return nil, err
		}
		shares.addEdges()
		languages = append(languages, folder.Name())
		weights = append(weights, shares.weights())
	}
	return ngram.Encode(languages, weights), nil
}

// shares says how often each run of letters occurs, for each letter of text.
type shares map[string]float64

func withoutFirst(run string) string {
	_, size := utf8.DecodeRuneInString(run)
	return run[size:]
}

func withoutLast(run string) string {
	_, size := utf8.DecodeLastRuneInString(run)
	return run[:len(run)-size]
}

// readShares reads a language's files. They give the chance of each run's last letter after the letters before it.
func readShares(dir string) (shares, error) {
	written, merged := shares{"": 1}, shares{}
	for _, size := range []string{"uni", "bi", "tri", "quadri", "five"} {
		name := size + "grams.pb.bin"
		archive, err := zip.OpenReader(filepath.Join(dir, name+".zip"))
		if err != nil {
			return nil, err
		}
		data, err := fs.ReadFile(archive, name)
		if err := errors.Join(err, archive.Close()); err != nil {
			return nil, err
		}
		const setsField, chanceField, runsField = 4, 1, 2
		for _, set := range fields(data, setsField) {
			bits, _ := protowire.ConsumeFixed64(fields(set, chanceField)[0])
			for _, field := range fields(set, runsField) {
				run := string(field)
				written[run] = written[withoutLast(run)] * math.Float64frombits(bits)
				merged[strings.Map(ngram.Letter, run)] += written[run]
			}
		}
	}
	return merged, nil
}

// fields returns the values of one field of a protocol buffer.
func fields(message []byte, wanted protowire.Number) (values [][]byte) {
	for len(message) > 0 {
		number, kind, tagSize := protowire.ConsumeTag(message)
		end := tagSize + protowire.ConsumeFieldValue(number, kind, message[tagSize:])
		value := message[tagSize:end]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		if number == wanted {
			values = append(values, value)
		}
		message = message[end:]
	}
	return values
}

// rarest is the share below which a run is more likely noise than language.
const rarest = 5e-7

// addEdges adds the runs at the ends and starts of words, which Lingua lacks. A run ends a word whenever no letter
// follows it, and starts one whenever none comes before it.
func (s shares) addEdges() {
	extend := func(shorter, withEdge func(string) string) {
		left := shares{}
		for _, run := range slices.Sorted(maps.Keys(s)) {
			if utf8.RuneCountInString(run) < ngram.Longest {
				left[run] += s[run]
			}
			left[shorter(run)] -= s[run]
		}
		for run, share := range left {
			if share > rarest && run != "" && run != ngram.Edge {
				s[withEdge(run)] = share
			}
		}
	}
	extend(withoutLast, func(run string) string { return run + ngram.Edge })
	extend(withoutFirst, func(run string) string { return ngram.Edge + run })
	maps.DeleteFunc(s, func(_ string, share float64) bool { return share <= rarest })
	for _, run := range slices.Sorted(maps.Keys(s)) {
		if withoutFirst(run) == ngram.Edge {
			s[ngram.Edge] += s[run]
		}
	}
	s[""] = 1 + s[ngram.Edge]
}

// chance returns that of a run's last letter, after the letters before it.
func (s shares) chance(run string) float64 { return min(1, s[run]/s[withoutLast(run)]) }

// telling returns the single letters, and the runs whose first letter changes the chance of their last one most.
func (s shares) telling() []string {
	var letters, runs []string
	gain := map[string]float64{}
	for _, run := range slices.Sorted(maps.Keys(s)) {
		switch shorter := withoutFirst(run); {
		case run == "":
		case shorter == "":
			letters = append(letters, run)
		case s[shorter] > 0 && s[withoutLast(run)] > 0 && s[withoutLast(shorter)] > 0:
			ratio := s.chance(run) / s.chance(shorter)
			gain[run] = s[run] * (math.Log(ratio) - 1 + 1/ratio)
			runs = append(runs, run)
		}
	}
	slices.SortStableFunc(runs, func(a, b string) int { return cmp.Compare(gain[b], gain[a]) })
	return append(letters, runs[:min(len(runs), runsKept)]...)
}

// weights makes a back-off model of the telling runs: a letter that no run covers has the chance that it has after
// fewer letters, scaled so that all chances add up to 1. Each weight is what a run changes in the logarithm.
func (s shares) weights() map[string]float64 {
	lasts := map[string][]string{} // the runs, by all their letters but the last
	for _, run := range s.telling() {
		lasts[withoutLast(run)] = append(lasts[withoutLast(run)], run)
	}
	kept, scale := map[string]float64{}, map[string]float64{}
	var chance func(run string) float64
	chance = func(run string) float64 {
		if run == "" {
			return math.Exp(ngram.Floor)
		}
		if p, found := kept[run]; found {
			return p
		}
		return cmp.Or(scale[withoutLast(run)], 1) * chance(withoutFirst(run))
	}
	weights := map[string]float64{}
	byLength := func(a, b string) int { return cmp.Or(len([]rune(a))-len([]rune(b)), strings.Compare(a, b)) }
	for _, before := range slices.SortedFunc(maps.Keys(lasts), byLength) {
		// A little is held back for names and for words that the corpus lacked.
		const heldBack = 0.03
		left, leftBelow := 1.0, 1.0
		for _, run := range lasts[before] {
			below := chance(withoutFirst(run))
			kept[run] = (1-heldBack)*s.chance(run) + heldBack*below
			left, leftBelow = left-kept[run], leftBelow-below
		}
		factor := 1.0
		if before != "" {
			factor = max(heldBack, left/max(leftBelow, 1e-4))
		}
		if before == ngram.Edge { // as a run, an edge is the end of a word
			factor = 1
		}
		scale[before] = factor
		weights[before] += math.Log(factor)
		for _, run := range lasts[before] {
			weights[run] += math.Log(kept[run] / (factor * chance(withoutFirst(run))))
		}
	}
	return weights
}
