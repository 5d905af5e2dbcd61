package ngram

import (
	"slices"
	"testing"
)

func TestAWordScoresTheWeightsOfItsRuns(t *testing.T) {
	table := Open(Encode([]string{"aa", "bb"}, []map[string]float64{
		{"a": 10, " a": 1.5, "ab ": -0.25, " ": 8, "ba": 3},
		{"ş": 9, "b": 2},
	}))
	for word, want := range map[string][]float64{
		"Ab": {3*Floor + 10 + 1.5 - 0.25 + 8, 3*Floor + 2},
		"ș":  {2*Floor + 8, 2*Floor + 9},
	} {
		got := make([]float64, len(table.Languages))
		if table.Score(word, got); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", word, got, want)
		}
	}
}
