// Package peer is an MCP client for tests, which shares no code with the server and sends exactly the text that it is
// given. Start at Endpoint for HTTP, at NewLines for standard input and output, and at Reply for the assertions.
package peer

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
)

// Generations are those of the protocol: with a session that initialize opens, and without.
var Generations = []string{"older", "stateless"}

// A person's answers to the question whether a call may run.
const (
	Yes       = `{"action":"accept","content":{"approve":true}}`
	No        = `{"action":"decline"}`
	Undecided = `{"action":"cancel"}`
)

// Endpoint is a running gateway. The key of each of its users is key-NAME.
type Endpoint struct {
	T    testing.TB
	URL  string
	HTTP *http.Client
}

// Client is a client of either generation. A changed copy is another client with the same session.
type Client struct {
	Context                    context.Context
	Key, Session, Capabilities string
	Stateless                  bool
	// Meta has more members for each request's _meta.
	Meta []string

	endpoint *Endpoint
	serial   *atomic.Int64
}

// WithKey returns a client that has not opened a session.
func (e *Endpoint) WithKey(key string) Client {
	const capabilities = `{"elicitation":{},"sampling":{}}`
	return Client{Context: e.T.Context(), Key: key, Capabilities: capabilities, endpoint: e, serial: &atomic.Int64{}}
}

// Older returns a user's client with a session.
func (e *Endpoint) Older(user string) Client {
	c := e.WithKey("key-" + user)
	const hello = `"protocolVersion":"2025-11-25","clientInfo":{"name":"t","version":"1"},"capabilities":`
	c.Session = c.Ask("initialize", hello+c.Capabilities).Header.Get("Mcp-Session-Id")
	return c
}

// Stateless returns a user's client of the stateless generation.
func (e *Endpoint) Stateless(user string) Client {
	c := e.WithKey("key-" + user)
	c.Stateless = true
	return c
}

// As returns a user's client of one of Generations.
func (e *Endpoint) As(user, generation string) Client {
	if generation == "stateless" {
		return e.Stateless(user)
	}
	return e.Older(user)
}

// Mute returns a user's client that cannot be asked questions.
func (e *Endpoint) Mute(user string) Client {
	c := e.Stateless(user)
	c.Capabilities = "{}"
	return c
}

// Health returns what the holder of a key, which may be "", is told at /health.
func (e *Endpoint) Health(key string) Reply { return e.WithKey(key).Get("/health") }

// Do sends an HTTP request. headers has names and values in turn.
func (c Client) Do(method, path string, body io.Reader, headers ...string) Stream {
	r, _ := http.NewRequestWithContext(c.Context, method, c.endpoint.URL+path, body)
	r.Header.Set("Accept", "application/json, text/event-stream")
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Mcp-Session-Id", c.Session)
	if c.Key != "" {
		r.Header.Set("Authorization", "bearer "+c.Key)
	}
	for header := range slices.Chunk(headers, 2) {
		r.Header.Set(header[0], header[1])
	}
	t := c.endpoint.T
	response, err := c.endpoint.HTTP.Do(r) //nolint:bodyclose // the test's context ends it
	if err != nil {
		return Stream{Reply{t: t}, bufio.NewReader(strings.NewReader(err.Error()))}
	}
	return Stream{Reply{t: t, Status: response.StatusCode, Header: response.Header}, bufio.NewReader(response.Body)}
}

// Get reads a page.
func (c Client) Get(path string) Reply { return c.Do(http.MethodGet, path, nil).Last() }

// Post sends a message as it is.
func (c Client) Post(message string, headers ...string) Reply {
	return c.Do(http.MethodPost, "/mcp", strings.NewReader(message), headers...).Last()
}

// EndSession asks to close the session.
func (c Client) EndSession() Reply { return c.Do(http.MethodDelete, "/mcp", nil).Last() }

// Approve grants a pending approval through the admins' API.
func (c Client) Approve(id string) Reply {
	return c.Do(http.MethodPost, "/approvals/"+id+"/approve", nil).Last()
}

