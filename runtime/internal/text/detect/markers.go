package detect

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

// The groups are the number of an item: at the start of a line or a clause, after a label there, or in brackets.
var itemNumber = text.Pattern(`(?:^|\n|[.!?:;,。；：] ?)[ \t>*#_-]*` +
	`(?:(\d\d?)(?:[.):][ \t*]|[、．）])|\pL{2,12} #?(\d\d?) ?(?:[:)：]|\. |[-–—] ))` +
	`|(?:[ (（]|^)(\d\d?)[)）]`)

// ListNumbers finds the numbers that only count the items of a list, as in "1.", "(2)" and "Step 3:".
// They go up from 1, one at a time.
func ListNumbers(s string) []text.Span {
	var found, row []text.Span
	endRow := func() {
		if len(row) > 1 || len(row) == 1 && strings.TrimSpace(s[:min(row[0].Start, 8)]) == "" {
			found = append(found, row...)
		}
		row = nil
	}
	if !strings.Contains(s, "1") {
		return nil
	}
	for _, m := range itemNumber().FindAllStringSubmatchIndex(s, -1) {
		span := text.Span{Start: max(m[2], m[4], m[6]), End: max(m[3], m[5], m[7])}
		n, _ := strconv.Atoi(span.Of(s))
		if n == 1 {
			endRow()
		}
		if n == len(row)+1 {
			row = append(row, span)
		}
	}
	endRow()
	return found
}

// afterUnitSign reports whether a number and the sign of its unit end at i, as before the dash of 6"-8" or 5€-9€.
func afterUnitSign(s string, i int) bool {
	isSign := func(r rune) bool {
		return strings.ContainsRune(`"'′″’”℃℉‰+`, r) || unicode.Is(unicode.Sc, r)
	}
	start := text.SkipBack(s, max(0, i-6), i, isSign)
	return start < i && unicode.IsNumber(text.RuneBefore(s, start))
}
