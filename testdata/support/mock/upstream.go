package mock

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
)

// Upstream is an MCP server that shares no code with the gateway. It speaks either generation of the protocol, or both,
// over each transport (upstream_transports.go). Its tools are in upstream_tools.go.
type Upstream struct {
	// Records is how many tools of a usual size it has beside Tools. Padding ends the description of each.
	Records int
	Padding string

	older, stateless bool
	woken            chan struct{}

	mu        sync.Mutex
	heard     []string // every message
	headers   []http.Header
	added     []string // the names of tools
	sessions  map[string]bool
	opened    int
	streams   map[*func(string)]bool
	sse       func(string) // writes to the stream of the transport HTTP+SSE
	questions map[string]chan string
	cancelled map[string]chan struct{}
}

// NewUpstream returns one that speaks the generation "older", "stateless" or "both".
func NewUpstream(generation string) *Upstream {
	return &Upstream{
		older:     generation != "stateless",
		stateless: generation != "older",
		woken:     make(chan struct{}),
		sessions:  map[string]bool{},
		streams:   map[*func(string)]bool{},
		questions: map[string]chan string{},
		cancelled: map[string]chan struct{}{},
	}
}

// Message is a JSON-RPC message, with the parameters that the mocks read.
type Message struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Name, URI, Cursor, RequestState string
		Arguments, RequestID, Ref       json.RawMessage
		InputResponses                  map[string]json.RawMessage
		Meta                            map[string]json.RawMessage `json:"_meta"`
	}
	Result, Error json.RawMessage
}

// Read returns the message in a request's body.
func Read(r *http.Request) Message {
	var m Message
	_ = json.Unmarshal([]byte(Body(r)), &m)
	return m
}

// Answer returns the response that gives a request a result.
func (m Message) Answer(result string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, m.ID, result)
}

// Refuse returns the response that gives a request an error.
func (m Message) Refuse(reason string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":%s}`, m.ID, reason)
}

// Notification returns the message of the method notifications/NAME.
func Notification(name, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/%s","params":%s}`, name, params)
}

// Heard returns the messages so far, one on each line.
func (u *Upstream) Heard() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return strings.Join(u.heard, "\n")
}

func (u *Upstream) broadcast(line string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for send := range u.streams {
		(*send)(line)
	}
}

func (u *Upstream) subscribe(send func(string), until <-chan struct{}) {
	u.mu.Lock()
	u.streams[&send] = true
	u.mu.Unlock()
	<-until
	u.mu.Lock()
	defer u.mu.Unlock()
	delete(u.streams, &send)
}

// request is one that the upstream is working on.
type request struct {
	*Upstream
	Message
	line   string
	modern bool // of the stateless generation
	send   func(string)
	gone   <-chan struct{}
}

// take notes a message, and returns it if it is a request. hangUp, if the transport has that, ends a stateless one.
func (u *Upstream) take(line string, hangUp <-chan struct{}) *request {
	r := &request{Upstream: u, line: line, gone: hangUp}
	_ = json.Unmarshal([]byte(line), &r.Message)
	r.modern = r.Params.Meta["io.modelcontextprotocol/protocolVersion"] != nil
	u.mu.Lock()
	defer u.mu.Unlock()
	u.heard = append(u.heard, line)
	switch {
	case r.Method == "":
		u.questions[string(r.ID)] <- string(r.Result) + string(r.Error)
	case r.Method == "notifications/cancelled" && u.cancelled[string(r.Params.RequestID)] != nil:
		close(u.cancelled[string(r.Params.RequestID)])
	case r.ID != nil:
		if !r.modern || hangUp == nil {
			cancelled := make(chan struct{})
			u.cancelled[string(r.ID)] = cancelled
			r.gone = cancelled
		}
		return r
	}
	return nil
}

func (r *request) reply(send func(string)) {
	r.send = send
	body := r.result()
	if strings.HasPrefix(body, `{"code"`) {
		send(r.Refuse(body))
		return
	}
	if r.modern && !strings.Contains(body, `"resultType"`) {
		const complete = `{"resultType":"complete","ttlMs":0,"cacheScope":"public",`
		body = strings.Replace(complete+body[1:], ",}", "}", 1)
	}
	send(r.Answer(body))
}

const (
	methodNotFound = `{"code":-32601,"message":"Method not found"}`
	serverInfo     = `{"name":"mock","version":"1","description":"A mock."}`
	capabilities   = `"capabilities":{"tools":{"listChanged":true},"prompts":{},"resources":{"subscribe":true},` +
		`"logging":{},"completions":{}},"instructions":"Use echo first."`
)

// result returns a result, or an error, which starts with its code.
func (r *request) result() string {
	if r.modern && !r.stateless || !r.modern && !r.older {
		return methodNotFound
	}
	switch r.Method {
	case "initialize":
		return `{"protocolVersion":"2025-11-25","serverInfo":` + serverInfo + "," + capabilities + "}"
	case "server/discover":
		const meta = `"_meta":{"io.modelcontextprotocol/serverInfo":` + serverInfo + "}"
		return `{"supportedVersions":["2026-07-28"],` + meta + "," + capabilities + "}"
	case "subscriptions/listen":
		r.subscribe(r.send, r.gone)
		return "{}"
	case "ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe":
		return "{}"
	case "tools/list":
		return r.listTools()
	case "tools/call":
		return r.call()
	case "prompts/list":
		return listPrompts()
	case "prompts/get":
		return r.getPrompt()
	case "completion/complete":
		return `{"completion":{"values":[` + Quote(string(r.Params.Ref)) + `]}}`
	case "resources/list":
		return `{"resources":[{"uri":"test://static-text","name":"t","description":"Text."},` +
			`{"uri":"test://static-binary","name":"b","description":"Bytes."}]}`
	case "resources/templates/list":
		return `{"resourceTemplates":[{"uriTemplate":"test://template/{id}/data","name":"d"}]}`
	case "resources/read":
		return r.readResource()
	}
	return methodNotFound
}

func listPrompts() string {
	var prompts []string
	for _, name := range []string{
		"test_simple_prompt", "test_prompt_with_arguments", "test_prompt_with_embedded_resource",
		"test_prompt_with_image", "test_input_required_result_prompt",
	} {
		prompts = append(prompts, fmt.Sprintf(`{"name":%q,"description":"A prompt."}`, name))
	}
	return `{"prompts":[` + strings.Join(prompts, ",") + `]}`
}

func (r *request) getPrompt() string {
	if r.Params.Name == "test_input_required_result_prompt" && r.Params.InputResponses == nil {
		return InputRequired("p", askName("user_context"))
	}
	text := `{"type":"text","text":` + Quote(r.Params.Name+string(r.Params.Arguments)) + "}"
	var messages []string
	for _, content := range []string{text, Image, embedded} {
		messages = append(messages, `{"role":"user","content":`+content+"}")
	}
	return `{"messages":[` + strings.Join(messages, ",") + `]}`
}

func (r *request) readResource() string {
	uri := r.Params.URI
	if strings.Contains(uri, "nonexistent") {
		code := -32002
		if r.modern {
			code = -32602
		}
		return fmt.Sprintf(`{"code":%d,"message":"Not here.","data":{"uri":%q}}`, code, uri)
	}
	if uri == "test://static-binary" {
		return `{"contents":[{"uri":"test://static-binary","mimeType":"image/png","blob":"AA=="}]}`
	}
	return fmt.Sprintf(`{"contents":[{"uri":%q,"mimeType":"text/plain","text":"The text of %s"}]}`, uri, uri)
}
