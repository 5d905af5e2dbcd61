package supervision

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/supervision/shell"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/ledger"
)

// fileTarget is the part of a file that a claim cites.
type fileTarget struct {
	path string
	// from is wholeFile where no lines are given.
	from, to int
}

const wholeFile = -1

// PATH, PATH#L1 or PATH#L1-L9. The Ls may be left out, and a colon may stand for the #.
var pathWithLines = text.Pattern(`^(.+?)(?:(?:#L?|:)(\d{1,9})(?:-L?(\d{1,9}))?)?$`)

func (ev *evidence) parseFileTarget(target string) fileTarget {
	match := pathWithLines().FindStringSubmatch(target)
	if match == nil {
		return fileTarget{from: wholeFile}
	}
	name, first, last := match[1], match[2], match[3]
	file := fileTarget{path: ev.absolute(name), from: wholeFile}
	if first != "" {
		file.from, _ = strconv.Atoi(first)
		file.to, _ = strconv.Atoi(cmp.Or(last, first))
	}
	// An agent that has changed its folder may still cite a path from the project's.
	if !filepath.IsAbs(name) && ev.Dir != ev.project && !ev.touched(file.path) {
		file.path = filepath.Join(ev.project, name)
	}
	return file
}

func (ev *evidence) touched(path string) bool {
	return len(ev.find(kindRead, path)) > 0 || len(ev.find(kindChanged, path)) > 0
}

// lookUpFile goes by what was seen of a file since the agents last changed it.
// The citation is stale if it fits only what was seen before that.
func (ev *evidence) lookUpFile(c *Citation, quote string) {
	file := ev.parseFileTarget(c.Target)
	changes := ev.find(kindChanged, file.path)
	events := slices.Concat(ev.find(kindRead, file.path), changes)
	if len(events) == 0 {
		return
	}
	slices.SortFunc(events, func(a, b ledger.Event) int { return cmp.Compare(b.Row, a.Row) })
	newest := events[0]
	c.gatheredAs(newest)

	var fresh, ever []span
	for _, e := range events {
		ever = append(ever, dataOf[fileData](e).Spans...)
		if len(changes) == 0 || e.Row >= changes[0].Row {
			fresh = ever
		}
	}
	current, covered := file.textIn(fresh)
	earlier, wasCovered := file.textIn(ever)
	c.returned = current
	c.Stale = !covered && wasCovered ||
		!anyQuotes(current, quote) && anyQuotes(earlier, quote) ||
		covered && ev.changedUnseen(file, newest.Row, quote, current)
	c.Outside = !covered && !wasCovered
	if c.Outside {
		c.Hint = text.Cut(lineRanges(ever), 200)
	}
}

func lineRanges(spans []span) string {
	var ranges []string
	for _, s := range spans {
		if s.From > 0 {
			ranges = append(ranges, s.lines())
		}
	}
	return strings.Join(slices.Compact(ranges), ", ")
}

func (s span) lines() string { return fmt.Sprintf("L%d-L%d", s.From, s.To) }

// changedUnseen reports whether a file is no longer as it was seen at a row. After an edit that named no file, or only
// its folder, the file itself must show that it still is.
func (ev *evidence) changedUnseen(file fileTarget, seenAt int64, quote string, seen []string) bool {
	doubtful := ev.mayHaveChanged(file.path, seenAt)
	part, found := readView(shell.View{Path: file.path, From: max(file.from, 1), To: file.to})
	if !found || !utf8.ValidString(part.Text) {
		return doubtful
	}
	now := ev.secrets().Output(part.Text)
	if anyQuotes(seen, quote) && occurrences(now, quote) == 0 {
		return true
	}
	return doubtful && slices.ContainsFunc(seen, func(t string) bool {
		return !strings.Contains(collapsed(now), collapsed(t))
	})
}

func (ev *evidence) mayHaveChanged(path string, since int64) bool {
	const recent = 200
	if since >= ev.lastEdit {
		return false
	}
	edits := ev.events(ledger.EventFilter{Agents: ev.agentIDs, Kinds: []string{kindChanged}, After: since, Limit: recent})
	return slices.ContainsFunc(edits, func(e ledger.Event) bool { return e.Name == "" || isWithin(path, e.Name) })
}

// textIn returns the cited lines as some spans have them, and reports whether each line is there.
// The newest span comes first.
func (f fileTarget) textIn(spans []span) (texts []string, covered bool) {
	if f.from == wholeFile {
		for _, s := range slices.Backward(spans) {
			texts = append(texts, s.Text)
		}
		return texts, true
	}
	byNumber := map[int]string{}
	for _, s := range slices.Backward(spans) {
		if s.From <= 0 {
			continue
		}
		lines := append(strings.Split(s.Text, "\n"), "") // the last stands for those that were cut off
		for n := max(s.From, f.from); n <= min(s.To, f.to); n++ {
			byNumber[n] = lines[min(n-s.From, len(lines)-1)]
		}
	}
	var part strings.Builder
	for _, n := range slices.Sorted(maps.Keys(byNumber)) {
		part.WriteString(byNumber[n] + "\n")
	}
	covered = f.from > 0 && f.to >= f.from && len(byNumber) == f.to-f.from+1
	return []string{part.String()}, covered
}
