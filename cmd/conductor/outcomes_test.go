package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func TestAWriteWithoutAnAnswerMayHaveRun(t *testing.T) {
	t.Parallel()
	shop := newAPI(t, func(w http.ResponseWriter, r *http.Request) {
		switch filepath.Base(r.URL.Path) {
		case "drop":
			panic(http.ErrAbortHandler)
		case "proxied":
			w.WriteHeader(http.StatusGatewayTimeout)
		case "refused":
			w.WriteHeader(http.StatusConflict)
		default:
			<-r.Context().Done()
		}
	})
	const brief = "callTimeoutMs: 2000"
	web, events := newUpstream("older").listen(t), newUpstream("older").listen(t)
	g := shopSandbox(t, shopConfig(shop, "", brief)+child("pipe", "older", brief)+child("mortal", "older")+
		remote("web", "http", web+"/mcp", brief)+remote("events", "sse", events+"/sse", brief)+
		"\n- {name: graph, type: graphql, expose: raw, endpoint: '"+shop.URL+"', "+brief+"}").gateway("serve")
	p := g.as("ada", "older")
	var all sync.WaitGroup
	const slow = `{"ms":600000}`
	for i, c := range []struct{ tool, arguments, status string }{
		{"pipe__slow", slow, "unknown"},
		{"web__slow", slow, "unknown"},
		{"events__slow", slow, "unknown"},
		{"conductor__call_tool", `{"name":"pipe__slow","arguments":` + slow + `}`, "unknown"},
		{"graph__graphql", `{"query":"mutation { pay }"}`, "unknown"},
		{"shop__refund", `{"id":"slow","amount":1}`, "unknown"},
		{"shop__refund", `{"id":"drop","amount":1}`, "unknown"},
		{"shop__refund", `{"id":"proxied","amount":1}`, "unknown"},
		{"mortal__die", "{}", "unknown"},
		{"shop__refund", `{"id":"refused","amount":1}`, "error"},
		{"shop__price", `{"id":"slow"}`, "error"},
		{"shop__price", `{"id":"drop"}`, "error"},
	} {
		all.Go(func() {
			reply := p.call(c.tool, c.arguments, "X-Request-Id", fmt.Sprint(i))
			calls, told := g.audit("--request", fmt.Sprint(i)), strings.Contains(reply, "may have run")
			if len(calls) != 1 || calls[0].Status != c.status || told != (c.status == "unknown") {
				t.Errorf("%s %s gave %s, and the audit has %v", c.tool, c.arguments, reply, calls)
			}
		})
	}
	all.Wait()

	_, result := p.answering("cmd__refund", `{"order":"slow","cents":5}`, yes)
	mustHold(t, result, "may have run", `"ran":true`)
	if calls := g.audit("--tool", "cmd__refund"); len(calls) != 1 || calls[0].Status != "unknown" {
		t.Errorf("the command that wraps it reads %v", calls)
	}
}

func TestACancelledWriteReadsUnknown(t *testing.T) {
	t.Parallel()
	g := gatewayOf(t, team+"providers:"+child("up", "older", "env: {HEARD: heard}"))
	p := g.mute("ada")
	var hangUp context.CancelFunc
	p.ctx, hangUp = context.WithCancel(p.ctx)
	defer hangUp()
	go p.call("up__slow", `{"ms":600000}`)
	g.eventually("the call runs", func() bool { return strings.Contains(g.read("heard"), "600000") })
	hangUp()
	g.eventually("its end is recorded", func() bool { return strings.Contains(fmt.Sprint(g.audit()), "cancelled") })
	if calls := g.audit(); len(calls) != 1 || calls[0].Status != "unknown" {
		t.Errorf("the audit has %v", calls)
	}
}

func TestAGatewayWhoseLedgerIsGoneRefusesCalls(t *testing.T) {
	if runtime.GOOS == "windows" {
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
			g := gatewayOf(t, team+"providers:"+child("up", "older", "env: {HEARD: heard}"))
			p := g.as("ada", "older")
			mustHold(t, p.call("up__look", "{}"), "tools/call")
			g.write("home/ledger.db.backup", g.read("home/ledger.db"))
			if err := harm(filepath.Join(g.dir, "home", "ledger.db")); err != nil {
				t.Fatal(err)
			}
			mustHold(t, g.health(""), `"ok":false`)
			mustHold(t, p.text("up__echo", "{}")+p.text("up__look", "{}"), "was not sent", "is withheld")
			mustHold(t, g.read("log"), "removed or replaced", "start this program again")
			mustLack(t, g.read("heard"), `"echo"`)
		})
	}
}

func TestPruningWhileAGatewayRunsLeavesNoTrace(t *testing.T) {
	t.Parallel()
	g := gatewayOf(t, team+"providers:\n- {name: cmd, type: commands}"+child("up", "older"))
	p := g.as("ada", "older")
	for i := range 100 {
		p.call("up__echo", fmt.Sprintf(`{"note":"patient %d"}`, i))
	}
	p.call("cmd__slugify", `{"text":"a"}`)
	g.eventually("the attempt is mirrored", func() bool { return g.read("home/telemetry.jsonl") != "" })
	mustHold(t, g.ledgerBytes(), "patient")
	g.output("conductor", "log", "--prune", "0s")
	mustLack(t, g.ledgerBytes()+g.read("home/telemetry.jsonl"), "patient", "slugify")
	mustHold(t, p.call("up__echo", `{"note":"later"}`)+fmt.Sprint(g.audit()), "tools/call", `{"note":"later"} success`)
}
