package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/history"
)

func printJSONLines(entries []history.Entry) error {
	for _, e := range entries {
		if err := console.JSONLine(e); err != nil {
			return err
		}
	}
	return nil
}

var (
	attemptHeadings = []string{"TIME", "COMMAND", "VIA", "ATTEMPT", "OUTCOME", "MS", "USD", "FAILED"}
	callHeadings    = []string{"TIME", "USER", "PROVIDER", "TOOL", "STATUS", "MS", "REQUEST", "DETAIL"}
)

// logTables prints a table of attempts and one of calls. Each gets its headings once, however often it is added to.
type logTables struct{ hasAttempts, hasCalls bool }

func (t *logTables) print(entries []history.Entry) error {
	var attempts, calls [][]string
	for _, e := range entries {
		switch e := e.(type) {
		case history.Attempt:
			attempts = append(attempts, attemptRow(e))
		case history.Call:
			calls = append(calls, callRow(e))
		}
	}
	if attempts != nil && !t.hasAttempts {
		attempts = t.begin(attemptHeadings, attempts)
		t.hasAttempts = true
	}
	if err := console.Table(attempts); err != nil {
		return err
	}
	if calls != nil && !t.hasCalls {
		calls = t.begin(callHeadings, calls)
		t.hasCalls = true
	}
	return console.Table(calls)
}

// begin sets a table off from the one before it, and returns its rows under their headings.
func (t *logTables) begin(headings []string, rows [][]string) [][]string {
	if t.hasAttempts || t.hasCalls {
		fmt.Println()
	}
	return slices.Insert(rows, 0, headings)
}

func attemptRow(a history.Attempt) []string {
	return []string{
		console.Time(a.Time),
		a.Command,
		a.Via,
		strconv.Itoa(a.Number),
		cmp.Or(a.Code, "ok"),
		milliseconds(a.LatencyMs),
		dollars(a.CostUSD),
		strings.Join(a.Failed, ", "),
	}
}

func callRow(c history.Call) []string {
	return []string{
		console.Time(c.Time),
		cmp.Or(c.User, "-"),
		cmp.Or(c.Provider, "-"),
		fmt.Sprintf("%.60s", cmp.Or(c.Tool, "-")),
		string(c.Status),
		milliseconds(c.DurationMs),
		cmp.Or(c.RequestID, "-"),
		fmt.Sprintf("%.80s", cmp.Or(c.Error, c.Args)),
	}
}
