package main

import (
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

func TestPipedCallsFinishAfterTheEndOfInput(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("answers", `slowly {"category":"bug"}`)
	c := s.mcp()
	c.Ask("hello").Has(`"code":-32700`) // which does not spoil the exit code
	c.Send(peer.Call(1, "categorize", categorize))
	expect.One(t, c.end()).Says(`"output":{"category":"bug"}`)
	expect.Has(t, s.read("home/telemetry.jsonl"), `"command":"categorize","ok":true`)
}

func TestCancellingACallEndsTheModelsWholeProcessGroup(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("answers", "hang")
	s.setenv("CONDUCTOR_MAX_MODEL_CALLS=1")
	c := s.mcp()
	c.Send(peer.Call(1, "categorize", categorize))
	c.Send(peer.Call(2, "categorize", categorize))
	s.awaitChild()
	c.Ask(peer.Ping).Has(`"id":"p"`)
	expect.Equal(t, "the model calls", s.modelCalls(), 1)
	c.Send(peer.Cancel(1))
	c.Send(peer.Cancel(2))
	expect.Equal(t, "the answers to cancelled calls", len(c.end()), 0)
	s.awaitDeath()
}

func TestTheProgramServesRoutesAndPlans(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	const step = `{"as":"s","command":"slugify","input":"input"}`
	s.write("answers", `{"name":"a","result":"{id: steps.s.slug}","steps":[`+step+"]}")
	c := s.mcp()
	c.Ask(peer.Call(1, "conductor__plan", `{"goal":"an id","input":{"text":"A b"}}`)).Says(`"output":{"id":"a-b"}`)
	c.end()
	s.write("conductor.yaml", mock.TeamWith(mock.Commands))
	s.gateway("serve").Older("ada").Tools().Has("conductor__route", "conductor__plan")
}

func TestTheProvidersOverStandardInput(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("c.cue", `providers: [
		{name: "up", type: "mcp", transport: "stdio", command: "upstream", args: ["stateless"]},
	]`)
	s.write("conductor.json", `{"providers": "this is never read"}`)
	c := s.mcp("--config", "c.cue")
	c.Ask(peer.Initialize("2025-06-18", `{"elicitation":{}}`)).Has(`"protocolVersion":"2025-06-18"`)
	c.Ask(peer.Call(1, "slugify", `{"text":"A b"}`)).Says(`"slug":"a-b"`)
	c.Ask(peer.Stateless("s", "tools/call", `"name":"up__whole"`)).Has(mock.WholeContent, `"resultType":"complete"`)
	c.Ask(peer.Call(3, "up__ask", "{}")).Has(`"id":1,"method":"elicitation/create"`)
	c.Ask(`{"jsonrpc":"2.0","id":1,"result":{"action":"decline"}}`).Has(`"id":3`, "decline")
	c.Ask("{oops").Has("-32700")
	c.Send(peer.Call(4, "up__slow", `{"ms":200}`))
	expect.One(t, c.end()).Has(`"id":4`).Says("done")
	expect.Equal(t, "the calls in the audit", len(s.audit("--user", "local")), 4)

	unconfigured := s.mcp()
	unconfigured.Ask(peer.Stateless("l", "tools/list", "")).Has("slugify").Lacks("up__")
	unconfigured.end()
}
