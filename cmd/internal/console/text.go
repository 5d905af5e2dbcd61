package console

import (
	"fmt"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/value"
)

// OneLine joins the lines of a text, and spells out the characters that would not show or that act on a terminal.
func OneLine(text string) string {
	return value.Visible(strings.Join(strings.Fields(text), " "))
}

// Count returns a number with its noun, as in "1 line" and "2 lines".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Shorten cuts a text after some characters, and marks the cut.
func Shorten(text string, longest int) string {
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}

// Time returns a date and a time in the local zone.
func Time(t time.Time) string { return t.Local().Format(time.DateTime) }
