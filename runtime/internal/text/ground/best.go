package ground

import (
	"slices"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Hints are what is known of where a value should stand.
type Hints struct {
	// Labels name the value.
	Labels []string
	// Beside is the place of another value of the same record, or empty.
	Beside text.Span
}

// Best returns the place of v that agrees best with the hints. It is ambiguous if another agrees as well.
func (src *Source) Best(v *Value, hints Hints) (at text.Span, ambiguous bool) {
	places := src.places(v)
	if len(places) == 1 {
		return places[0], false
	}
	for _, regions := range src.preferred(hints) {
		if in := placesIn(places, regions); len(in) > 0 {
			return in[0], len(in) > 1
		}
	}
	// Without a hint, a place that has the value as it is written, and on its own, is the likelier.
	const mostCompared = 64
	likely := slices.DeleteFunc(slices.Clone(places[:min(len(places), mostCompared)]), func(at text.Span) bool {
		return v.key.isNumber && src.inDate()(at) || !v.key.isNumber && at.Of(src.Text) != v.key.text
	})
	switch {
	case len(likely) > 0:
		return likely[0], len(likely) > 1 || len(places) > mostCompared
	case len(places) > 0:
		return places[0], true
	}
	return at, false
}

// preferred returns the regions that the hints point to, the best first.
func (src *Source) preferred(hints Hints) [][]text.Span {
	var regions [][]text.Span
	if hints.Beside != (text.Span{}) {
		for _, part := range src.layout().rowOf(hints.Beside) {
			regions = append(regions, []text.Span{part})
		}
	}
	for _, name := range hints.Labels {
		b := src.label(name)
		regions = append(regions, b.plain, b.alone, b.stated, b.qualified, b.near)
	}
	return regions
}
