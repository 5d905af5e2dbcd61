package ledger

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// onEachStore runs a test on SQLite and on PostgreSQL. Each call of open is another process's way to the same store.
func onEachStore(t *testing.T, test func(t *testing.T, open func() *Ledger)) {
	for _, kind := range []string{"sqlite", "postgres"} {
		t.Run(kind, func(t *testing.T) {
			home := t.TempDir()
			address := ""
			if kind == "postgres" {
				address = newSchema(t)
			}
			test(t, func() *Ledger {
				l := OpenAt(func() (string, error) { return address, nil }, home, func(err error) { t.Error(err) })
				t.Cleanup(func() { _ = l.Close() })
				return l
			})
		})
	}
}

func newSchema(t *testing.T) string {
	server := os.Getenv("CONDUCTOR_TEST_POSTGRES")
	if server == "" {
		t.Skip("needs PostgreSQL; .ci/run starts it and sets CONDUCTOR_TEST_POSTGRES")
	}
	db := must(sql.Open("pgx", server))
	defer func() { _ = db.Close() }()
	name := "t" + newID()
	must(db.Exec("CREATE SCHEMA " + name))
	return server + "&search_path=" + name
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// race runs try in many processes at once, and counts those for which it holds.
func race(open func() *Ledger, try func(*Ledger) bool) int {
	var won atomic.Int32
	var group sync.WaitGroup
	for range 8 {
		l := open()
		group.Go(func() {
			if try(l) {
				won.Add(1)
			}
		})
	}
	group.Wait()
	return int(won.Load())
}

func ask(t *testing.T, l *Ledger, a Approval, lifetime time.Duration) Approval {
	return must(l.AskShowing(t.Context(), a, a.Details(), lifetime))
}

func TestCalls(t *testing.T) {
	onEachStore(t, func(t *testing.T, open func() *Ledger) {
		l, ctx := open(), t.Context()
		now := time.Now().UTC().Truncate(time.Microsecond)
		audits := func(l *Ledger) bool { return l.Audit(Call{Time: now, User: "ada", Status: Success}) == nil }
		if won := race(open, audits); won != 8 {
			t.Fatalf("%d of 8 could set the store up at once", won)
		}
		last := Call{
			Key: "a", Time: now, RequestID: "r", User: "bob", Provider: "p", Method: "m", Tool: "t",
			Args: `{"a":"?'"}`, Status: Failure, Duration: time.Second, Error: "e", Approval: "x",
		}
		must(0, l.Audit(Call{Key: "a", User: "bob", Status: Unknown}))
		must(0, l.Audit(Call{Key: "b", User: "bob", Tool: "nul\x00 \xff", Status: Unknown}))
		must(0, l.Audit(last))

		calls := must(l.Calls(ctx, CallFilter{User: "bob"}))
		last.Row = calls[1].Row
		if len(calls) != 2 || calls[0].Tool != "nul\uFFFD \uFFFD" || calls[1] != last {
			t.Errorf("got %+v", calls)
		}
		narrow := CallFilter{Tool: "p__t", FailedOnly: true, Since: now, After: calls[0].Row, Limit: 1}
		if found := must(l.Calls(ctx, narrow)); !slices.Equal(found, []Call{last}) {
			t.Errorf("the filter gave %+v", found)
		}
	})
}

func TestPlansAndOutcomes(t *testing.T) {
	onEachStore(t, func(t *testing.T, open func() *Ledger) {
		l, ctx := open(), t.Context()
		id := must(l.KeepPlan(ctx, Plan{Goal: "g", Definition: []byte("{}")}))
		if p := must(l.Plan(ctx, id)); p.Goal != "g" || string(p.Definition) != "{}" {
			t.Errorf("got %+v", p)
		}
		l.Record(Attempt{Time: time.Now(), Command: "c", OK: true, Final: true})
		if outcomes := must(l.Outcomes(ctx, []string{"c"}, 5)); !slices.Equal(outcomes, []Outcome{{"c", true}}) {
			t.Errorf("got %+v", outcomes)
		}
	})
}

func TestAnApprovalIsDecidedAndUsedOnce(t *testing.T) {
	onEachStore(t, func(t *testing.T, open func() *Ledger) {
		l, ctx := open(), t.Context()
		expectState := func(a Approval, want ApprovalState) {
			t.Helper()
			if got := must(l.Approvals(ctx, ApprovalFilter{ID: a.ID}))[0].State; got != want {
				t.Errorf("it is %s, want %s", got, want)
			}
		}
		a := ask(t, l, Approval{Digest: "d", Admin: true}, time.Hour)
		late := ask(t, l, Approval{Digest: "d"}, -time.Second)
		if err := l.Decide(ctx, late.ID, Decision{Granted: true}); !errors.Is(err, ErrNotPending) {
			t.Errorf("an expired one gave %v", err)
		}
		expectState(late, Expired)
		expectState(a, Pending)

		decides := func(l *Ledger) bool { return l.Decide(ctx, a.ID, Decision{Granted: true, By: "ada"}) == nil }
		if decided := race(open, decides); decided != 1 {
			t.Errorf("it was decided %d times", decided)
		}
		standing := must(l.Approvals(ctx, ApprovalFilter{Digest: "d", Open: true}))
		if len(standing) != 1 || standing[0].Decision.By != "ada" || !standing[0].Admin {
			t.Errorf("the open ones are %+v", standing)
		}
		if used := race(open, func(l *Ledger) bool { return must(l.Use(ctx, a.ID, "r")) }); used != 1 {
			t.Errorf("it was used %d times", used)
		}
		expectState(a, Used)
	})
}

func TestWindows(t *testing.T) {
	onEachStore(t, func(t *testing.T, open func() *Ledger) {
		l, ctx := open(), t.Context()
		if passed := race(open, func(l *Ledger) bool { return must(l.Take(ctx, "a", 3, time.Hour)) == 0 }); passed != 3 {
			t.Errorf("%d passed a limit of 3", passed)
		}
		inEnded := must(l.Take(ctx, "b", 1, -time.Second))
		first := must(l.Take(ctx, "b", 1, time.Hour))
		second := must(l.Take(ctx, "b", 1, time.Hour))
		if inEnded != 0 || first != 0 || second < time.Minute {
			t.Errorf("a window that had ended did not begin anew: the waits are %v, %v and %v", inEnded, first, second)
		}
	})
}

func TestMail(t *testing.T) {
	onEachStore(t, func(t *testing.T, open func() *Ledger) {
		l, ctx := open(), t.Context()
		must(0, l.Post(ctx, "box", []byte{0, 255}, time.Hour))
		must(0, l.Post(ctx, "old", []byte{1}, -time.Second))
		collects := func(l *Ledger) bool { return string(must(l.Collect(ctx, "box"))) == "\x00\xff" }
		if collected := race(open, collects); collected != 1 {
			t.Errorf("the letter was collected %d times", collected)
		}
		if must(l.Collect(ctx, "old")) != nil {
			t.Error("an expired letter was collected")
		}
	})
}

func TestPrune(t *testing.T) {
	onEachStore(t, func(t *testing.T, open func() *Ledger) {
		l, ctx := open(), t.Context()
		old := time.Now().Add(-time.Hour)
		for range 5001 {
			l.Record(Attempt{Time: old})
		}
		l.flush()
		must(0, l.Audit(Call{Time: old}))
		must(0, l.Audit(Call{Time: time.Now().Add(time.Hour)}))
		ask(t, l, Approval{}, -time.Second)
		standing := ask(t, l, Approval{}, time.Hour)
		must(0, l.Decide(ctx, standing.ID, Decision{Granted: true}))
		must(l.Use(ctx, standing.ID, "r"))

		pruned := must(l.Prune(ctx, time.Now().Add(time.Second)))
		if pruned != (Pruned{Attempts: 5001, Calls: 1, Approvals: 1}) {
			t.Errorf("it pruned %+v", pruned)
		}
		if calls := must(l.Calls(ctx, CallFilter{})); len(calls) != 1 {
			t.Errorf("%d calls are left", len(calls))
		}
		if must(l.Use(ctx, standing.ID, "r")) {
			t.Error("an approval could be used again")
		}
	})
}

func TestANewerDatabaseIsRefusedAndNoPasswordShown(t *testing.T) {
	address := newSchema(t) + "&password=hunter2"
	open := func() *Ledger { return OpenAt(func() (string, error) { return address, nil }, t.TempDir(), nil) }
	l := open()
	must(l.exec(t.Context(), "INSERT INTO conductor_format VALUES (99)"))
	must(0, l.Close())
	message := fmt.Sprint(open().Ready())
	if !strings.Contains(message, "upgrade conductor") || strings.Contains(message, "hunter2") {
		t.Errorf("got %s", message)
	}
}
