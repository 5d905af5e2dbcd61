package detect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

var clockTime = text.Pattern(`(?i)^(\d\d?)(?:(:|\.| ?h ?)(\d\d))?(?::\d\d)? ?(?:([ap])\.? ?m\b|(uhr|uur|h|heures?|horas?)\b|(時|时|点|시))?`)

// clock reads a time of day, whose hour is the same on either clock.
func (r *numberReader) clock(n *Number, run digitRun) {
	next := text.RuneAt(r.s, text.Skip(r.s[:min(len(r.s), run.end+1)], run.end, unicode.IsSpace))
	if len(run.groups[0]) > 2 || next == 0 || !strings.ContainsRune(":aApPhHuU時时点시", next) {
		return
	}
	m := clockTime().FindStringSubmatch(ahead(r.s, run.spans[0].Start))
	if m == nil || m[4]+m[5]+m[6] == "" && (m[2] == "" || m[2] == ".") {
		return
	}
	hour, _ := strconv.Atoi(m[1])
	minute, _ := strconv.Atoi(m[3])
	if hour > 24 || minute > 59 {
		return
	}
	other := hour
	switch half := strings.ToLower(m[4]); {
	case half != "":
		other = hour%12 + map[string]int{"p": 12}[half]
		n.Clock = fmt.Sprintf("%02d:%02d", other, minute)
	case hour > 12:
		other = hour - 12
		fallthrough
	default:
		n.Clock = fmt.Sprintf("%02d:%02d", hour, minute)
	}
	n.Definite = m[4] != "" || hour > 12
	n.Readings = slices.Compact([]string{strconv.Itoa(hour), strconv.Itoa(other)})
	if m[3] != "" {
		n.End = run.spans[0].Start + len(m[1]+m[2]+m[3])
	}
	if minute > 0 {
		n.Parts = []string{strconv.Itoa(minute)}
	}
}
