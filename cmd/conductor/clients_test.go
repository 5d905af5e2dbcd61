package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// needClients skips a test that needs the programs of testdata/clients.
func needClients(t *testing.T) (claude string) {
	t.Helper()
	if os.Getenv("CONDUCTOR_TEST_CLIENTS") == "" {
		t.Skip("needs Node.js and the packages of testdata/clients; .ci/run installs them and sets CONDUCTOR_TEST_CLIENTS")
	}
	return repository("testdata", "clients", "node_modules", ".bin", "claude")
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
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/messages" {
			http.NotFound(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		api.mu.Lock()
		defer api.mu.Unlock()
		api.requests = append(api.requests, string(body))
		stream(w, reply(string(body)), len(api.requests))
	}))
	s.t.Cleanup(server.Close)
	s.env = append(s.env, "ANTHROPIC_BASE_URL="+server.URL, "ANTHROPIC_API_KEY=sk-ant-made-up-for-tests",
		"CLAUDE_CONFIG_DIR="+filepath.Join(s.dir, "claude"), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	return api
}

func (api *messagesAPI) seen() []string {
	api.mu.Lock()
	defer api.mu.Unlock()
	return api.requests
}

func stream(w http.ResponseWriter, first turn, serial int) {
	events := [][2]string{{"message_start", fmt.Sprintf(`,"message":{"id":"msg_%d","type":"message","role":"assistant","model":"claude-sonnet-4-5","content":[],"usage":{"input_tokens":1000,"output_tokens":1}}`, serial)}}
	stop := "end_turn"
	for i, t := range append([]turn{first}, first.beside...) {
		block, delta, index := `{"type":"text","text":""}`, `{"type":"text_delta","text":`+quoted(t.text)+"}", fmt.Sprint(`,"index":`, i)
		if t.tool != "" {
			block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d_%d","name":%q,"input":{}}`, serial, i, t.tool)
			delta, stop = `{"type":"input_json_delta","partial_json":`+quoted(t.input)+"}", "tool_use"
		}
		events = append(events, [2]string{"content_block_start", index + `,"content_block":` + block}, [2]string{"content_block_delta", index + `,"delta":` + delta}, [2]string{"content_block_stop", index})
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range append(events, [2]string{"message_delta", `,"delta":{"stop_reason":"` + stop + `"},"usage":{"output_tokens":100}`}, [2]string{"message_stop", ""}) {
		_, _ = fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", event[0], event[1])
	}
}

func TestClaudeCodeAsTheBackEnd(t *testing.T) {
	s := newSandbox(t)
	s.env = append(s.env, "CONDUCTOR_CLAUDE="+needClients(t))
	s.write("notes.txt", "the contents of a private file")
	s.write("CLAUDE.md", "the rules of a project")
	api := s.withModel(func(request string) turn {
		if strings.Contains(request, "was refused") {
			return turn{tool: "StructuredOutput", input: `{"category":"不具合"}`}
		}
		return turn{tool: "StructuredOutput", input: `{"category":"crash"}`}
	})
	text := "/cost @" + filepath.Join(s.dir, "notes.txt") + " " + strings.Repeat("日本語 and more. ", 60_000) + "the end"
	s.write("input.json", fmt.Sprintf(`{"text":%q,"categories":["不具合","other"]}`, text))
	mustHold(t, s.output("conductor", "run", "categorize", "@input.json"), `"output":{"category":"不具合"}`, `"attempts":2`, `"costUsd":0.0`)
	if len(api.seen()) != 2 {
		t.Fatalf("%d requests, want 2", len(api.seen()))
	}
	for _, request := range api.seen() {
		if !strings.Contains(request, text) || strings.Contains(request, "a private file") || strings.Contains(request, "rules of a project") {
			t.Errorf("the request lacks the input or holds a file: %.3000s", request)
		}
	}
}

func TestClaudeCodeTakesEveryBuiltInSchema(t *testing.T) {
	s := newSandbox(t)
	s.env = append(s.env, "CONDUCTOR_CLAUDE="+needClients(t))
	var answer string
	api := s.withModel(func(string) turn { return turn{tool: "StructuredOutput", input: answer} })
	for _, c := range decode[[]struct{ Name, Determinism string }](t, s.output("conductor", "list", "--json")) {
		shown := decode[struct {
			Run      struct{ Steps json.RawMessage }
			Examples []struct{ Input, Output json.RawMessage }
		}](t, s.output("conductor", "show", c.Name, "--json"))
		if c.Determinism == "pure" || shown.Run.Steps != nil {
			continue
		}
		example := shown.Examples[0]
		api.mu.Lock()
		answer = string(example.Output)
		api.mu.Unlock()
		mustHold(t, s.output("conductor", "run", c.Name, string(example.Input)), `"output":`+string(example.Output), `"attempts":1`)
	}
}

func TestClaudeCodeWithoutALogin(t *testing.T) {
	s := newSandbox(t)
	api := s.withModel(func(string) turn { return turn{text: "unreachable"} })
	s.env = append(s.env, "CONDUCTOR_CLAUDE="+needClients(t), "ANTHROPIC_API_KEY=")
	out, _ := s.command("conductor", "run", "categorize", categorize).Output()
	if mustHold(t, string(out), `"code":"backend"`, `"attempts":1`, "claude auth login"); len(api.seen()) > 0 {
		t.Error("the model was asked")
	}
	mustHold(t, s.output("conductor", "doctor"), "not logged in")
}

func TestClaudeCodeKeepsEveryDigit(t *testing.T) {
	s := newSandbox(t)
	s.env = append(s.env, "CONDUCTOR_CLAUDE="+needClients(t))
	const answer = `{"data":{"id":9007199254740993}}`
	s.withModel(func(string) turn { return turn{tool: "StructuredOutput", input: answer} })
	mustHold(t, s.output("conductor", "run", "json_extract", `{"text":"Id 9007199254740993","fields":["id"]}`), `"output":`+answer, `"attempts":1`)
}

func TestClaudeCodeLogsInByItsSettingsAndStaysHermetic(t *testing.T) {
	claude := needClients(t)
	for name, c := range map[string]struct{ settings, path, credential string }{
		"helper":  {`"apiKeyHelper": "echo from-the-helper", "env": {"ANTHROPIC_BASE_URL": "URL"}`, "/v1/messages", "from-the-helper"},
		"gateway": {`"env": {"ANTHROPIC_BASE_URL": "URL/team", "ANTHROPIC_AUTH_TOKEN": "of-the-gateway"}`, "/team/v1/messages", "of-the-gateway"},
		"Bedrock": {`"env": {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_REGION": "eu-west-1", "AWS_EC2_METADATA_DISABLED": "true",
			"ANTHROPIC_BEDROCK_BASE_URL": "URL", "AWS_ENDPOINT_URL": "URL", "AWS_BEARER_TOKEN_BEDROCK": "for-bedrock"}`, "/model/", "for-bedrock"},
		"Vertex": {`"env": {"CLAUDE_CODE_USE_VERTEX": 1, "CLOUD_ML_REGION": "global", "ANTHROPIC_VERTEX_PROJECT_ID": "ours",
			"ANTHROPIC_VERTEX_BASE_URL": "URL", "CLAUDE_CODE_SKIP_VERTEX_AUTH": "1", "METADATA_SERVER_DETECTION": "none"}`, "/projects/ours/", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			var asked atomic.Bool
			// Bedrock has a stream format of its own, so each route gets a refusal, whose words must come back.
			route := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				if strings.HasPrefix(r.URL.Path, c.path) && strings.Contains(fmt.Sprint(r.Header), c.credential) && strings.Contains(string(body), "StructuredOutput") {
					asked.Store(true)
				}
				if strings.Contains(string(body), "a private file") {
					t.Error("a file reached the model")
				}
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(http.StatusRequestEntityTooLarge)
				_, _ = io.WriteString(w, `{"type":"error","error":{"type":"request_too_large","message":"too large"}}`)
			}))
			defer route.Close()
			bypass := s.withModel(func(string) turn { return turn{text: "unreachable"} })
			s.env = append(s.env, "CONDUCTOR_CLAUDE="+claude, "ANTHROPIC_API_KEY=")
			hooked := filepath.Join(s.dir, "hooked")
			s.write("claude/CLAUDE.md", "a private file")
			s.write("claude/settings.json", "{"+strings.ReplaceAll(c.settings, `"URL`, `"`+route.URL)+
				`, "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch `+hooked+`"}]}]}}`)
			out, _ := s.command("conductor", "run", "categorize", categorize).Output()
			if _, err := os.Stat(hooked); !asked.Load() || len(bypass.seen()) > 0 || err == nil {
				t.Errorf("asked: %t; %d requests went round the route; a hook ran: %t; %s", asked.Load(), len(bypass.seen()), err == nil, out)
			}
			mustHold(t, s.output("conductor", "doctor"), ", logged in (")
		})
	}
}

