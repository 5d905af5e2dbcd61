package ledger

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// filesWith returns the files of the state folder that hold a text.
func filesWith(l *Ledger, text string) []string {
	var names []string
	for _, entry := range must(os.ReadDir(l.home)) {
		if bytes.Contains(must(os.ReadFile(filepath.Join(l.home, entry.Name()))), []byte(text)) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// No test can cut the power, so the store itself refuses a use that would not be synced.
func TestAUseIsSyncedWhateverTheStoreDoesOtherwise(t *testing.T) {
	check := func(t *testing.T, l *Ledger, guard string) {
		defer func() { _ = l.Close() }()
		must(l.exec(t.Context(), guard))
		if won, err := l.Use(t.Context(), "a", "r"); !won {
			t.Errorf("it was not used: %v", err)
		}
		if _, err := l.exec(t.Context(), "INSERT INTO uses VALUES ('b', 0, '')"); err == nil {
			t.Error("an ordinary commit is synced too")
		}
	}
	t.Run("sqlite", func(t *testing.T) {
		check(t, Open(t.TempDir(), nil), "CREATE TRIGGER synced BEFORE INSERT ON uses "+
			"WHEN (SELECT synchronous FROM pragma_synchronous) < 2 BEGIN SELECT RAISE(ABORT, 'unsynced'); END")
	})
	t.Run("postgres", func(t *testing.T) {
		address := newSchema(t) + "&synchronous_commit=off"
		check(t, OpenAt(func() (string, error) { return address, nil }, t.TempDir(), nil),
			"ALTER TABLE uses ADD CHECK (current_setting('synchronous_commit') = 'on')")
	})
}

func TestOnlyTheRequestThatUsedAnApprovalRestoresIt(t *testing.T) {
	onEachStore(t, func(t *testing.T, open func() *Ledger) {
		l, ctx := open(), t.Context()
		must(l.Use(ctx, "a", "first"))
		must(0, l.Restore(ctx, "a", "second"))
		if must(l.Use(ctx, "a", "second")) {
			t.Error("another request restored it")
		}
		must(0, l.Restore(ctx, "a", "first"))
		if !must(l.Use(ctx, "a", "second")) {
			t.Error("it was not restored")
		}
	})
}

func TestDetailsLastOnlyWhileAnApprovalIsPending(t *testing.T) {
	onEachStore(t, func(t *testing.T, open func() *Ledger) {
		l, ctx := open(), t.Context()
		ask := func(shown string, lifetime time.Duration) string {
			kept := Approval{Args: "kept", Sends: []Send{{Tool: "t", Args: "kept"}}}
			return must(l.AskShowing(ctx, kept, Details{shown, []Send{{Tool: "t", Args: shown}}}, lifetime)).ID
		}
		waiting, decided, late := ask("waits", time.Hour), ask("erase-me", time.Hour), ask("erase-me", -time.Second)
		must(0, l.Decide(ctx, decided, Decision{Granted: true}))
		for id, want := range map[string]string{waiting: "waits", decided: "kept", late: "kept"} {
			if a := must(l.Approvals(ctx, ApprovalFilter{ID: id}))[0]; a.Args != want || a.Sends[0].Args != want {
				t.Errorf("got %+v, want %s", a, want)
			}
		}
		left := must(l.exec(ctx, "UPDATE pending_details SET args = args"))
		if files := filesWith(l, "erase-me"); left != 1 || files != nil {
			t.Errorf("%d details are left, and erased ones are in %v", left, files)
		}
	})
}

func TestPruneLeavesNoTrace(t *testing.T) {
	onEachStore(t, func(t *testing.T, open func() *Ledger) {
		l, ctx, now := open(), t.Context(), time.Now()
		old := now.Add(-time.Hour)
		for i := range 300 {
			must(0, l.Audit(Call{Time: old, Args: "bygone" + strings.Repeat(".", i*i%6000)}))
			must(0, l.Audit(Call{Time: now, Args: "recent"}))
		}
		mirror := filepath.Join(l.home, mirrorFile)
		for range 2 {
			_ = os.Rename(mirror, mirror+".1")
			l.Record(Attempt{Time: old, Command: "bygone", Number: 1})
			l.Record(Attempt{Time: now, Command: "recent", Number: 1})
			l.flush()
		}
		must(0, l.Append(Event{Time: old, Run: "bygone"}, Event{Time: old, Run: "long"}, Event{Time: now, Run: "long"}))
		const fault = `{"ts":"2020-01-01T00:00:00Z","run":%q}` + "\n"
		faults := fmt.Sprintf(fault+fault, "bygone", "long")
		must(0, os.WriteFile(filepath.Join(l.home, FaultFile), []byte(faults), 0o600))

		must(open().Prune(ctx, now.Add(-time.Minute)))
		must(0, l.Audit(Call{Time: now}))
		if calls := must(l.Calls(ctx, CallFilter{})); len(calls) != 301 {
			t.Errorf("%d calls are left", len(calls))
		}
		if files := filesWith(l, "bygone"); files != nil {
			t.Errorf("what was pruned is in %v", files)
		}
		kept := fmt.Sprint(filesWith(l, `"recent"`), filesWith(l, `"long"`))
		if kept != "[telemetry.jsonl telemetry.jsonl.1] [hook-faults.jsonl]" {
			t.Errorf("what should stay is in %s", kept)
		}
	})
}

func TestACallWaitsForARewriteHoweverLong(t *testing.T) {
	l := Open(t.TempDir(), nil)
	pruner := Open(l.home, nil)
	defer func() { _, _ = l.Close(), pruner.Close() }()
	must(l.open()).SetMaxOpenConns(2) // one beside the keeper, which then has no patience at all
	must(l.exec(t.Context(), "PRAGMA busy_timeout = 0"))
	writing := must(must(pruner.open()).Begin())
	if err := l.Audit(Call{}); err == nil {
		t.Fatal("the store was not locked")
	}
	lock := pruner.rewriteLock()
	must(0, lock.Lock())
	defer func() { _ = lock.Unlock() }()
	time.AfterFunc(50*time.Millisecond, func() { _ = writing.Rollback() })
	if err := l.Audit(Call{}); err != nil {
		t.Error(err)
	}
}

func TestTheFirstFormatIsMigratedOnEachStore(t *testing.T) {
	onEachStore(t, func(t *testing.T, open func() *Ledger) {
		ctx, all := t.Context(), migrations
		migrations = all[:1]
		l := open()
		err := errors.Join(l.Audit(Call{Key: "a", Status: Unknown}), l.Audit(Call{Key: "a", Status: Success}))
		migrations = all
		must(0, err)
		must(l.exec(ctx, "INSERT INTO approvals VALUES ('old', 0, ?, 'd', 'u', 'ada', 't', '{}', false, 'r')",
			time.Now().Add(time.Hour).UnixMicro()))
		must(0, l.Close())

		l = open()
		must(0, l.Audit(Call{Key: "b", Status: Unknown}))
		must(0, l.Audit(Call{Key: "b", Status: Unknown, Error: "timeout"}))
		calls := must(l.Calls(ctx, CallFilter{}))
		if len(calls) != 2 || calls[0].Status != Success || calls[1].Error != "timeout" {
			t.Errorf("the calls are %+v", calls)
		}
		if found := must(l.Approvals(ctx, ApprovalFilter{Pending: true})); len(found) != 1 || found[0].Args != "{}" {
			t.Errorf("the approvals are %+v", found)
		}
		must(0, l.Decide(ctx, "old", Decision{Granted: true}))
	})
}

func TestAFileThatIsMovedAsideHasItsLatestCommits(t *testing.T) {
	l := Open(t.TempDir(), nil)
	must(0, l.Audit(Call{}))
	aside := filepath.Join(t.TempDir(), "aside.db")
	if err := os.Rename(l.Path(), aside); err != nil {
		t.Skipf("an open file cannot be moved here: %v", err)
	}
	if err := l.Audit(Call{}); !errors.Is(err, errMoved) {
		t.Errorf("a call after the move gave %v", err)
	}
	must(0, l.Close())
	db := must(sql.Open("sqlite", aside))
	defer func() { _ = db.Close() }()
	var calls int
	if err := db.QueryRow("SELECT count(*) FROM calls").Scan(&calls); calls != 1 {
		t.Errorf("it has %d calls: %v", calls, err)
	}
}
