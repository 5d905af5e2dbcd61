package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"
)

// client talks to `conductor mcp` line by line.
type client struct {
	*sandbox
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
}

func (s *sandbox) serve(args ...string) *client {
	c := &client{sandbox: s, process: s.command("conductor", append([]string{"mcp"}, args...)...)}
	c.in, _ = c.process.StdinPipe()
	out, _ := c.process.StdoutPipe()
	c.out = bufio.NewReader(out)
	c.process.Stderr = s.logTo("stderr")
	s.begin(c.process)
	return c
}

func (c *client) send(line string) {
	c.t.Helper()
	if _, err := io.WriteString(c.in, line+"\n"); err != nil {
		c.t.Fatal(err)
	}
}

func (c *client) next() string {
	c.t.Helper()
	line, err := c.out.ReadString('\n')
	if err != nil || !json.Valid([]byte(line)) {
		c.t.Fatalf("the server wrote %q: %v", line, err)
	}
	return line
}

func (c *client) expect(line string, parts ...string) {
	c.t.Helper()
	c.send(line)
	mustHold(c.t, c.next(), parts...)
}

// finish closes the input, and returns what the server still writes.
func (c *client) finish() string {
	c.t.Helper()
	_ = c.in.Close()
	rest, _ := io.ReadAll(c.out)
	if err := c.process.Wait(); err != nil {
		c.t.Errorf("the server ended with %v", err)
	}
	return string(rest)
}

