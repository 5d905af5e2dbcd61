package journal_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/cmd/internal/batch/journal"
	"github.com/conductor/conductor/runtime"
)

func TestPruningARunningBatchLeavesItsLaterLines(t *testing.T) {
	dir, batch := t.TempDir(), journal.Batch{Command: "c", Resume: true}
	running, err := journal.Open(dir, batch)
	if err != nil {
		t.Fatal(err)
	}
	defer running.Close()
	add := func(key string) {
		if err := running.Add(key, "f", runtime.Result{OK: true, Output: []byte(`"answer ` + key + `"`)}); err != nil {
			t.Fatal(err)
		}
	}
	add("old")
	moment := time.Now()
	add("kept")
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	if err := os.Chtimes(paths[0], time.Time{}, moment.Add(time.Second)); err != nil { // a file's clock is coarse
		t.Fatal(err)
	}
	if n, err := journal.Prune(dir, moment); n != 1 || err != nil {
		t.Errorf("%d entries pruned, want 1: %v", n, err)
	}
	add("later")
	if data, _ := os.ReadFile(paths[0]); strings.Contains(string(data), "answer old") {
		t.Errorf("the pruned answer is in the file: %s", data)
	}
	resumed, err := journal.Open(dir, batch)
	if err != nil {
		t.Fatal(err)
	}
	defer resumed.Close()
	for key, want := range map[string]bool{"old": false, "kept": true, "later": true} {
		entry, found := resumed.Find(key)
		if found != want || found && string(entry.Result.Output) != `"answer `+key+`"` {
			t.Errorf("%s: %+v, %t", key, entry, found)
		}
	}
}
