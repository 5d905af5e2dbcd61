package supervisor

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/supervisor/internal/shell"
)

var lineRange = text.Pattern(`^(.+?)(?:(?:#L?|:)(\d{1,9})(?:-L?(\d{1,9}))?)?$`)

// fileOf reads PATH#L1-L9. Without lines, from is -1.
func (q *inquiry) fileOf(target string) (path string, from, to int) {
	m := lineRange().FindStringSubmatch(target)
	if m == nil {
		return "", -1, 0
	}
	from, _ = strconv.Atoi(cmp.Or(m[2], "-1"))
	to, _ = strconv.Atoi(cmp.Or(m[3], m[2]))
	if path = q.pathOf(m[1]); !filepath.IsAbs(m[1]) && q.Dir != q.project && len(q.find(fileRead, path))+len(q.find(fileChanged, path)) == 0 {
		path = filepath.Join(q.project, m[1])
	}
	return path, from, to
}

// file goes by what was seen of a file since the agents last changed it, and calls the citation stale if only an earlier sight fits.
func (q *inquiry) file(c *Citation, quote string) {
	path, from, to := q.fileOf(c.Target)
	changes := q.find(fileChanged, path)
	all := slices.Concat(q.find(fileRead, path), changes)
	if len(all) == 0 {
		return
	}
	slices.SortFunc(all, func(a, b ledger.Event) int { return cmp.Compare(b.Row, a.Row) })
	c.from(all[0])
	since := append(changes, ledger.Event{})[0].Row
	var fresh, ever []span
	for _, e := range all {
		if ever = append(ever, dataOf[fileData](e).Spans...); e.Row >= since {
			fresh = ever
		}
	}
	var covered bool
	c.returned, covered = linesOf(fresh, from, to)
	earlier, wasCovered := linesOf(ever, from, to)
	c.Stale = !covered && wasCovered || !anyQuotes(c.returned, quote) && anyQuotes(earlier, quote)
	c.Stale = c.Stale || covered && q.changedUnseen(path, all[0].Row, from, to, quote, c.returned)
	if c.Outside = !covered && !wasCovered; c.Outside {
		var ranges []string
		for _, s := range ever {
			if s.From > 0 {
				ranges = append(ranges, fmt.Sprintf("L%d-L%d", s.From, s.To))
			}
		}
		c.Hint = text.Cut(strings.Join(slices.Compact(ranges), ", "), 200)
	}
}

// changedUnseen reports whether a file is no longer as it was seen. After an edit that named no file, or only its folder, the file itself must show that it is.
func (q *inquiry) changedUnseen(path string, seen int64, from, to int, quote string, returned []string) bool {
	const recent = 200
	doubtful := seen < q.edited && slices.ContainsFunc(q.events(ledger.EventFilter{Agents: q.own, Kinds: []string{fileChanged}, After: seen, Limit: recent}),
		func(e ledger.Event) bool { return e.Name == "" || isWithin(path, e.Name) })
	now, found := partOf(shell.View{Path: path, From: max(from, 1), To: to})
	switch text := q.secrets().Output(now.Text); {
	case !found || !utf8.ValidString(now.Text):
		return doubtful
	case anyQuotes(returned, quote) && occurrences(text, quote) == 0:
		return true
	default:
		return doubtful && slices.ContainsFunc(returned, func(t string) bool { return !strings.Contains(collapsed(text), collapsed(t)) })
	}
}

// linesOf returns the text of some lines, or of all for a from of -1, and reports whether each was seen. The newest span comes first.
func linesOf(spans []span, from, to int) (texts []string, covered bool) {
	seen := map[int]string{}
	for _, s := range slices.Backward(spans) {
		lines := append(strings.Split(s.Text, "\n"), "") // the last stands for those that were cut off
		for n := max(s.From, from); s.From > 0 && n <= min(s.To, to); n++ {
			seen[n] = lines[min(n-s.From, len(lines)-1)]
		}
		texts = append(texts, s.Text)
	}
	if from < 0 {
		return texts, true
	}
	var part strings.Builder
	for _, n := range slices.Sorted(maps.Keys(seen)) {
		part.WriteString(seen[n] + "\n")
	}
	return []string{part.String()}, from > 0 && to >= from && len(seen) == to-from+1
}
