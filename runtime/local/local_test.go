package local_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

func TestMain(m *testing.M) {
	mock.StartPatternClock()
	m.Run()
}

const categorize = `{"text":"It crashes.","categories":["bug"]}`

// serve returns the MCP client of a door to the built-in commands, which may make one model call at a time.
func serve(t *testing.T, backend model.Backend) *peer.Lines {
	store := ledger.Open(t.TempDir(), nil)
	rt, err := runtime.New(runtime.Options{Registries: mock.Registries(t, ""), Model: backend, MaxModelCalls: 1})
	expect.NoError(t, err)
	door := local.Open(rt, local.Options{Ledger: store, CompilePlan: mock.CompilePlan})

	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	go func() {
		if err := door.ServeStdio(t.Context(), serverIn, serverOut); err != nil && t.Context().Err() == nil {
			t.Errorf("the server ended with %v", err)
		}
		_ = serverOut.Close()
	}()
	c := peer.NewLines(t, clientOut, clientIn)
	t.Cleanup(func() {
		c.Finish()
		expect.NoError(t, store.Close())
	})
	return c
}

func answering(answers ...string) *mock.Model { return &mock.Model{Answers: answers} }

func TestEveryRevisionIsSpoken(t *testing.T) {
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
		c := serve(t, nil)
		c.Ask(peer.Initialize(revision, "{}")).Has(`"protocolVersion":"` + revision)
		c.Send(peer.Initialized)
		c.Ask(peer.Call(1, "slugify", `{"text":"A b"}`)).Has(`"structuredContent":{"ok":true,"output":{"slug":"a-b"}`)
	}
	c := serve(t, nil)
	c.Ask(peer.Stateless("a", "server/discover", "")).Has(`"supportedVersions":["2026-07-28"`)
	call := peer.Stateless("b", "tools/call", peer.Named("slugify", `{"text":"A b"}`))
	c.Ask(call).Has(`"resultType":"complete"`, `{"slug":"a-b"}`)
	c.Ask(peer.Stateless("c", "tools/list", "")).Has(`"outputSchema"`, `"readOnlyHint":true`, `"name":"translate"`)
}

func TestResultsOverMCP(t *testing.T) {
	c := serve(t, nil)
	filled := c.Ask(peer.Call(1, "template_fill", `{"template":"{{n}}","data":{"n":123456789012345678901}}`))
	filled.Says(`"123456789012345678901"`).Lacks(`"isError":true`)
	message := expect.Decode[struct {
		Result struct{ StructuredContent json.RawMessage }
	}](t, filled.Body)
	expect.Equal(t, "the structured content", string(message.Result.StructuredContent), filled.Text())

	const missing = "missing required property 'text'"
	misspelled := c.Ask(peer.Call(2, "slugify", `{"txt":"a"}`))
	misspelled.Fails(`"code":"invalid_input"`, `"attempts":0`, missing, "unexpected property 'txt'")
	c.Ask(`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"slugify"}}`).Fails(missing)
	c.Ask(peer.Call(4, "nothing", "{}")).Has(`"code":-32602`)
}

