package text

import (
	"maps"
	"slices"
	"strings"
)

// ReplacedSpans returns the parts of before that marker stands for in after,
// or false if after differs in any other way. Where the texts allow several
// answers, each part is as short as it can be.
func ReplacedSpans(before, after, marker string) (spans []string, ok bool) {
	kept := strings.Split(after, marker)
	rest, ok := strings.CutPrefix(before, kept[0])
	if len(kept) == 1 || !ok {
		return nil, before == after
	}
	rest, ok = strings.CutSuffix(rest, kept[len(kept)-1])
	if !ok {
		return nil, false
	}
	for _, part := range kept[1 : len(kept)-1] {
		least := len(string(RuneAt(rest, 0)))
		if strings.HasPrefix(rest, marker) {
			least = len(marker)
		}
		i := strings.Index(rest[min(least, len(rest)):], part)
		if i < 0 || rest == "" {
			return nil, false
		}
		spans = append(spans, rest[:least+i])
		rest = rest[least+i+len(part):]
	}
	// A marker that was there before replaces nothing.
	return slices.DeleteFunc(append(spans, rest), func(span string) bool { return span == marker }), rest != ""
}

// OnlyReplaced reports whether after is before with some of the allowed texts
// replaced by marker. If not, marks is how many markers could be accounted for.
func OnlyReplaced(before, after, marker string, allowed []string) (ok bool, marks int) {
	texts := map[string]bool{marker: true}
	sizes := map[int]bool{len(marker): true}
	for _, s := range allowed {
		if s != "" {
			texts[s] = true
			sizes[len(s)] = true
		}
	}
	kept := strings.Split(after, marker)
	if !strings.HasPrefix(before, kept[0]) {
		return false, 0
	}
	// One allowed text may be the start of another, so every place that fits is followed.
	const mostPlaces = 64
	places := []int{len(kept[0])}
	for i, part := range kept[1:] {
		next := map[int]bool{}
		for _, at := range places {
			for size := range sizes {
				end := at + size
				if end > len(before) || !strings.HasPrefix(before[end:], part) || !texts[before[at:end]] {
					continue
				}
				if !withinRun(before, at) && !withinRun(before, end) {
					next[end+len(part)] = true
				}
			}
		}
		places = slices.Sorted(maps.Keys(next))
		if len(places) == 0 {
			return false, i
		}
		places = places[:min(len(places), mostPlaces)]
	}
	return slices.Contains(places, len(before)), max(0, len(kept)-2)
}

// withinRun reports whether a place lies between two digits, or between two letters of ASCII.
func withinRun(s string, at int) bool {
	if at == 0 || at == len(s) {
		return false
	}
	before, after := rune(s[at-1]), rune(s[at])
	return IsDigit(before) && IsDigit(after) || IsASCIILetter(before) && IsASCIILetter(after)
}
