package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/pdfs"
)

// needClients skips a test that needs the programs of testdata/clients.
func needClients(t *testing.T) (claude string) {
	t.Helper()
	if os.Getenv("CONDUCTOR_TEST_CLIENTS") == "" {
		t.Skip("needs Node.js and testdata/clients; .ci/run installs them and sets CONDUCTOR_TEST_CLIENTS")
	}
	return installed("claude")
}

// messagesAPI is a mock of the Messages API on loopback.
type messagesAPI struct {
	mu       sync.Mutex
	requests []string
}

// turn is a model's reply: a call of a tool, or else text.
type turn struct {
	tool, input, text string
	beside            []turn
}

// withModel points the sandbox's Claude Code at a mock, with a made-up key.
func (s *sandbox) withModel(reply func(request string) turn) *messagesAPI {
	api := &messagesAPI{}
	server := network.Serve(s.t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/messages" {
			http.NotFound(w, r)
			return
		}
		body := mock.Body(r)
		api.mu.Lock()
		defer api.mu.Unlock()
		api.requests = append(api.requests, body)
		stream(w, reply(body), len(api.requests))
	}))
	s.setenv("ANTHROPIC_BASE_URL="+server.URL, "ANTHROPIC_API_KEY=sk-ant-made-up-for-tests",
		"CLAUDE_CONFIG_DIR="+s.path("claude"), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	return api
}

func (api *messagesAPI) seen() []string {
	api.mu.Lock()
	defer api.mu.Unlock()
	return api.requests
}

func (api *messagesAPI) last() string {
	seen := api.seen()
	return seen[len(seen)-1]
}

// stream writes a turn as the API's events.
func stream(w http.ResponseWriter, first turn, serial int) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(event string, members ...string) {
		members = append([]string{`"type":"` + event + `"`}, members...)
		_, _ = fmt.Fprintf(w, "event: %s\ndata: {%s}\n\n", event, strings.Join(members, ","))
	}
	const message = `"message":{"id":"msg_%d","type":"message","role":"assistant","model":"claude-sonnet-4-5",` +
		`"content":[],"usage":{"input_tokens":1000,"output_tokens":1}}`
	send("message_start", fmt.Sprintf(message, serial))
	stop := "end_turn"
	for i, t := range append([]turn{first}, first.beside...) {
		content := `{"type":"text","text":""}`
		delta := `{"type":"text_delta","text":` + mock.Quote(t.text) + "}"
		if t.tool != "" {
			content = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d_%d","name":%q,"input":{}}`, serial, i, t.tool)
			delta = `{"type":"input_json_delta","partial_json":` + mock.Quote(t.input) + "}"
			stop = "tool_use"
		}
		index := fmt.Sprint(`"index":`, i)
		send("content_block_start", index, `"content_block":`+content)
		send("content_block_delta", index, `"delta":`+delta)
		send("content_block_stop", index)
	}
	send("message_delta", `"delta":{"stop_reason":"`+stop+`"}`, `"usage":{"output_tokens":100}`)
	send("message_stop")
}

func TestClaudeCodeAsTheBackEnd(t *testing.T) {
	s := newSandbox(t)
	s.setenv("CONDUCTOR_CLAUDE=" + needClients(t))
	s.write("notes.txt", "the contents of a private file")
	s.write("CLAUDE.md", "the rules of a project")
	api := s.withModel(func(request string) turn {
		if strings.Contains(request, "was refused") {
			return turn{tool: "StructuredOutput", input: `{"category":"不具合"}`}
		}
		return turn{tool: "StructuredOutput", input: `{"category":"crash"}`}
	})
	text := "/cost @" + s.path("notes.txt") + " " + strings.Repeat("日本語 and more. ", 60_000) + "the end"
	s.write("input.json", fmt.Sprintf(`{"text":%q,"categories":["不具合","other"]}`, text))
	result := s.run("run", "categorize", "@input.json")
	expect.Has(t, result, `"output":{"category":"不具合"}`, `"attempts":2`, `"costUsd":0.0`)
	expect.Equal(t, "the number of requests", len(api.seen()), 2)
	for _, request := range api.seen() {
		if !strings.Contains(request, text) {
			t.Errorf("the request lacks the input: %.3000s", request)
		}
		expect.Lacks(t, request, "a private file", "rules of a project")
	}
}