func TestTheServerCarriesOnAfterBadInput(t *testing.T) {
	nested := func(depth int) string {
		return `{"template":"","data":{"a":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "}}"
	}
	c := serve(t, nil)
	c.Ask("hello").Has(`"id":null`, `"code":-32700`)
	c.Ask(`{"jsonrpc":"2.0","id":1,"method":`).Has(`"id":1`, "ends too early")
	c.Ask(`{"jsonrpc":"2.0","method":5,"id":7}`).Has(`"id":7`, `"code":-32600`)
	c.Ask("["+peer.Ping+"]").Has(`"code":-32600`, "one by one")
	c.Ask(peer.Call(2, "word_count", `{"text":"`+strings.Repeat("a", 17<<20)+`"}`)).Has(`"id":2`, "16 MiB")
	c.Ask(peer.Call(3, "template_fill", nested(300))).Has(`"id":3`, "more than 200 levels")
	c.Ask(peer.Call(4, "template_fill", nested(100_000))).Has(`"id":4`, "more than 200 levels")
	c.Ask(peer.Call(5, "word_count", "{\"text\":\"\xff\"}")).Has(`"id":5`, "invalid UTF-8")
	c.Ask("\r\n" + peer.Ping + "\r").Has(`"id":"p","result"`)
	c.Finish()
}

func TestModelCallsHoldNothingUpAndCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const calls = 150
		backend := answering("hang")
		c := serve(t, backend)
		for id := range calls {
			c.Send(peer.Call(id, "categorize", categorize))
		}
		c.Ask(peer.Ping).Has(`"id":"p"`)
		c.Ask(peer.Call(calls, "slugify", `{"text":"a"}`)).Says(`"slug":"a"`)
		synctest.Wait()
		expect.Equal(t, "the model calls", len(backend.Prompts()), 1)
		for id := range calls {
			c.Send(peer.Cancel(id))
		}
		expect.Equal(t, "the answers to cancelled calls", len(c.Finish()), 0)
	})
}

func TestAModelHasItsOwnAnswerVerified(t *testing.T) {
	backend := answering(`{"verdicts":[{"id":1,"quotes":["Serial 9007199254740993"],"reason":"","verdict":"supported"}]}`)
	c := serve(t, backend)
	verify := func(rest string) peer.Reply {
		const subject = `"command":"json_extract","input":{"text":"Serial 9007199254740993","fields":["n"]}`
		return c.Ask(peer.Call(1, "conductor__verify", "{"+subject+","+rest+"}"))
	}
	right := verify(`"output":{"data":{"n":9007199254740993}},"explain":true`)
	right.Has(`"structuredContent":{"ok":true`, `"start":7,"end":23`)
	verify(`"output":{"data":{"n":9007199254740992}}`).Fails("output.data.n (9007199254740992) is not in input.text")
	verify(`"answer":{}`).Has(`"code":"invalid_input"`, `answer\" does not fit`)
	c.Ask(peer.Call(2, "conductor__verify", `{"command":"slugfy","input":{},"output":{}}`)).Fails("did you mean")
	expect.Equal(t, "the checker's calls", len(backend.Prompts()), 1)
}

func TestRoutesAndPlansOverMCP(t *testing.T) {
	const plan = `{"name":"slug_it","result":"{id: steps.s.slug}",` +
		`"steps":[{"as":"s","command":"slugify","input":"{text: input.title}"}]}`
	c := serve(t, answering(`{"fitting":["slugify"]}`, plan))
	routed := c.Ask(peer.Call(1, "conductor__route", `{"goal":"a slug","input":{"text":"A b"}}`))
	routed.Says(`"output":{"slug":"a-b"}`, `"command":"slugify"`)
	planned := c.Ask(peer.Call(2, "conductor__plan", `{"goal":"an id","input":{"title":"A b"}}`))
	planned.Says(`"output":{"id":"a-b"}`, `"verified":{"id":"steps.s.slug"}`)
	c.Ask(peer.Call(3, "conductor__route", `{"goal":"a slug"}`)).Fails("input is missing")
	c.Ask(peer.Call(4, "conductor__plan", `{"goal":" ","input":{}}`)).Fails(`"code":"invalid_input"`)
}

func TestAnUnknownParameterChangesNoAnswer(t *testing.T) {
	c := serve(t, nil)
	for _, arguments := range []string{`{"template":"a\u2028<{{n}}>","data":{"n":1e400}}`, `{"txt":1}`, "[]", "null"} {
		plain := peer.Call(1, "template_fill", arguments)
		unusual := strings.Replace(plain, `"name"`, `"unusual":1,"name"`, 1)
		want := c.Ask(plain).Lacks("\u2028").Body
		expect.Equal(t, "the answer to "+arguments, c.Ask(unusual).Body, want)
	}
}

func TestARequestNeedsTheVersionAndAnIDThatIsFree(t *testing.T) {
	c := serve(t, answering("hang"))
	call := peer.Call(3, "slugify", `{"text":"a"}`)
	c.Ask(strings.Replace(call, "2.0", "1.0", 1)).Has(`"code":-32600`)
	c.Ask(strings.Replace(call, `"id":3`, `"id":true`, 1)).Has(`"code":-32600`)
	c.Send(peer.Call(3, "categorize", categorize))
	c.Ask(call).Has(`"id":null`, "still running")
	c.Ask(peer.Cancel(3)+"\n"+call).Has(`"id":3`, `"slug":"a"`)
}