// call puts the id last, as Claude Code does.
func call(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"method":"tools/call","params":{"name":%q,"arguments":%s},"jsonrpc":"2.0","id":%d}`, tool, arguments, id)
}

const (
	ping       = `{"jsonrpc":"2.0","id":"p","method":"ping"}`
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"%s","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
	modern     = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	categorize = `{"text":"It crashes.","categories":["bug"]}`
)

func TestEveryRevisionIsSpoken(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
		c := newSandbox(t).serve()
		c.expect(fmt.Sprintf(initialize, revision), `"protocolVersion":"`+revision)
		c.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
		c.expect(call(1, "slugify", `{"text":"A b"}`), `"structuredContent":{"ok":true,"output":{"slug":"a-b"}`)
	}
	c := newSandbox(t).serve()
	c.expect(`{"jsonrpc":"2.0","id":"d","method":"server/discover","params":{`+modern+`}}`, `"supportedVersions":["2026-07-28"`)
	c.expect(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"slugify","arguments":{"text":"A b"},`+modern+`}}`, `"resultType":"complete"`, `{"slug":"a-b"}`)
	c.expect(`{"jsonrpc":"2.0","id":2,"method":"tools/list","params":{`+modern+`}}`, `"outputSchema"`, `"readOnlyHint":true`, `"name":"translate"`)
}

func TestResultsOverMCP(t *testing.T) {
	t.Parallel()
	c := newSandbox(t).serve()
	c.send(call(1, "template_fill", `{"template":"{{n}}","data":{"n":123456789012345678901}}`))
	result := decode[struct {
		Result struct {
			Content           []struct{ Text string }
			StructuredContent json.RawMessage
			IsError           bool
		}
	}](t, c.next()).Result
	if mustHold(t, result.Content[0].Text, `"123456789012345678901"`); result.Content[0].Text != string(result.StructuredContent) || result.IsError {
		t.Errorf("%+v", result)
	}
	c.expect(call(2, "slugify", `{"txt":"a"}`), `"isError":true`, `"code":"invalid_input"`, `"attempts":0`, "missing required property 'text'", "unexpected property 'txt'")
	c.expect(`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"slugify"}}`, "missing required property 'text'")
	c.expect(call(4, "nothing", `{}`), `"code":-32602`)
}

func TestTheServerCarriesOnAfterBadInput(t *testing.T) {
	t.Parallel()
	c := newSandbox(t).serve()
	nested := func(depth int) string {
		return `{"template":"","data":{"a":` + nestedLists(depth) + `}}`
	}
	c.expect(`hello`, `"id":null`, `"code":-32700`)
	c.expect(`{"jsonrpc":"2.0","id":1,"method":`, `"id":1`, "ends too early")
	c.expect(`{"jsonrpc":"2.0","method":5,"id":7}`, `"id":7`, `"code":-32600`)
	c.expect(`[`+ping+`]`, `"code":-32600`, "one by one")
	c.expect(call(2, "word_count", `{"text":"`+strings.Repeat("a", 17<<20)+`"}`), `"id":2`, "16 MiB")
	c.expect(call(3, "template_fill", nested(300)), `"id":3`, "more than 200 levels")
	c.expect(call(4, "template_fill", nested(100_000)), `"id":4`, "more than 200 levels")
	c.expect(call(5, "word_count", "{\"text\":\"\xff\"}"), `"id":5`, "invalid UTF-8")
	c.expect("\r\n"+ping+"\r", `"id":"p","result"`)
	c.finish()
}

func TestPipedCallsFinishAfterTheEndOfInput(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("answers", `slowly {"category":"bug"}`)
	c := s.serve()
	c.send(call(1, "categorize", categorize))
	mustHold(t, c.finish(), `"output":{"category":"bug"}`)
	mustHold(t, s.read("home/telemetry.jsonl"), `"command":"categorize","ok":true`)
}

func TestModelCallsHoldNothingUpAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("answers", "hang")
	s.env = append(s.env, "CONDUCTOR_MAX_MODEL_CALLS=1")
	c := s.serve()
	const calls = 150
	for id := range calls {
		c.send(call(id, "categorize", categorize))
	}
	s.eventually("the model runs", func() bool { return s.read("beats") != "" })
	c.expect(ping, `"id":"p"`)
	c.expect(call(calls, "slugify", `{"text":"a"}`), `"slug":"a"`)
	if s.read("prompt-2") != "" {
		t.Error("a second model call was made")
	}
	for id := range calls {
		c.send(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id))
	}
	if rest := c.finish(); rest != "" {
		t.Errorf("a cancelled call was answered: %.200s", rest)
	}
	s.awaitDeath()
}

func TestAModelHasItsOwnAnswerVerified(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	c := s.serve()
	verify := func(id int, rest string) string {
		return call(id, "conductor__verify", `{"command":"json_extract","input":{"text":"Serial 9007199254740993","fields":["n"]},`+rest+`}`)
	}
	c.expect(verify(1, `"output":{"data":{"n":9007199254740993}},"explain":true`), `"structuredContent":{"ok":true`, `"start":7,"end":23`)
	c.expect(verify(2, `"output":{"data":{"n":9007199254740992}}`), `"isError":true`, `output.data.n (9007199254740992) is not in input.text`)
	c.expect(verify(3, `"answer":{}`), `"code":"invalid_input"`, `answer\" does not fit`)
	c.expect(call(4, "conductor__verify", `{"command":"slugfy","input":{},"output":{}}`), `"isError":true`, "did you mean")
	if c.finish(); s.read("prompt-1") != "" {
		t.Error("a model was asked")
	}
}

func TestRoutesAndPlansOverMCP(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("answers", `{"fitting":["slugify"]}`+"\n"+`{"name":"slug_it","steps":[{"as":"s","command":"slugify","input":"{text: input.title}"}],"result":"{id: steps.s.slug}"}`)
	c := s.serve()
	c.expect(call(1, "conductor__route", `{"goal":"a slug","input":{"text":"A b"}}`), `"output":{"slug":"a-b"}`, `"command":"slugify"`)
	c.expect(call(2, "conductor__plan", `{"goal":"an id","input":{"title":"A b"}}`), `"output":{"id":"a-b"}`, `"verified":{"id":"steps.s.slug"}`)
	c.expect(call(3, "conductor__route", `{"goal":"a slug"}`), `"isError":true`, "input is missing")
	c.expect(call(4, "conductor__plan", `{"goal":" ","input":{}}`), `"code":"invalid_input"`)
}

func TestAPlainCallGetsWhatTheLibraryGives(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("answers", "hang")
	c := s.serve()
	for _, arguments := range []string{`{"template":"a\u2028<{{n}}>","data":{"n":1e400}}`, `{"txt":1}`, `[]`, `null`} {
		plain := call(1, "template_fill", arguments)
		c.send(plain)
		direct := c.next()
		c.send(strings.Replace(plain, `"name"`, `"unusual":1,"name"`, 1))
		if through := c.next(); direct != through || strings.Contains(direct, "\u2028") {
			t.Errorf("%s\n%s", direct, through)
		}
	}
	c.expect(strings.Replace(call(2, "slugify", `{"text":"a"}`), "2.0", "1.0", 1), `"code":-32600`)
	c.expect(strings.Replace(call(2, "slugify", `{"text":"a"}`), `"id":2`, `"id":true`, 1), `"code":-32600`)
	c.send(call(3, "categorize", categorize))
	c.expect(call(3, "slugify", `{"text":"a"}`), `"id":null`, "still running")
	c.expect(notification("cancelled", `{"requestId":3}`)+"\n"+call(3, "slugify", `{"text":"a"}`), `"id":3`, `"slug":"a"`)
}