func TestClaudeCodeIsShownThePages(t *testing.T) {
	s := newSandbox(t)
	s.setenv("CONDUCTOR_CLAUDE=" + needClients(t))
	s.write("notes.txt", "the contents of a private file")
	s.write("bills.yaml", billDefs)
	s.write("a.pdf", string(pdfs.Write(pdfs.Lines("Total 12.50", "@notes.txt"))))
	api := s.withModel(func(string) turn { return turn{tool: "StructuredOutput", input: `{"amount":12.5}`} })
	expect.Has(t, s.run("run", "look_at_bill", "--defs", "bills.yaml", "--set", "bill=@a.pdf"), `"amount":12.5`)
	expect.Has(t, api.last(), `"media_type":"image/jpeg"`, "Total 12.50", "@notes.txt")
	expect.Lacks(t, api.last(), "a private file")
}

func TestClaudeCodeTakesEveryBuiltInSchema(t *testing.T) {
	s := newSandbox(t)
	s.setenv("CONDUCTOR_CLAUDE="+needClients(t), "CONDUCTOR_CHECKER=off")
	var answer string
	api := s.withModel(func(string) turn { return turn{tool: "StructuredOutput", input: answer} })
	for _, c := range expect.Decode[[]struct{ Name, Determinism string }](t, s.run("list", "--json")) {
		shown := expect.Decode[struct {
			Run      struct{ Steps json.RawMessage }
			Examples []struct{ Input, Output json.RawMessage }
		}](t, s.run("show", c.Name, "--json"))
		if c.Determinism == "pure" || shown.Run.Steps != nil {
			continue
		}
		example := shown.Examples[0]
		api.mu.Lock()
		answer = string(example.Output)
		api.mu.Unlock()
		result := s.run("run", c.Name, string(example.Input))
		expect.Has(t, result, `"output":`+string(example.Output), `"attempts":1`)
	}
}

func TestClaudeCodeAsTheChecker(t *testing.T) {
	s := newSandbox(t)
	s.setenv("CONDUCTOR_CLAUDE=" + needClients(t))
	const verdicts = `{"verdicts":[{"id":1,"quotes":["is not safe"],"reason":"denied","verdict":"contradicted"}]}`
	api := s.withModel(func(string) turn { return turn{tool: "StructuredOutput", input: verdicts} })
	got := s.result("verify", "summarize", `{"text":"The bridge is not safe."}`, `{"summary":"The bridge is safe."}`)
	expect.Has(t, got, `"failed":["supported"]`, "(denied)")
	expect.Has(t, expect.One(t, api.seen()), "haiku", "not_in_source")
}

func TestClaudeCodeWithoutALogin(t *testing.T) {
	s := newSandbox(t)
	api := s.withModel(func(string) turn { return turn{text: "unreachable"} })
	s.setenv("CONDUCTOR_CLAUDE="+needClients(t), "ANTHROPIC_API_KEY=")
	expect.Has(t, s.result("run", "categorize", categorize), `"code":"backend"`, `"attempts":1`, "claude auth login")
	expect.Equal(t, "the number of requests", len(api.seen()), 0)
	expect.Has(t, s.run("doctor"), "not logged in")
}

func TestClaudeCodeKeepsEveryDigit(t *testing.T) {
	s := newSandbox(t)
	s.setenv("CONDUCTOR_CLAUDE="+needClients(t), "CONDUCTOR_CHECKER=off")
	const answer = `{"data":{"id":9007199254740993}}`
	s.withModel(func(string) turn { return turn{tool: "StructuredOutput", input: answer} })
	result := s.run("run", "json_extract", `{"text":"Id 9007199254740993","fields":["id"]}`)
	expect.Has(t, result, `"output":`+answer, `"attempts":1`)
}

// logins are the ways in which Claude Code's settings can send it to a URL, with the path and the credential of each.
var logins = []struct{ name, settings, path, credential string }{{
	name: "helper", path: "/v1/messages", credential: "from-the-helper",
	settings: `"apiKeyHelper": "echo from-the-helper", "env": {"ANTHROPIC_BASE_URL": "URL"}`,
}, {
	name: "gateway", path: "/team/v1/messages", credential: "of-the-gateway",
	settings: `"env": {"ANTHROPIC_BASE_URL": "URL/team", "ANTHROPIC_AUTH_TOKEN": "of-the-gateway"}`,
}, {
	name: "Bedrock", path: "/model/", credential: "for-bedrock",
	settings: `"env": {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_REGION": "eu-west-1", "AWS_EC2_METADATA_DISABLED": "true",
		"ANTHROPIC_BEDROCK_BASE_URL": "URL", "AWS_ENDPOINT_URL": "URL", "AWS_BEARER_TOKEN_BEDROCK": "for-bedrock"}`,
}, {
	name: "Vertex", path: "/projects/ours/",
	settings: `"env": {"CLAUDE_CODE_USE_VERTEX": 1, "CLOUD_ML_REGION": "global", "ANTHROPIC_VERTEX_PROJECT_ID": "ours",
		"ANTHROPIC_VERTEX_BASE_URL": "URL", "CLAUDE_CODE_SKIP_VERTEX_AUTH": "1", "METADATA_SERVER_DETECTION": "none"}`,
}}

