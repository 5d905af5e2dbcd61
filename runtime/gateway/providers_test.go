package gateway_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
)

func TestAReloadRestartsOnlyWhatHasChangedAndSparesCalls(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		u := mock.NewUpstream("older")
		address := network.Serve(t, u).URL + "/mcp"
		g := serve(t, mock.TeamWith(mock.Remote("up", "http", address)))
		ada := g.Older("ada")
		running := g.Older("bob").Begin("up__slow", `{"ms":1500}`)
		synctest.Wait()

		withoutBob := mock.Users(mock.User("ada", "all")) + mock.AllGroup
		g.reload(withoutBob + mock.Providers(mock.Remote("up", "http", address)))
		ada.Call("up__echo", "{}").Succeeds()
		expect.Count(t, u.Heard(), `"initialize"`, 1)

		g.reload(withoutBob + mock.Providers(mock.Remote("up", "http", address, "headers: {X-New: a}")))
		ada.Call("up__echo", "{}").Succeeds()
		headers := u.Headers()
		expect.Equal(t, "the new header", headers[len(headers)-1].Get("X-New"), "a")
		(<-running).Says("done")
	})
}

func TestAMisspelledProgramLeavesAWorkingProviderAsItWas(t *testing.T) {
	t.Parallel()
	up, heard := child(t, "older")
	g := serve(t, mock.TeamWith(up))
	running := g.Older("bob").Begin("up__slow", mock.Endless)
	awaitHeard(t, heard, mock.Endless)
	misspelled := strings.Replace(up, "command: upstream", "command: upstraem", 1)
	g.reload(mock.Users(mock.User("ada", "all")) + mock.AllGroup + mock.Providers(misspelled))
	ada := g.Older("ada")
	ada.Call("up__echo", `{"a":1}`).Says(`"a":1`)
	ada.Call("up__slow", mock.Wake)
	(<-running).Has(`"text":"done"`)
}

func TestAProviderIsTriedLessOftenAndThenGivenUp(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		const reconnect = "reconnect: {maxAttempts: 4, initialDelayMs: 1000, maxDelayMs: 4000}"
		g := serve(t, mock.TeamWith(mock.Provider("away", "mcp", "transport: http", "url: "+network.Closed(t), reconnect)))
		g.Health("").Has(`"away":{"state":"reconnecting"`)
		time.Sleep(time.Minute)
		g.Health("").Has(`"away":{"state":"failed"`)

		var waits []int
		for line := range strings.Lines(g.log.String()) {
			if entry := expect.Decode[struct{ RetryInMs int }](t, line); entry.RetryInMs > 0 {
				waits = append(waits, entry.RetryInMs)
			}
		}
		longest := []int{1000, 2000, 4000, 4000}
		if !slices.EqualFunc(waits, longest, func(wait, most int) bool { return most/2 <= wait && wait <= most }) {
			t.Errorf("it waited %v ms, want from half to all of %v", waits, longest)
		}
	})
}

func TestOneUpstreamSessionThatIsRenewedWhenStale(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		const callers = 8
		u := mock.NewUpstream("older")
		g := serve(t, mock.TeamWith(provide(t, u, "up")))
		for _, sessions := range []int{1, 2} {
			if sessions > 1 {
				u.ForgetSessions()
			}
			var all sync.WaitGroup
			for range callers {
				all.Go(func() {
					g.Older("ada").Call("up__echo", "{}").Has("tools/call")
					g.Health("").Has(`"state":"up"`)
				})
			}
			all.Wait()
			expect.Count(t, u.Heard(), `"initialize"`, sessions)
			expect.Count(t, u.Heard(), `"tools/call"`, callers*sessions)
		}
		g.stop()
		expect.Equal(t, "the sessions that were left open", u.Sessions(), 0)
	})
}

func TestAnErrorThatSpeaksOfASessionIsNoReasonToSendAgain(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		var calls atomic.Int32
		u := mock.NewUpstream("older")
		front := network.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			message := mock.Read(r)
			if message.Method != "tools/call" {
				u.ServeHTTP(w, r)
				return
			}
			calls.Add(1)
			w.WriteHeader(http.StatusBadRequest)
			_, _ = fmt.Fprint(w, message.Refuse(`{"code":-32602,"message":"no such session id"}`))
		}))
		g := serve(t, mock.TeamWith(mock.Remote("up", "http", front.URL+"/mcp")))
		g.Older("ada").Call("up__echo", "{}").Has("no such session id")
		expect.Equal(t, "the calls that were sent", calls.Load(), 1)
	})
}

func TestStoppingLetsCallsFinishUntilTheDrainTimeOut(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g := serve(t, "server: {drainTimeoutMs: 3000}\n"+mock.TeamWith(upstream(t, "up")))
		ada := g.Older("ada")
		stream := ada.Listen()
		brief, endless := ada.Begin("up__slow", `{"ms":1000}`), ada.Begin("up__slow", mock.Endless)
		synctest.Wait()
		g.stop()
		stream.Last()
		(<-brief).Says("done")
		(<-endless).Has("shut down before the call ended")

		reopened := ledger.Open(g.home, nil)
		calls, err := reopened.Calls(t.Context(), ledger.CallFilter{})
		expect.NoError(t, errors.Join(err, reopened.Close()))
		expect.Equal(t, "the audit", summary(calls), "ada up slow success\nada up slow unknown")
	})
}

func TestAChildThatIsReplacedFinishesItsCalls(t *testing.T) {
	t.Parallel()
	const brief = `{"ms":500}`
	before, heard := child(t, "older")
	after, heardAfter := child(t, "older")
	g := serve(t, mock.TeamWith(before))
	ada := g.Older("ada")
	running := ada.Begin("up__slow", brief)
	awaitHeard(t, heard, brief)
	g.reload(mock.TeamWith(after))
	ada.Call("up__echo", "{}").Succeeds()
	expect.Has(t, heardAfter(), `"echo"`)
	(<-running).Says("done")
}
