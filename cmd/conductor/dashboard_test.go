package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

const hostile = `<img src=x onerror="document.title='taken'"><script>document.title='taken'</script>`

// furnish fills a ledger with some of everything, and returns its gateway and its run's main agent.
func furnish(t *testing.T) (*served, *actor) {
	const moreProviders = `
- {name: tracker, type: mcp, transport: stdio, command: upstream, args: [older]}
- {name: wiki, type: mcp, transport: stdio, command: absent}`
	s := shopSandbox(t, mock.ShopConfig(network.Shop(t), "", "approve: [refund]")+moreProviders)
	s.write("answers", `{"category":"crash"}`+"\n"+`{"category":"bug"}`)
	g := s.gateway("serve")
	ada := g.Mute("ada")
	for i := range 4 {
		ada.Call("cmd__categorize", categorize)
		ada.Call("cmd__slugify", fmt.Sprintf(`{"text":"Post %d"}`, i))
		ada.Call("shop__price", `{"id":"A1"}`)
	}
	ada.Call("tracker__fail", `{"note":`+mock.Quote(hostile)+`}`)
	g.Mute("bob").Call("shop__price", `{"id":"A1"}`)
	ada.Call("shop__refund", `{"id":"A1","amount":500}`).Pending()
	return g, playRun(s)
}

// playRun records a run with a task that ends in each way: asserted, verified, unverified and blocked.
func playRun(s *sandbox) *actor {
	task := func(id, criterion, more string) string {
		return tagged("task", fmt.Sprintf(`{"id":%q,"criteria":[%q]%s}`, id, criterion, more))
	}
	main := s.supervised("7c1e52d0")
	main.event("UserPromptSubmit", fields{"prompt": "Fix the token expiry bug, and document the new limit"})

	finder := main.starts("analyst", "Find the cause", task("T1", "Name the line that sets the expiry", skip))
	finder.reads("auth/token.go", 12, "const lifetime = time.Minute\n")
	cause := claim("Tokens expire after a minute, not an hour", "file:auth/token.go#L12", `,"quote":"time.Minute"`)
	finder.ends(reportOf("T1", cause))

	fixer := main.starts("worker", "Fix the expiry", task("T2", "go test ./auth passes", ""))
	writer := main.starts("worker", "Document the limit", task("T3", "The docs give the new limit, and build", ""))
	fixer.edits("auth/token.go", 12, "+const lifetime = time.Hour")
	fixer.ran("go test ./auth || true", "FAIL "+hostile)
	fixer.stops(reportOf("T2", testsPass))
	for range 4 {
		writer.stops(reportOf("T3", claim("The docs build", "cmd:make docs", "")))
	}
	fixer.ran("go test ./auth", "ok  \texample.com/auth\t0.41s")
	fixer.reviewed("T2", testsPass, "verified", "I ran them, and the new test covers the expiry.")
	fixer.ends(reportOf("T2", testsPass))

	migrator := main.starts("worker", "Migrate the sessions", task("T4", "No session outlives the new limit", ""))
	migrator.ends(questionOf("T4", "Should existing sessions be ended?"))
	return main
}

func (s *sandbox) dashboard() string {
	cmd := s.command("conductor", "dashboard")
	cmd.Stdout = s.logTo("address")
	s.begin(cmd)
	s.awaitText("address", "\n")
	return strings.TrimSpace(s.read("address"))
}

// What a dashboard refuses is tested in runtime/dashboard. This is of who the two programs let in.
func TestWhoMaySignInToTheDashboard(t *testing.T) {
	t.Parallel()
	g := shopSandbox(t, mock.ShopConfig(network.Shop(t), "", "approve: [refund]")).gateway("serve")
	id := g.Mute("ada").Call("shop__refund", `{"id":"A1","amount":500}`).Pending()
	expectRefusal := func(stream peer.Stream, status int) {
		t.Helper()
		stream.Last().Is(status).Lacks("shop__refund")
	}

	base, token, _ := strings.Cut(g.dashboard(), "/?token=")
	own := &peer.Endpoint{T: t, URL: base, HTTP: g.HTTP}
	expectRefusal(own.WithKey("wrong").Do(http.MethodGet, "/inbox", nil), http.StatusUnauthorized)
	own.WithKey(token).Get("/inbox").Is(http.StatusOK).Has("shop__refund")

	user, admin := g.WithKey("key-bob"), g.WithKey("key-eve")
	approve := "/ui/approvals/" + id + "/approve"
	expectRefusal(user.Do(http.MethodGet, "/ui/gateway", nil), http.StatusUnauthorized)
	expectRefusal(admin.Do(http.MethodPost, approve, nil, "Sec-Fetch-Site", "same-site"), http.StatusForbidden)
	expectRefusal(admin.Do(http.MethodPost, "/ui/approvals/none/deny", nil), http.StatusConflict)
	admin.Do(http.MethodPost, approve, nil).Last().Is(http.StatusOK).Has("by eve (key)")
}

func needBrowser(t *testing.T) string {
	needClients(t)
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal("chromium is not on PATH; .ci/run installs it")
	}
	return browser
}

func TestNoClickApprovesASecondCall(t *testing.T) {
	browser := needBrowser(t)
	t.Parallel()
	g := shopSandbox(t, mock.ShopConfig(network.Shop(t), "", "approve: [refund]")).gateway("serve")
	for amount := range 7 {
		g.Mute("ada").Call("shop__refund", fmt.Sprintf(`{"id":"A1","amount":%d}`, amount)).Pending()
	}
	script := repository("testdata", "clients", "approvals.js")
	expect.Has(t, g.output("node", script, browser, g.URL), "no second call was approved")
}

// With CONDUCTOR_SCREENSHOTS naming a folder, it keeps a picture of each page there.
func TestTheDashboardInABrowser(t *testing.T) {
	browser := needBrowser(t)
	t.Parallel()
	g, main := furnish(t)
	g.write("event.json", main.payload("UserPromptSubmit", fields{"session_id": "later", "prompt": hostile}))
	script := repository("testdata", "clients", "dashboard.js")
	full, empty := g.dashboard(), newSandbox(t).dashboard()
	screenshots := os.Getenv("CONDUCTOR_SCREENSHOTS")
	expect.Has(t, g.output("node", script, browser, full, empty, g.URL, screenshots), "all pages hold")
	expect.Has(t, g.run("approvals", "--all", "--json"), `"via":"dashboard"`)
}
