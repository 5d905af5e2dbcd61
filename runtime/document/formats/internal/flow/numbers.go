package flow

import (
	"strconv"
	"strings"
)

// Number spells an item's number in a style of HTML's lists: a, A, i or I. Any other style gives digits.
func Number(n int, style string) string {
	var spelled string
	switch {
	case n < 1 || n > 3999:
		return strconv.Itoa(n)
	case strings.EqualFold(style, "a"):
		for ; n > 0; n = (n - 1) / 26 {
			spelled = string(rune('a'+(n-1)%26)) + spelled
		}
	case strings.EqualFold(style, "i"):
		signs := []string{"m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"}
		for i, worth := range []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
			spelled += strings.Repeat(signs[i], n/worth)
			n %= worth
		}
	default:
		return strconv.Itoa(n)
	}
	if style == "A" || style == "I" {
		return strings.ToUpper(spelled)
	}
	return spelled
}
