package main

import (
	"bufio"
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// grow has a ledger of the first release repeat its rows, under other runs, until each of the three tables has so many. Its own runs stay the latest.
const grow = `
CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %[1]d) SELECT i FROM n;
INSERT INTO attempts SELECT i + 1000, i, i, 'command_' || (i %% 25), via, number, model, i %% 10 > 0, code, failed, final, cached, given, depth, cost_usd, latency_us FROM n, attempts WHERE id = 1;
INSERT INTO calls SELECT i + 1000, '', i, i, 'user' || (i %% 20), provider, method, tool, args, 'success', duration_us, error, '' FROM n, calls WHERE id = (SELECT max(id) FROM calls);
CREATE TEMP TABLE one AS SELECT * FROM events;
DELETE FROM events;
INSERT INTO events SELECT NULL, time_us, iif(i = copies, run, run || i), agent, kind, name, ref, notable, data
	FROM (SELECT %[1]d / count(*) AS copies FROM one), n, one WHERE i <= copies ORDER BY i, id;`

func BenchmarkReading(b *testing.B) {
	for _, rows := range []int{100_000, 1_000_000} {
		s := newSandbox(b)
		if err := os.CopyFS(filepath.Join(s.dir, "home"), os.DirFS(repository("testdata", "released", "1", "home"))); err != nil {
			b.Fatal(err)
		}
		s.output("conductor", "log")
		db := s.database()
		s.execute(db, fmt.Sprintf(grow, rows))
		run, agent := latestAgent(b, db)
		_ = db.Close()
		for _, subcommand := range []string{"log", "scores", "status"} {
			b.Run(fmt.Sprint(subcommand, "/", rows), func(b *testing.B) {
				for b.Loop() {
					s.output("conductor", subcommand)
				}
			})
		}
		server := s.command("conductor", "dashboard")
		out, _ := server.StdoutPipe()
		s.begin(server)
		address, _ := bufio.NewReader(out).ReadString('\n')
		base, token, _ := strings.Cut(strings.TrimSpace(address), "/?token=")
		for name, path := range map[string]string{
			"runs": "/", "run": "/runs/" + run, "agent": "/runs/" + run + "/agents/" + agent, "inbox": "/inbox",
			"commands": "/commands", "command": "/commands/command_1", "gateway": "/gateway", "search": "/gateway?q=absent",
		} {
			b.Run(fmt.Sprint(name, "/", rows), func(b *testing.B) {
				for b.Loop() {
					request, _ := http.NewRequest(http.MethodGet, base+path, nil)
					request.Header.Set("Authorization", "Bearer "+token)
					reply, err := http.DefaultClient.Do(request)
					if err != nil || reply.StatusCode != http.StatusOK {
						b.Fatal(reply, err)
					}
					_, _ = io.Copy(io.Discard, reply.Body)
					_ = reply.Body.Close()
				}
			})
		}
	}
}

func latestAgent(b *testing.B, db *sql.DB) (run, agent string) {
	if err := db.QueryRow("SELECT run, agent FROM events WHERE agent NOT IN ('', 'main') ORDER BY id DESC LIMIT 1").Scan(&run, &agent); err != nil {
		b.Fatal(err)
	}
	return run, agent
}
