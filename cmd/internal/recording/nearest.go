package recording

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/conductor/conductor/cmd/internal/console"
)

// mostCompared keeps a miss quick in the folder of a large batch.
const mostCompared = 2000

var partNames = [...]string{"model", "sampling", "system prompt", "prompt", "schema", "list of images", "occasion"}

// parts has an exchange's text for each of partNames.
type parts [len(partNames)]string

func partsOf(e exchange) parts {
	q := e.Request
	sampling, _ := json.Marshal(q.Sampling) // plain numbers and text
	return parts{
		q.Model, string(sampling), join(q.System), join(q.Prompt), string(q.Schema.Doc().JSON()), join(q.Images), e.Occasion,
	}
}

type entry struct {
	id string
	parts
}

// index holds a folder's requests. They are read at the first miss, and again once the folder has changed.
type index struct {
	mu      sync.Mutex
	changed time.Time
	entries []entry
}

func (x *index) load(dir string) []entry {
	x.mu.Lock()
	defer x.mu.Unlock()
	info, err := os.Stat(dir)
	if err != nil {
		return nil
	}
	if info.ModTime().Equal(x.changed) {
		return x.entries
	}
	x.changed, x.entries = info.ModTime(), nil
	listed, _ := os.ReadDir(dir) // what cannot be read is no help here, and is reported when it is needed
	for _, file := range listed[:min(len(listed), mostCompared)] {
		id := strings.TrimSuffix(file.Name(), ".json")
		if e, err := readAnswered(dir, id); err == nil {
			x.entries = append(x.entries, entry{id, partsOf(e)})
		}
	}
	return x.entries
}

// compare says how a request differs from the nearest one that is recorded.
func (x *index) compare(dir string, e exchange) string {
	entries := x.load(dir)
	if len(entries) == 0 {
		return "that folder has no recordings"
	}
	now := partsOf(e)
	nearest, least := entries[0], distance(entries[0].parts, now)
	for _, other := range entries[1:] {
		if d := distance(other.parts, now); d < least {
			nearest, least = other, d
		}
	}
	var differences []string
	for i, name := range partNames {
		if was := nearest.parts[i]; was != now[i] {
			start, end := shared(was, now[i])
			differences = append(differences,
				fmt.Sprintf("the %s was %q and is now %q", name, excerpt(was, start, end), excerpt(now[i], start, end)))
		}
	}
	return fmt.Sprintf("in the nearest, %s.json, %s", nearest.id, strings.Join(differences, ", and "))
}

// distance adds up the share of each part that differs, so that another command's schema outweighs a reworded prompt.
func distance(a, b parts) (sum float64) {
	for i := range a {
		if a[i] != b[i] {
			start, end := shared(a[i], b[i])
			sum += 2 - float64(start+end)/float64(max(len(a[i]), len(b[i])))
		}
	}
	return sum
}

// shared returns how many bytes two texts have in common at their start, and then at their end.
func shared(a, b string) (start, end int) {
	shorter := min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start+end < shorter && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start, end
}

// excerpt returns what lies between the shared ends, with a little of each.
func excerpt(text string, start, end int) string {
	const around, longest = 20, 240
	from, to := max(0, start-around), min(len(text), len(text)-end+around)
	for from > 0 && !utf8.RuneStart(text[from]) {
		from--
	}
	for to < len(text) && !utf8.RuneStart(text[to]) {
		to++
	}
	shown := text[from:to]
	if from > 0 {
		shown = "…" + shown
	}
	if to < len(text) {
		shown += "…"
	}
	return console.Shorten(shown, longest)
}