// Open sends a request. params has the members of that object.
func (c Client) Open(method, params string, headers ...string) Stream {
	meta := slices.Clone(c.Meta)
	if c.Stateless {
		var subject struct{ Name, URI string }
		_ = json.Unmarshal([]byte("{"+params+"}"), &subject)
		name := cmp.Or(subject.Name, subject.URI)
		headers = append([]string{"Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", method, "Mcp-Name", name}, headers...)
		meta = append(meta, statelessVersion, capabilitiesKey+c.Capabilities)
	}
	if len(meta) > 0 {
		params = strings.TrimPrefix(params+`,"_meta":{`+strings.Join(meta, ",")+"}", ",")
	}
	message := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":{%s}}`, c.serial.Add(1), method, params)
	return c.Do(http.MethodPost, "/mcp", strings.NewReader(message), headers...)
}

// LastID returns the id of the latest request.
func (c Client) LastID() int { return int(c.serial.Load()) }

// Ask is Open, and waits for the answer.
func (c Client) Ask(method, params string, headers ...string) Reply {
	return c.Open(method, params, headers...).Last()
}

// Named returns the params of a call of a tool, or of a prompt.
func Named(name, arguments string) string {
	return fmt.Sprintf(`"name":%q,"arguments":%s`, name, arguments)
}

// Call calls a tool.
func (c Client) Call(tool, arguments string, headers ...string) Reply {
	return c.Ask("tools/call", Named(tool, arguments), headers...)
}

// Begin calls a tool, and does not wait for it.
func (c Client) Begin(tool, arguments string) <-chan Reply {
	ended := make(chan Reply, 1)
	go func() { ended <- c.Call(tool, arguments) }()
	return ended
}

// Tools returns the list of tools.
func (c Client) Tools() Reply { return c.Ask("tools/list", "") }

// Ping asks whether the client is still let in.
func (c Client) Ping() Reply { return c.Ask("ping", "") }

// Read reads a resource.
func (c Client) Read(uri string) Reply { return c.Ask("resources/read", fmt.Sprintf(`"uri":%q`, uri)) }

// Listen opens the stream that tells of changes to the tools, and to some resources.
func (c Client) Listen(uris ...string) Stream {
	c.endpoint.T.Helper()
	if c.Stateless {
		list, _ := json.Marshal(uris)
		const wanted = `"notifications":{"toolsListChanged":true,"resourceSubscriptions":%s}`
		stream := c.Open("subscriptions/listen", fmt.Sprintf(wanted, list))
		stream.Next().Has("subscriptions/acknowledged")
		return stream
	}
	for _, uri := range uris {
		c.Ask("resources/subscribe", fmt.Sprintf(`"uri":%q`, uri)).Has(`"result":{}`)
	}
	return c.Do(http.MethodGet, "/mcp", nil)
}

// Retry makes a stateless client's call again, with the answer to the question under a key.
func (c Client) Retry(tool, arguments, requestState, key, answer string) Reply {
	const format = `%s,"requestState":%q,"inputResponses":{%q:%s}`
	return c.Ask("tools/call", fmt.Sprintf(format, Named(tool, arguments), requestState, key, answer))
}

// Answer answers a question that an older client was sent.
func (c Client) Answer(question Reply, answer string) {
	c.endpoint.T.Helper()
	id := expect.Decode[struct{ ID json.RawMessage }](c.endpoint.T, question.Body).ID
	c.Post(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, id, answer))
}

// Answering calls a tool, and answers the question that it puts. If it puts none, the question's body is empty.
func (c Client) Answering(tool, arguments, answer string) (question, result Reply) {
	t := c.endpoint.T
	t.Helper()
	stream := c.Open("tools/call", Named(tool, arguments))
	first := stream.Next()
	message := expect.Decode[struct {
		Method string
		Result struct{ InputRequests map[string]json.RawMessage }
	}](t, first.Body)
	for key := range message.Result.InputRequests {
		return first, c.Retry(tool, arguments, first.RequestState(), key, answer)
	}
	if message.Method == "" {
		return Reply{t: t}, first
	}
	c.Answer(first, answer)
	return first, stream.Next()
}
