package main

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

func (s *sandbox) database() *sql.DB {
	if runtime.GOOS == "windows" {
		s.t.Skip("the path would need to be a URI")
	}
	db, _ := sql.Open("sqlite", filepath.Join(s.dir, "home", "ledger.db")+"?_pragma=busy_timeout(5000)")
	db.SetMaxOpenConns(1)
	s.t.Cleanup(func() { _ = db.Close() })
	return db
}

func (s *sandbox) execute(db *sql.DB, statement string) {
	s.t.Helper()
	if _, err := db.Exec(statement); err != nil {
		s.t.Fatal(err)
	}
}

func TestKillsAtRandomMomentsLoseNoAnsweredCall(t *testing.T) {
	t.Parallel()
	s, random := newSandbox(t), rand.New(rand.NewPCG(1, 2))
	s.write("conductor.yaml", team+"providers:"+child("up", "older"))
	var answered sync.Map
	for round := range 8 {
		s.write("log", "")
		g := s.gateway("serve")
		var clients sync.WaitGroup
		for client := range 8 {
			clients.Go(func() {
				p := g.as("ada", "stateless")
				for n := 0; ; n++ {
					id := fmt.Sprint(round, "-", client, "-", n)
					if !strings.Contains(p.call([]string{"up__echo", "up__look"}[n%2], "{}", "X-Request-Id", id), `"result"`) {
						return
					}
					answered.Store(id, true)
				}
			})
		}
		g.eventually("a call is answered", func() bool { _, is := answered.Load(fmt.Sprint(round, "-0-0")); return is })
		time.Sleep(time.Duration(random.IntN(200_000)) * time.Microsecond)
		_, _ = g.process.Process.Kill(), g.process.Wait()
		clients.Wait()
	}
	for _, c := range s.audit() {
		if c.Status == "success" {
			answered.Delete(c.RequestID)
		}
	}
	for id := range answered.Range {
		t.Errorf("the call %s was answered, and the ledger lacks it", id)
	}
	var verdict string
	if err := s.database().QueryRow("PRAGMA integrity_check").Scan(&verdict); verdict != "ok" {
		t.Errorf("the ledger is damaged: %s %v", verdict, err)
	}
}

func TestAFullDiskDestroysNothing(t *testing.T) {
	if t.Parallel(); os.Getenv("CONDUCTOR_TEST_SANDBOX") == "" {
		t.Skip("it needs bubblewrap for a small disk; set CONDUCTOR_TEST_SANDBOX=1")
	}
	s := newSandbox(t)
	out := s.output("bwrap", "--dev-bind", "/", "/", "--size", "2097152", "--tmpfs", filepath.Join(s.dir, "home"), "sh", "-c", `exec 2>&1
		conductor slugify '{"text":"a"}'
		head -c 3000000 /dev/zero > home/filler
		conductor word_count '{"text":"b"}'
		rm home/filler
		echo afterwards; conductor log`)
	during, after, _ := strings.Cut(out, "afterwards")
	mustHold(t, during, `"words":1`, "free some disk space")
	mustHold(t, after, "slugify")
}

func TestALedgerThatCannotBeUsedIsLeftAsItIs(t *testing.T) {
	t.Parallel()
	for advice, spoil := range map[string]func(*sandbox, *sql.DB){
		"holds it locked":   func(s *sandbox, db *sql.DB) { s.execute(db, "BEGIN EXCLUSIVE") },
		"upgrade conductor": func(s *sandbox, db *sql.DB) { s.execute(db, "PRAGMA user_version = 99"); _ = db.Close() },
		"it is damaged": func(s *sandbox, _ *sql.DB) {
			whole := s.read("home/ledger.db")
			s.write("home/ledger.db", whole[:4096]+strings.Repeat("?", len(whole)-4096))
		},
	} {
		t.Run(advice, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			s.output("conductor", "slugify", `{"text":"a"}`)
			spoil(s, s.database())
			// Another process reads the file, since closing it here would drop the lock.
			before := s.output("cksum", "home/ledger.db")
			out, err := s.command("conductor", "slugify", `{"text":"b c"}`).CombinedOutput()
			if mustHold(t, string(out), `"slug":"b-c"`, advice); err != nil || s.output("cksum", "home/ledger.db") != before {
				t.Errorf("the call failed, or changed the file: %v", err)
			}
		})
	}
}

