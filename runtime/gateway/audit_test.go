package gateway_test

import (
	"context"
	"crypto/rand"
	"net/http"
	"os"
	"path"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

func TestTheAuditHasEveryCallAndNoSecret(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g := serve(t, mock.TeamWith(mock.Commands, upstream(t, "up", "exclude_tools: [env]", "redact_fields: [pin]")))
		bob := g.Older("bob")
		bob.Call("up__fail", `{"password":"correct horse","note":"use Bearer abcdefgh12345",`+
			`"url":"https://me:s3cr3t@example.org/?token=t0k3n&page=2"}`)
		bob.Call("up__fail", `{"long":"`+strings.Repeat("é", 9000)+`"}`)
		bob.Call("up__env", `{"pin":"7391"}`)
		bob.Call("conductor__search_tools", `{"query":"echo"}`)
		bob.Call("cmd__normalize_phone", `{"phone":"private words"}`)
		bob.Call("conductor__verify", `{"command":"slugify","input":{"text":"private words"},"output":{"slug":"private"}}`)
		g.WithKey("a-wrong-key").Post("{}")

		calls := g.audit(ledger.CallFilter{})
		expect.Equal(t, "the audit", summary(calls), `bob up fail error
bob up fail error
bob up env denied
bob conductor search_tools success
bob cmd normalize_phone error
bob conductor verify error
   denied`)
		for _, c := range calls {
			if len(c.Args) > 4200 || len(c.Error) > 4200 {
				t.Errorf("%s is not capped", c.Tool)
			}
		}
		expect.Has(t, calls[0].Args, "page=2")
		expect.Has(t, calls[1].Args, `..."[TRUNCATED]"`)
		expect.Equal(t, "what is kept of a command's input", calls[4].Args, `{"phone":15}`)
		g.expectNotKept("correct horse", "abcdefgh12345", "s3cr3t", "t0k3n", `"7391`, "private words")
		g.expectNotKept("a-wrong-key", "key-bob", `"kind":"audit"`)
	})
}

func TestMetricsAreForAdmins(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g := serve(t, mock.TeamWith(upstream(t, "up")))
		bob := g.Older("bob")
		bob.Call("up__fail", "{}")
		bob.Call("up__fail", "{}")
		g.WithKey("key-ada").Get("/metrics").Has(
			`conductor_calls_total{provider="up",status="error",tool="fail"} 2`,
			`conductor_provider_up{provider="up"} 1`,
			"conductor_sessions 1",
		)
		bob.Get("/metrics").Is(http.StatusForbidden)
		g.WithKey("key-eve").Get("/metrics").Is(http.StatusUnauthorized)
	})
}

func TestACallThatCannotBeRecordedIsRefused(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		u := mock.NewUpstream("older")
		g := serve(t, mock.TeamWith(provide(t, u, "up")))
		mend := g.breakAudit()
		ada := g.Older("ada")
		ada.Call("up__echo", "{}").Says("was not sent")
		ada.Call("up__look", "{}").Says("is withheld")
		g.Health("").Has(`"ok":false`)
		expect.Lacks(t, u.Heard(), `"echo"`)
		mend()
		ada.Call("up__echo", "{}").Says("tools/call")
		g.Health("").Has(`"ok":true`)
	})
}

func TestAGatewayWhoseLedgerIsGoneRefusesCalls(t *testing.T) {
	if goruntime.GOOS == "windows" {
		t.Skip("Windows does not let an open file go")
	}
	t.Parallel()
	for name, harm := range map[string]func(file string) error{
		"folder removed": func(file string) error { return os.RemoveAll(filepath.Dir(file)) },
		"file removed":   os.Remove,
		"log removed":    func(file string) error { return os.Remove(file + "-wal") },
		"file emptied":   func(file string) error { return os.Truncate(file, 0) },
		"file replaced":  func(file string) error { return os.Rename(file+".backup", file) },
	} {
		t.Run(name, func(t *testing.T) {
			u := mock.NewUpstream("older")
			g := serve(t, mock.TeamWith(provide(t, u, "up")))
			ada := g.Older("ada")
			ada.Call("up__look", "{}").Says("tools/call")
			expect.NoError(t, os.WriteFile(g.ledgerFile()+".backup", []byte(readFile(g.ledgerFile())), 0o600))
			expect.NoError(t, harm(g.ledgerFile()))

			g.Health("").Has(`"ok":false`)
			ada.Call("up__echo", "{}").Says("was not sent")
			ada.Call("up__look", "{}").Says("is withheld")
			expect.Has(t, g.logLine("removed or replaced"), "start this program again")
			expect.Lacks(t, u.Heard(), `"echo"`)
		})
	}
}

