package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

// grow has a ledger of the first release repeat its rows, under other runs, until each of the three tables has so many.
// Its own runs stay the latest.
const grow = `
CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %[1]d) SELECT i FROM n;
INSERT INTO attempts SELECT i + 1000, i, i, 'command_' || (i %% 25), via, number, model, i %% 10 > 0, code, failed,
	final, cached, given, depth, cost_usd, latency_us FROM n, attempts WHERE id = 1;
INSERT INTO calls SELECT i + 1000, '', i, i, 'user' || (i %% 20), provider, method, tool, args, 'success',
	duration_us, error, '' FROM n, calls WHERE id = (SELECT max(id) FROM calls);
CREATE TEMP TABLE one AS SELECT * FROM events;
DELETE FROM events;
INSERT INTO events SELECT NULL, time_us, iif(i = copies, run, run || i), agent, kind, name, ref, notable, data
	FROM (SELECT %[1]d / count(*) AS copies FROM one), n, one WHERE i <= copies ORDER BY i, id;`

// BenchmarkReading times the subcommands and the dashboard's pages that read a large ledger.
func BenchmarkReading(b *testing.B) {
	for _, rows := range []int{100_000, 1_000_000} {
		s, run, agent := largeLedger(b, rows)
		for _, subcommand := range []string{"log", "scores", "status"} {
			b.Run(fmt.Sprint(subcommand, "/", rows), func(b *testing.B) {
				for b.Loop() {
					s.run(subcommand)
				}
			})
		}
		base, token, _ := strings.Cut(s.dashboard(), "/?token=")
		for _, page := range []struct{ name, path string }{
			{"runs", "/"},
			{"run", "/runs/" + run},
			{"agent", "/runs/" + run + "/agents/" + agent},
			{"inbox", "/inbox"},
			{"commands", "/commands"},
			{"command", "/commands/command_1"},
			{"gateway", "/gateway"},
			{"search", "/gateway?q=absent"},
		} {
			b.Run(fmt.Sprint(page.name, "/", rows), func(b *testing.B) {
				for b.Loop() {
					loadPage(b, base+page.path, token)
				}
			})
		}
	}
}

// largeLedger also returns the latest sub-agent, and its run.
func largeLedger(b *testing.B, rows int) (s *sandbox, run, agent string) {
	s = newSandbox(b)
	released := os.DirFS(repository("testdata", "released", "1", "home"))
	if err := os.CopyFS(s.path("home"), released); err != nil {
		b.Fatal(err)
	}
	s.run("log") // which migrates it
	db := s.database()
	defer func() { _ = db.Close() }()
	s.execute(db, fmt.Sprintf(grow, rows))
	const latest = "SELECT run, agent FROM events WHERE agent NOT IN ('', 'main') ORDER BY id DESC LIMIT 1"
	if err := db.QueryRow(latest).Scan(&run, &agent); err != nil {
		b.Fatal(err)
	}
	return s, run, agent
}

func loadPage(b *testing.B, address, token string) {
	request, _ := http.NewRequest(http.MethodGet, address, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	reply, err := http.DefaultClient.Do(request)
	if err != nil || reply.StatusCode != http.StatusOK {
		b.Fatal(reply, err)
	}
	_, _ = io.Copy(io.Discard, reply.Body)
	_ = reply.Body.Close()
}