func TestWhatIsStuckHoldsUpOnlyItsOwnCalls(t *testing.T) {
	if t.Parallel(); runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGSTOP")
	}
	g := gatewayOf(t, team+"providers:\n- {name: c, type: commands}"+child("frozen", "older", "callTimeoutMs: 2000")+child("up", "older"))
	g.write("answers", "hang")
	ada, bob := g.as("ada", "older"), g.as("bob", "older")
	large := `{"text":"` + strings.Repeat("a", 900_000) + `"}`
	pid := regexp.MustCompile(`pid (\d+)`).FindStringSubmatch(ada.text("frozen__env", "{}"))[1]
	g.output("sh", "-c", `kill -STOP "$0"`, pid)
	defer g.output("sh", "-c", `kill -CONT "$0" || true`, pid)
	frozen := make(chan string, 2)
	for range cap(frozen) {
		go func() { frozen <- ada.call("frozen__echo", large) }() // more than its pipe holds
	}
	go ada.call("c__categorize", categorize)
	g.eventually("the model hangs", func() bool { return g.read("beats") != "" })
	for range 12 {
		ada.start("tools/call", toolCall("up__echo", large)) // and no reply is read
	}
	for _, p := range []peer{ada, bob} {
		mustHold(t, p.text("c__slugify", `{"text":"A b"}`)+p.text("up__echo", `{"n":7}`), "a-b", `"n":7`)
	}
	for range cap(frozen) {
		mustHold(t, <-frozen, `"isError":true`)
	}
	_, _ = g.process.Process.Kill(), g.process.Wait()
}

func TestManyCallsLeaveNothingBehind(t *testing.T) {
	if t.Parallel(); testing.Short() || runtime.GOOS != "linux" {
		t.Skip("it makes 100,000 calls, and counts descriptors as Linux shows them")
	}
	g := gatewayOf(t, team+"providers:\n- {name: c, type: commands}"+child("up", "older"))
	const clients = 8
	var peers [clients]peer
	for i := range peers {
		peers[i] = g.as("ada", []string{"older", "stateless"}[i%2])
	}
	// The least over a pass is what stays, whenever the collector last ran.
	pass := func(from, to int) map[string]float64 {
		least := map[string]float64{}
		var all sync.WaitGroup
		for client, p := range peers {
			all.Go(func() {
				for n := from + client; n < to; n += clients {
					text := fmt.Sprintf(`{"text":"call %d"}`, n)
					c := [][2]string{{"c__slugify", "call-"}, {"c__truncate", "invalid_input"}, {"up__echo", "call "}, {"up__fail", "It failed"}, {"up__absent", "absent"}}[n%5]
					if reply := p.call(c[0], text); !strings.Contains(reply, c[1]) {
						t.Errorf("%s gave %s", c[0], reply)
						return
					}
					if client == 0 && n%(50*clients) == 0 {
						gauges := regexp.MustCompile(`(?m)^(go_goroutines|process_open_fds|go_memstats_next_gc_bytes) (\S+)`)
						for _, m := range gauges.FindAllStringSubmatch(p.do(http.MethodGet, "/metrics", nil).rest(), -1) {
							if now, _ := strconv.ParseFloat(m[2], 64); least[m[1]] == 0 || now < least[m[1]] {
								least[m[1]] = now
							}
						}
					}
				}
			})
		}
		all.Wait()
		return least
	}
	pass(0, 10_000) // fills the cache
	early := pass(10_000, 20_000)
	pass(20_000, 90_000)
	late := pass(90_000, 100_000)
	t.Log(early, late)
	// The collector's goal is twice what is in use, so 8 MB there is 50 bytes a call.
	for name, slack := range map[string]float64{"go_goroutines": 12, "process_open_fds": 6, "go_memstats_next_gc_bytes": 8e6} {
		if early[name] == 0 || late[name] > early[name]+slack {
			t.Errorf("%s went from %v to %v", name, early[name], late[name])
		}
	}
}
