package detect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

// The groups of a time of day.
const (
	hourAndMinute = `(\d\d?)(?:(:|\.| ?h ?)(\d\d))?(?::\d\d)?`
	halfOfDay     = `([ap])\.? ?m\b`
	hourWord      = `((?:uhr|uur|h|heures?|horas?)\b|時|时|点|시)`
)

var clockTime = text.Pattern(`(?i)^` + hourAndMinute + ` ?(?:` + halfOfDay + `|` + hourWord + `)?`)

// clock reads a time of day, whose hour is the same on either clock.
func (r *numberReader) clock(n *Number, run digitRun) {
	next := text.RuneAt(r.s, text.Skip(r.s[:min(len(r.s), run.end+1)], run.end, unicode.IsSpace))
	if len(run.groups[0]) > 2 || next == 0 || !strings.ContainsRune(":aApPhHuU時时点시", next) {
		return
	}
	m := clockTime().FindStringSubmatch(ahead(r.s, run.spans[0].Start))
	if m == nil {
		return
	}
	hourText, separator, minuteText, half, word := m[1], m[2], m[3], strings.ToLower(m[4]), m[5]
	if half == "" && word == "" && (separator == "" || separator == ".") {
		return
	}
	hour, _ := strconv.Atoi(hourText)
	minute, _ := strconv.Atoi(minuteText)
	if hour > 24 || minute > 59 {
		return
	}
	hourOfDay, onOtherClock := hour, hour
	switch {
	case half != "":
		hourOfDay = hour % 12
		if half == "p" {
			hourOfDay += 12
		}
		onOtherClock = hourOfDay
	case hour > 12:
		onOtherClock = hour - 12
	}
	n.Clock = fmt.Sprintf("%02d:%02d", hourOfDay, minute)
	n.Definite = half != "" || hour > 12
	n.Readings = slices.Compact([]string{strconv.Itoa(hour), strconv.Itoa(onOtherClock)})
	if minuteText != "" {
		n.End = run.spans[0].Start + len(hourText) + len(separator) + len(minuteText)
	}
	if minute > 0 {
		n.Parts = []string{strconv.Itoa(minute)}
	}
}