func TestDamagedClaudeCodeSettingsStopTheCall(t *testing.T) {
	s := newSandbox(t)
	s.write(".claude/settings.json", `{"env": {"ANTHROPIC_AUTH_TOKEN": made-up-secret}}`)
	out, _ := s.command("conductor", "run", "categorize", categorize).Output()
	mustHold(t, string(out), `"code":"backend"`, "settings.json cannot be read", `"modelCalls":0`)
	mustHold(t, s.output("conductor", "doctor"), "settings.json cannot be read")
	if strings.Contains(string(out), "made-up") || s.read("prompt-1") != "" {
		t.Errorf("the model was asked, or the secret shown: %s", out)
	}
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
	mustHold(t, s.output(claude, ask...), "Done.")
	last := api.seen()[len(api.seen())-1]
	if mustHold(t, last, `creme-brulee`); strings.Contains(last, "is not on PATH") {
		t.Error("the plugin says that the program is missing")
	}

	shell, err := exec.LookPath("sh")
	if err == nil {
		err = os.Symlink(shell, filepath.Join(s.dir, "sh"))
	}
	if err != nil {
		t.Fatal(err)
	}
	s.env = append(s.env, "PATH="+s.dir)
	s.output(claude, ask...)
	mustHold(t, api.seen()[len(api.seen())-1], "is not on PATH", "go install")
}

func TestTheTypeScriptClients(t *testing.T) {
	needClients(t)
	got := newSandbox(t).output("node", repository("testdata", "clients", "call.js"))
	const calls = ` tools; success {"slug":"a-b"}; failure invalid_input` + "\n"
	if strings.Count(got, calls) != 2 {
		t.Errorf("got:\n%s", got)
	}
	mustHold(t, got, "initialize: ", "2026-07-28: ")
}
