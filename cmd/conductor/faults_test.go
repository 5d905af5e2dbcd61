package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

// load is clients that call a gateway until it is gone, and the ids of the calls that it answered.
type load struct {
	clients  sync.WaitGroup
	serial   atomic.Int32
	count    atomic.Int32
	answered sync.Map
}

// start has half of the clients call a tool that writes, and half one that reads.
func (l *load) start(g *served, clients int) {
	for i := range clients {
		tool := []string{"up__echo", "up__look"}[i%2]
		l.clients.Go(func() {
			ada := g.Mute("ada")
			for {
				id := fmt.Sprint("r", l.serial.Add(1))
				if !strings.Contains(ada.Call(tool, "{}", "X-Request-Id", id).Body, `"result"`) {
					return
				}
				l.answered.Store(id, true)
				l.count.Add(1)
			}
		})
	}
}

func (l *load) awaitAnswers(t *testing.T, more int32) {
	t.Helper()
	goal := l.count.Load() + more
	expect.Eventually(t, "calls are answered", func() bool { return l.count.Load() >= goal })
}

func (l *load) expectAudited(s *sandbox) {
	s.t.Helper()
	for _, c := range s.audit("--status", "success") {
		l.answered.Delete(c.RequestID)
	}
	for id := range l.answered.Range {
		s.t.Errorf("the call %s was answered, and the ledger lacks it", id)
	}
}

func TestKillsAtRandomMomentsLoseNoAnsweredCall(t *testing.T) {
	t.Parallel()
	rounds := 2
	if expect.Soaking() {
		rounds = 8
	}
	s := newSandbox(t)
	s.write("conductor.yaml", mock.TeamWith(mock.Child("up", "older")))
	random := rand.New(rand.NewPCG(1, 2))
	var l load
	for range rounds {
		g := s.gateway("serve")
		l.start(g, 8)
		l.awaitAnswers(t, 1)
		time.Sleep(time.Duration(random.IntN(200_000)) * time.Microsecond)
		g.kill()
		l.clients.Wait()
	}
	l.expectAudited(s)
	var verdict string
	expect.NoError(t, s.database().QueryRow("PRAGMA integrity_check").Scan(&verdict))
	expect.Equal(t, "the ledger's integrity", verdict, "ok")
}

func TestACallThatMayHaveRunReadsUnknown(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("conductor.yaml", mock.TeamWith(s.notingChild()))
	g := s.gateway("serve")
	g.Older("ada").Begin("up__slow", mock.Endless)
	s.awaitText("heard", mock.Endless)
	g.kill()
	call := expect.One(t, s.audit())
	expect.Equal(t, "the status", call.Status, "unknown")
	expect.Equal(t, "the arguments", call.Args, mock.Endless)
}

func TestAFullDiskDestroysNothing(t *testing.T) {
	t.Parallel()
	needBubblewrap(t) // for a small disk
	s := newSandbox(t)
	const script = `exec 2>&1
		conductor slugify '{"text":"a"}'
		head -c 3000000 /dev/zero > home/filler
		conductor word_count '{"text":"b"}'
		rm home/filler
		echo afterwards; conductor log`
	out := s.output("bwrap", "--dev-bind", "/", "/", "--size", "2097152", "--tmpfs", s.path("home"), "sh", "-c", script)
	during, after, _ := strings.Cut(out, "afterwards")
	expect.Has(t, during, `"words":1`, "free some disk space")
	expect.Has(t, after, "slugify")
}

func TestALedgerThatCannotBeUsedIsLeftAsItIs(t *testing.T) {
	t.Parallel()
	for advice, spoil := range map[string]func(*sandbox){
		"holds it locked": func(s *sandbox) {
			expect.Soak(s.t, "the program waits seconds for the lock")
			s.execute(s.database(), "BEGIN EXCLUSIVE")
		},
		"upgrade conductor": func(s *sandbox) {
			db := s.database()
			s.execute(db, "PRAGMA user_version = 99")
			expect.NoError(s.t, db.Close())
		},
		"it is damaged": func(s *sandbox) {
			whole := s.read("home/ledger.db")
			s.write("home/ledger.db", whole[:4096]+strings.Repeat("?", len(whole)-4096))
		},
	} {
		t.Run(advice, func(t *testing.T) {
			t.Parallel()
			skipOnWindows(t, "there is no cksum")
			s := newSandbox(t)
			s.run("slugify", `{"text":"a"}`)
			spoil(s)
			// Another process reads the file, since closing it here would drop the lock.
			before := s.output("cksum", "home/ledger.db")
			out, err := s.command("conductor", "slugify", `{"text":"b c"}`).CombinedOutput()
			expect.Has(t, string(out), `"slug":"b-c"`, advice)
			expect.NoError(t, err)
			expect.Equal(t, "the file's checksum", s.output("cksum", "home/ledger.db"), before)
		})
	}
}

func TestWhatIsStuckHoldsUpOnlyItsOwnCalls(t *testing.T) {
	t.Parallel()
	skipOnWindows(t, "there is no SIGSTOP")
	expect.Soak(t, "it waits seconds for a frozen child, behind 12 MB of replies that no one reads")
	frozen := mock.Child("frozen", "older", "callTimeoutMs: 2000")
	g := gatewayOf(t, mock.TeamWith(mock.Commands, frozen, mock.Child("up", "older")))
	g.write("answers", "hang")
	ada, bob := g.Older("ada"), g.Older("bob")
	pid := regexp.MustCompile(`pid (\d+)`).FindStringSubmatch(ada.Call("frozen__env", "{}").Text())[1]
	g.output("sh", "-c", `kill -STOP "$0"`, pid)
	defer g.output("sh", "-c", `kill -CONT "$0" || true`, pid)

	large := `{"text":"` + strings.Repeat("a", 900_000) + `"}` // more than a pipe holds
	stuck := []<-chan peer.Reply{ada.Begin("frozen__echo", large), ada.Begin("frozen__echo", large)}
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	waiting := g.Stateless("ada")
	waiting.Context = ctx
	waiting.Begin("cmd__categorize", categorize)
	g.awaitChild()
	for range 12 {
		ada.Open("tools/call", peer.Named("up__echo", large)) // and no reply is read
	}
	for _, c := range []peer.Client{ada, bob} {
		c.Call("cmd__slugify", `{"text":"A b"}`).Says("a-b")
		c.Call("up__echo", `{"n":7}`).Says(`"n":7`)
	}
	for _, call := range stuck {
		(<-call).Fails()
	}
	hangUp()
	g.awaitDeath()
}
