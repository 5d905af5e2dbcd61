package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const hostile = `<img src=x onerror="document.title='taken'"><script>document.title='taken'</script>`

// furnish fills a ledger with some of everything, and returns its gateway.
func furnish(t *testing.T) (*served, *actor) {
	shop := newShop(t)
	s := shopSandbox(t, shopConfig(shop, "", "approve: [refund]")+"\n- {name: tracker, type: mcp, transport: stdio, command: upstream, args: [older]}\n- {name: wiki, type: mcp, transport: stdio, command: absent}")
	s.write("answers", `{"category":"crash"}`+"\n"+`{"category":"bug"}`)
	g := s.gateway("serve")
	ada := g.mute("ada")
	for i := range 4 {
		ada.call("cmd__categorize", categorize)
		ada.call("cmd__slugify", fmt.Sprintf(`{"text":"Post %d"}`, i))
		ada.call("shop__price", `{"id":"A1"}`)
	}
	ada.call("tracker__fail", `{"note":`+quoted(hostile)+`}`)
	g.mute("bob").call("shop__price", `{"id":"A1"}`)
	pendingID(t, ada.call("shop__refund", `{"id":"A1","amount":500}`))

	main := s.supervised("7c1e52d0")
	main.event("UserPromptSubmit", fields{"prompt": "Fix the token expiry bug, and document the new limit"})
	finder := main.starts("analyst", "Find the cause", tagged("task", `{"id":"T1","criteria":["Name the line that sets the expiry"],"review":"skip"}`))
	finder.reads("auth/token.go", 12, "const lifetime = time.Minute\n")
	finder.ends(reportOf("T1", claim("Tokens expire after a minute, not an hour", "file:auth/token.go#L12", `,"quote":"time.Minute"`)))
	fixer, writer := main.starts("worker", "Fix the expiry", tagged("task", `{"id":"T2","criteria":["go test ./auth passes"]}`)), main.starts("worker", "Document the limit", tagged("task", `{"id":"T3","criteria":["The docs give the new limit, and build"]}`))
	fixer.edits("auth/token.go", 12, "+const lifetime = time.Hour")
	fixer.ran("go test ./auth || true", "FAIL "+hostile)
	fixer.stops(reportOf("T2", testsPass))
	for range 4 {
		writer.stops(reportOf("T3", claim("The docs build", "cmd:make docs", "")))
	}
	fixer.ran("go test ./auth", "ok  \texample.com/auth\t0.41s")
	fixer.reviewed("T2", testsPass, "verified", "I ran them, and the new test covers the expiry.")
	fixer.ends(reportOf("T2", testsPass))
	main.starts("worker", "Migrate the sessions", tagged("task", `{"id":"T4","criteria":["No session outlives the new limit"]}`)).ends(tagged("report", `{"task":"T4","status":"blocked","question":"Should existing sessions be ended?"}`))
	return g, main
}

func (s *sandbox) dashboard() string {
	cmd := s.command("conductor", "dashboard")
	cmd.Stdout = s.logTo("address")
	s.begin(cmd)
	s.awaitText("address", "\n")
	return strings.TrimSpace(s.read("address"))
}

func TestWhoMaySeeTheDashboard(t *testing.T) {
	t.Parallel()
	g, _ := furnish(t)
	base, token, _ := strings.Cut(g.dashboard(), "/?token=")
	local := (&served{sandbox: g.sandbox, url: base, http: g.http}).stranger
	approve := "/approvals/" + pendingID(t, g.mute("ada").call("shop__refund", `{"id":"A1","amount":500}`)) + "/approve"
	for want, replies := range map[string][]response{
		"401 ": {local("").do(http.MethodGet, "/inbox", nil), local("wrong").do(http.MethodPost, approve, nil), local("").do(http.MethodGet, "/?token=wrong", nil), g.stranger("key-bob").do(http.MethodGet, "/ui/gateway", nil)},
		"403 ": {local(token).do(http.MethodPost, approve, nil, "Origin", "http://127.0.0.1:1"), g.stranger("key-eve").do(http.MethodPost, "/ui"+approve, nil, "Sec-Fetch-Site", "same-site")},
		"404 ": {local(token).do(http.MethodGet, approve, nil), local(token).do(http.MethodGet, "/runs/none", nil), local(token).do(http.MethodGet, "/pages/parts.html", nil)},
		"409 ": {g.stranger("key-eve").do(http.MethodPost, "/ui/approvals/none/deny", nil)},
	} {
		for i, reply := range replies {
			if got := reply.rest(); !strings.HasPrefix(got, want) || strings.Contains(got, "shop__refund") {
				t.Errorf("%s%d: %.200s", want, i, got)
			}
		}
	}
	rebound, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, base+"/?token="+token, nil)
	rebound.Host = "evil.example"
	if reply, err := g.http.Do(rebound); err != nil || reply.Body.Close() != nil || reply.StatusCode != http.StatusForbidden {
		t.Errorf("another host's name gave %v, %v", reply, err)
	}
	mustHold(t, g.stranger("key-eve").do(http.MethodPost, "/ui"+approve, nil).rest(), "200 ", "by eve (key)")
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
	g := shopSandbox(t, shopConfig(newShop(t), "", "approve: [refund]")).gateway("serve")
	for amount := range 7 {
		pendingID(t, g.mute("ada").call("shop__refund", fmt.Sprintf(`{"id":"A1","amount":%d}`, amount)))
	}
	script := repository("testdata", "clients", "approvals.js")
	mustHold(t, g.output("node", script, browser, g.url), "no second call was approved")
}

// With CONDUCTOR_SCREENSHOTS naming a folder, it keeps a picture of each page there.
func TestTheDashboardInABrowser(t *testing.T) {
	browser := needBrowser(t)
	t.Parallel()
	g, main := furnish(t)
	g.write("event.json", main.payload("UserPromptSubmit", fields{"session_id": "later", "prompt": hostile}))
	mustHold(t, g.output("node", repository("testdata", "clients", "dashboard.js"), browser, g.dashboard(), newSandbox(t).dashboard(), g.url, os.Getenv("CONDUCTOR_SCREENSHOTS")), "all pages hold")
	mustHold(t, g.output("conductor", "approvals", "--all", "--json"), `"via":"dashboard"`)
}
