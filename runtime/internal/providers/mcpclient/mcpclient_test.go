package mcpclient

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/internal/providers/providertest"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// The test binary is the stdio server too.
func TestMain(m *testing.M) {
	if os.Getenv("BE_A_SERVER") == "" {
		os.Exit(m.Run())
	}
	send := func(line []byte) { fmt.Printf("%s\n", line) }
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		respond(lines.Bytes(), send)
	}
}

// respond is a server of both generations. Its tools are on two pages, and a call's result has its parameters.
func respond(data []byte, send func([]byte)) {
	m, _ := jsonrpc.FromServer(data)
	if !m.IsRequest() {
		return
	}
	params := value.Shallow(m.Params)
	result := `{}`
	switch {
	case m.Method == "initialize":
		result = `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"instructions":"Hello."}`
	case m.Method == "server/discover":
		result = `{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"instructions":"Hello."}`
	case m.Method == "tools/list" && !params.Has("cursor"):
		result = `{"tools":[{"name":"echo"}],"nextCursor":"2"}`
	case m.Method == "tools/list":
		result = `{"tools":[{"name":"refuse"}]}`
	case params.Text("name") == "refuse":
		send(jsonrpc.Reply(m.ID, nil, jsonrpc.Errorf(-1, "no")).JSON())
		return
	case params.Text("name") == "exit":
		os.Exit(3)
	case params.Text("name") == "change":
		send(jsonrpc.Message{Method: mcp.MethodNotificationToolsListChanged}.JSON())
	case params.Text("name") == "progress":
		progress := value.NewObject("progressToken", params.Object("_meta").Raw("progressToken"), "progress", 1)
		send(jsonrpc.Message{Method: "notifications/progress", Params: progress.JSON()}.JSON())
	case m.Method == "tools/call":
		result = string(m.Params)
	}
	send(jsonrpc.Reply(m.ID, []byte(result), nil).JSON())
}

func overStdio(*testing.T) string {
	return fmt.Sprintf(`{"transport": "stdio", "command": %q, "env": {"BE_A_SERVER": "1"}}`, os.Args[0])
}

func serve(t *testing.T, transport string, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return fmt.Sprintf(`{"transport": %q, "url": %q}`, transport, server.URL)
}

func sendEvent(w http.ResponseWriter, data []byte) {
	_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
	w.(http.Flusher).Flush()
}

// sessions is a streamable HTTP server that knows only its latest session.
type sessions struct {
	mu      sync.Mutex
	current int
}

func (s *sessions) next() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current++
	return s.current
}

func (s *sessions) knows(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return id == "" || id == fmt.Sprint(s.current)
}

func (s *sessions) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	if !s.knows(r.Header.Get(mcp.HeaderSessionID)) {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	body, _ := io.ReadAll(r.Body)
	if value.Shallow(body).Text("method") == "initialize" {
		w.Header().Set(mcp.HeaderSessionID, fmt.Sprint(s.next()))
	}
	w.Header().Set("Content-Type", "text/event-stream")
	respond(body, func(data []byte) { sendEvent(w, data) })
}

func overHTTP(t *testing.T) string { return serve(t, "http", &sessions{}) }

func overSSE(t *testing.T) string {
	outgoing := make(chan []byte, 16)
	return serve(t, "sse", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			body, _ := io.ReadAll(r.Body)
			respond(body, func(data []byte) { outgoing <- data })
			return
		}
		_, _ = io.WriteString(w, "event: endpoint\n")
		sendEvent(w, []byte("/messages"))
		for {
			select {
			case data := <-outgoing:
				sendEvent(w, data)
			case <-r.Context().Done():
				return
			}
		}
	}))
}

func forEachTransport(t *testing.T, test func(*testing.T, *providertest.Running)) {
	for name, config := range map[string]func(*testing.T) string{"stdio": overStdio, "http": overHTTP, "sse": overSSE} {
		t.Run(name, func(t *testing.T) { test(t, providertest.Start(t, Kind, config(t))) })
	}
}

func TestTheCatalogHasEveryPageAndFollowsChanges(t *testing.T) {
	forEachTransport(t, func(t *testing.T, p *providertest.Running) {
		if got := providertest.ToolNames(p.Catalog); !slices.Equal(got, []string{"echo", "refuse"}) {
			t.Errorf("the tools are %q", got)
		}
		if p.Catalog.Instructions != "Hello." {
			t.Errorf("the instructions are %q", p.Catalog.Instructions)
		}
		if _, err := p.CallTool("change", `{}`); err != nil {
			t.Fatal(err)
		}
		if next := <-p.Published; next.Changed != "tools" {
			t.Errorf("the change is of %q", next.Changed)
		}
	})
}

func TestArgumentsResultsAndErrorsPassAsTheyWereWritten(t *testing.T) {
	forEachTransport(t, func(t *testing.T, p *providertest.Running) {
		const arguments = `{"z": 12345678901234567890, "a": 1.0}`
		got, err := p.CallTool("echo", arguments)
		if want := `{"arguments":` + arguments + `,"name":"echo"}`; got != want || err != nil {
			t.Errorf("got %s, %v", got, err)
		}
		_, err = p.CallTool("refuse", `{}`)
		if refusal, ok := errors.AsType[*provider.Error](err); !ok || refusal.Code != -1 || refusal.Message != "no" {
			t.Errorf("got %v", err)
		}
	})
}

func TestProgressReachesTheCallerUnderItsOwnToken(t *testing.T) {
	forEachTransport(t, func(t *testing.T, p *providertest.Running) {
		client := &providertest.Client{Notified: make(chan string, 1)}
		r := providertest.Request("progress", `{}`, client)
		r.Meta = map[string]json.RawMessage{"progressToken": []byte(`"mine"`)}
		if _, err := p.Call(t.Context(), r); err != nil {
			t.Fatal(err)
		}
		if got := <-client.Notified; got != `{"progressToken":"mine","progress":1}` {
			t.Errorf("got %s", got)
		}
	})
}

func TestAStatelessCallerIsServedInItsOwnGeneration(t *testing.T) {
	p := providertest.Start(t, Kind, overHTTP(t))
	client := &providertest.Client{ClientInfo: provider.ClientInfo{Stateless: true}}
	result, err := p.Call(t.Context(), providertest.Request("echo", `{}`, client))
	if got := value.Shallow(result).Object("_meta").Text(mcp.MetaKeyProtocolVersion); got != "2026-07-28" {
		t.Errorf("got %s, %v", result, err)
	}
}

func TestAForgottenSessionIsRenewed(t *testing.T) {
	server := &sessions{}
	p := providertest.Start(t, Kind, serve(t, "http", server))
	server.next()
	if got, err := p.CallTool("echo", `{}`); got != `{"arguments":{},"name":"echo"}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestOnlyACallAfterAChildsEndIsSureNotToHaveRun(t *testing.T) {
	p := providertest.Start(t, Kind, overStdio(t))
	const ended = "its server ended (exit status 3)"
	if _, err := p.CallTool("exit", `{}`); err == nil || err.Error() != ended || errors.As(err, new(provider.Unsent)) {
		t.Errorf("the call in flight gave %v", err)
	}
	if err := <-p.Ended; err.Error() != ended {
		t.Errorf("it ended with %v", err)
	}
	if _, err := p.CallTool("echo", `{}`); !errors.Is(err, errUnconnected) {
		t.Errorf("a later call gave %v", err)
	}
}
