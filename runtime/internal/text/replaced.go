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

// AnyOf returns the Ends of a Marking in which a mark stands for one of the allowed texts, and not for a part of a
// longer number or word.
func AnyOf(before string, allowed []string) func(start int) []int {
	texts := map[string]bool{}
	sizes := map[int]bool{}
	for _, s := range allowed {
		if s != "" {
			texts[s] = true
			sizes[len(s)] = true
		}
	}
	ordered := slices.Sorted(maps.Keys(sizes))
	return func(start int) (ends []int) {
		for _, size := range ordered {
			end := start + size
			if end <= len(before) && !withinRun(before, start) && !withinRun(before, end) && texts[before[start:end]] {
				ends = append(ends, end)
			}
		}
		return ends
	}
}

// withinRun reports whether a place lies between two digits, or between two letters of ASCII.
func withinRun(s string, at int) bool {
	if at == 0 || at == len(s) {
		return false
	}
	before, after := rune(s[at-1]), rune(s[at])
	return IsDigit(before) && IsDigit(after) || IsASCIILetter(before) && IsASCIILetter(after)
}