func TestClaudeCodeLogsInByItsSettingsAndStaysHermetic(t *testing.T) {
	claude := needClients(t)
	for _, login := range logins {
		t.Run(login.name, func(t *testing.T) {
			var asked atomic.Bool
			// Bedrock has a stream format of its own, so each route gets a refusal.
			route := network.API(t, func(w http.ResponseWriter, r *http.Request) {
				body := mock.Body(r)
				signedIn := strings.Contains(fmt.Sprint(r.Header), login.credential)
				if signedIn && strings.HasPrefix(r.URL.Path, login.path) && strings.Contains(body, "StructuredOutput") {
					asked.Store(true)
				}
				expect.Lacks(t, body, "a private file")
				w.WriteHeader(http.StatusRequestEntityTooLarge)
				_, _ = io.WriteString(w, `{"type":"error","error":{"type":"request_too_large","message":"too large"}}`)
			})
			s := newSandbox(t)
			bypass := s.withModel(func(string) turn { return turn{text: "unreachable"} })
			s.setenv("CONDUCTOR_CLAUDE="+claude, "ANTHROPIC_API_KEY=")
			s.write("claude/CLAUDE.md", "a private file")
			settings := strings.ReplaceAll(login.settings, `"URL`, `"`+route.URL)
			hook := `{"type": "command", "command": "touch ` + s.path("hooked") + `"}`
			s.write("claude/settings.json", "{"+settings+`, "hooks": {"SessionStart": [{"hooks": [`+hook+"]}]}}")

			result := s.result("run", "categorize", categorize)
			if !asked.Load() {
				t.Errorf("the route was not asked: %s", result)
			}
			expect.Equal(t, "the requests that went round the route", len(bypass.seen()), 0)
			if _, err := os.Stat(s.path("hooked")); err == nil {
				t.Error("a hook ran")
			}
			expect.Has(t, s.run("doctor"), ", logged in (")
		})
	}
}

func TestDamagedClaudeCodeSettingsStopTheCall(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write(".claude/settings.json", `{"env": {"ANTHROPIC_AUTH_TOKEN": made-up-secret}}`)
	result := s.result("run", "categorize", categorize)
	expect.Has(t, result, `"code":"backend"`, "settings.json cannot be read", `"modelCalls":0`)
	expect.Lacks(t, result, "made-up")
	expect.Has(t, s.run("doctor"), "settings.json cannot be read")
	expect.Equal(t, "the model calls", s.modelCalls(), 0)
}

func TestClaudeCodeInstallsThePluginAndCallsATool(t *testing.T) {
	claude, s := needClients(t), newSandbox(t)
	const tool = "mcp__plugin_conductor_conductor__slugify"
	api := s.withModel(func(request string) turn {
		if strings.Contains(request, `"tool_result"`) {
			return turn{text: "Done."}
		}
		return turn{tool: tool, input: `{"text":"Crème brûlée"}`}
	})
	s.output(claude, "plugin", "validate", "--strict", repository())
	s.output(claude, "plugin", "validate", "--strict", repository("cmd", "plugins", "conductor"))
	s.output(claude, "plugin", "marketplace", "add", repository())
	s.output(claude, "plugin", "install", "conductor@conductor")
	ask := []string{"-p", "Make a slug.", "--permission-mode", "manual", "--allowedTools", tool}
	expect.Has(t, s.output(claude, ask...), "Done.")
	expect.Has(t, api.last(), "creme-brulee")
	expect.Lacks(t, api.last(), "is not on PATH")

	shell, err := exec.LookPath("sh")
	expect.NoError(t, err)
	expect.NoError(t, os.Symlink(shell, s.path("sh")))
	s.setenv("PATH=" + s.dir)
	s.output(claude, ask...)
	expect.Has(t, api.last(), "is not on PATH", "go install")
}

func TestTheTypeScriptClients(t *testing.T) {
	needClients(t)
	got := newSandbox(t).output("node", repository("testdata", "clients", "call.js"))
	const calls = ` tools; success {"slug":"a-b"}; failure invalid_input` + "\n"
	expect.Count(t, got, calls, 2)
	expect.Has(t, got, "initialize: ", "2026-07-28: ")
}