// expectOutcome makes a call that fails. Its caller must be told that it may have run exactly if the audit says so.
func (g *served) expectOutcome(tool, arguments string, want ledger.Status) {
	g.T.Helper()
	id := rand.Text()
	reply := g.Older("ada").Call(tool, arguments, "X-Request-Id", id)
	calls := g.audit(ledger.CallFilter{RequestID: id})
	told := strings.Contains(reply.Body, "may have run")
	if len(calls) != 1 || calls[0].Status != want || told != (want == ledger.Unknown) {
		g.T.Errorf("%s %s gave %s, and the audit has %v", tool, arguments, reply.Body, calls)
	}
}

func unreliableShop(w http.ResponseWriter, r *http.Request) {
	switch path.Base(r.URL.Path) {
	case "drop":
		panic(http.ErrAbortHandler)
	case "proxied":
		w.WriteHeader(http.StatusGatewayTimeout)
	case "refused":
		w.WriteHeader(http.StatusConflict)
	default:
		<-r.Context().Done()
	}
}

func TestAWriteWithoutAnAnswerMayHaveRun(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		const brief = "callTimeoutMs: 2000"
		shop := network.API(t, unreliableShop)
		events := network.Serve(t, mock.NewUpstream("older"))
		g := serveShop(t, mock.ShopConfig(shop, "", brief)+
			upstream(t, "web", brief)+
			mock.Remote("events", "sse", events.URL+"/sse", brief)+
			mock.Provider("graph", "graphql", "expose: raw", "endpoint: "+shop.URL, brief))

		g.expectOutcome("web__slow", mock.Endless, ledger.Unknown)
		g.expectOutcome("events__slow", mock.Endless, ledger.Unknown)
		g.expectOutcome("conductor__call_tool", "{"+peer.Named("web__slow", mock.Endless)+"}", ledger.Unknown)
		g.expectOutcome("graph__graphql", `{"query":"mutation { pay }"}`, ledger.Unknown)
		g.expectOutcome("shop__refund", `{"id":"slow","amount":1}`, ledger.Unknown)
		g.expectOutcome("shop__refund", `{"id":"drop","amount":1}`, ledger.Unknown)
		g.expectOutcome("shop__refund", `{"id":"proxied","amount":1}`, ledger.Unknown)
		g.expectOutcome("shop__refund", `{"id":"refused","amount":1}`, ledger.Failure)
		g.expectOutcome("shop__price", `{"id":"slow"}`, ledger.Failure)
		g.expectOutcome("shop__price", `{"id":"drop"}`, ledger.Failure)

		_, result := g.Older("ada").Answering("cmd__refund", `{"order":"slow","cents":5}`, peer.Yes)
		result.Says("may have run", `"ran":true`)
		wrapper := g.audit(ledger.CallFilter{Provider: "cmd"})
		expect.Equal(t, "the command's record", summary(wrapper), "ada cmd refund unknown")
	})
}

func TestAWriteThatAChildDoesNotAnswerMayHaveRun(t *testing.T) {
	t.Parallel()
	pipe := mock.Child("pipe", "older", "callTimeoutMs: 500", "env: {GORACE: atexit_sleep_ms=0}")
	g := serve(t, mock.TeamWith(pipe, mock.Child("mortal", "older")))
	g.expectOutcome("pipe__slow", mock.Endless, ledger.Unknown)
	g.expectOutcome("mortal__die", "{}", ledger.Unknown)
}

func TestACancelledWriteReadsUnknown(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		u := mock.NewUpstream("older")
		g := serve(t, mock.TeamWith(provide(t, u, "up")))
		ctx, hangUp := context.WithCancel(t.Context())
		ada := g.Mute("ada")
		ada.Context = ctx
		ada.Begin("up__slow", mock.Endless)
		synctest.Wait()
		expect.Has(t, u.Heard(), mock.Endless)
		hangUp()
		synctest.Wait()
		call := expect.One(t, g.audit(ledger.CallFilter{}))
		expect.Equal(t, "the status", call.Status, ledger.Unknown)
		expect.Has(t, call.Error, "cancelled")
	})
}
