package ledger

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestScores(t *testing.T) { onEachStore(t, testScores) }

func testScores(t *testing.T, open func() *Ledger) {
	l := open()
	for _, a := range []Attempt{
		{Call: "a", Model: "m", Code: "rejected", Failed: []string{"x", "y"}},
		{Call: "b", Model: "m", OK: true, Final: true},
		{Call: "a", Model: "other", OK: true, Final: true},
		{Call: "c", Model: "m", Code: "rejected", Failed: []string{"y"}, Final: true},
		{Call: "d", Model: "m", Code: "backend", Final: true},
		{Call: "e", Code: "invalid_input", Final: true},
		{Call: "f", OK: true, Given: true, Final: true},
	} {
		a.Command = "c"
		a.Time = time.Now()
		a.CostUSD = new(0.03)
		a.Latency = time.Millisecond
		l.Record(a)
	}
	l.flush()
	scores, err := l.Scores(t.Context(), Filter{})
	got, _ := json.Marshal(scores)
	const want = `[{"command":"c","model":"m","runs":3,"errors":1,` +
		`"firstTry":{"count":1,"rate":0.3333,"low":0.0615,"high":0.7923},` +
		`"final":{"count":2,"rate":0.6667,"low":0.2077,"high":0.9385},` +
		`"costUsd":0.04,"medianMs":1,"failing":[{"rule":"y","count":2},{"rule":"x","count":1}]}]`
	if string(got) != want || err != nil {
		t.Errorf("%v\n got %s\nwant %s", err, got, want)
	}
}

// openOfVersion returns a ledger with the tables of the first format and one attempt, that says it is of a version.
func openOfVersion(t *testing.T, version int) *Ledger {
	const row = `INSERT INTO attempts VALUES (1, 0, 'a', 'slugify', 'slugify', 1, '', 1, '', 'null', 1, 0, 0, 0, 0, 5);`
	l := Open(t.TempDir(), nil)
	t.Cleanup(func() { _ = l.Close() })
	db := must(sql.Open("sqlite", l.Path()))
	must(db.Exec(fmt.Sprint(migrations[0], row, "PRAGMA user_version = ", version)))
	must(0, db.Close())
	return l
}

func TestAnOlderLedgerIsMigrated(t *testing.T) {
	defer func(released []string) { migrations = released }(migrations)
	migrations = append(slices.Clip(migrations), "CREATE TABLE later (id INTEGER);")
	l := openOfVersion(t, 1)
	must(l.KeepPlan(t.Context(), Plan{Definition: []byte("{}")}))
	must(l.exec(t.Context(), "DELETE FROM later"))
	if attempts := must(l.Attempts(t.Context(), Filter{})); len(attempts) != 1 {
		t.Errorf("the attempts are %v", attempts)
	}
}

func TestANewerLedgerIsRefused(t *testing.T) {
	_, err := openOfVersion(t, 99).KeepPlan(t.Context(), Plan{Definition: []byte("{}")})
	if !errors.Is(err, errNewer) || !strings.Contains(err.Error(), "upgrade conductor") {
		t.Errorf("got %v", err)
	}
}
