// Package providertest runs a provider of one type without a gateway, for that type's tests. Start at Start.
package providertest

import (
	"context"
	"encoding/json"
	"log/slog"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/internal/providers/settings"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// Running is a provider that has published its first catalog. It stops when the test ends.
type Running struct {
	provider.Provider
	Catalog provider.Catalog
	// Published has the later catalogs, and Ended the result of Run.
	Published <-chan provider.Catalog
	Ended     <-chan error
	t         *testing.T
}

type host chan provider.Catalog

func (h host) Publish(c provider.Catalog)    { h <- c }
func (host) ResourceUpdated(json.RawMessage) {}

// Start runs a provider whose settings are a JSON object, as a config has them.
func Start(t *testing.T, k kind.Kind, config string) *Running {
	t.Helper()
	r, err := TryStart(t, k, config)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// TryStart is Start for a provider that may fail to.
func TryStart(t *testing.T, k kind.Kind, config string) (*Running, error) {
	t.Helper()
	s := k.New()
	if err := settings.Decode([]byte(config), s, k.Schema()); err != nil {
		t.Fatal(err)
	}
	p, err := s.Provider(kind.Env{
		Log:         slog.New(slog.DiscardHandler),
		ListTimeout: time.Minute,
		Version:     "test",
		Mask:        func(text string) string { return text },
		AddSecret:   func(string) {},
	})
	if err != nil {
		return nil, err
	}
	published := make(host, 16)
	ended := make(chan error, 1)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		ended <- p.Run(t.Context(), published)
	}()
	t.Cleanup(func() { <-stopped })
	select {
	case catalog := <-published:
		return &Running{Provider: p, Catalog: catalog, Published: published, Ended: ended, t: t}, nil
	case err := <-ended:
		return nil, err
	}
}

// ToolNames returns the names of a catalog's tools, in order.
func ToolNames(c provider.Catalog) (names []string) {
	for _, tool := range c.Tools {
		names = append(names, value.Shallow(tool).Text("name"))
	}
	return names
}

// Request returns a call of a tool.
func Request(tool, arguments string, client *Client) *provider.Request {
	return &provider.Request{Method: "tools/call", Name: tool, Arguments: []byte(arguments), Client: client}
}

// CallTool returns the result of a call as JSON.
func (r *Running) CallTool(tool, arguments string) (string, error) {
	result, err := r.Call(r.t.Context(), Request(tool, arguments, &Client{}))
	return string(result), err
}

// Text returns the first block of a call's result, or the call's error after "error: ".
func (r *Running) Text(tool, arguments string) string {
	result, err := r.CallTool(tool, arguments)
	if err != nil {
		return "error: " + err.Error()
	}
	return value.Shallow(value.Shallow([]byte(result)).RawList("content")[0]).Text("text")
}

// Client is a caller that accepts every question.
type Client struct {
	provider.ClientInfo
	// Notified, if set, gets the parameters of each notification.
	Notified chan string
}

// Info implements provider.Client.
func (c *Client) Info() provider.ClientInfo { return c.ClientInfo }

// Notify implements provider.Client.
func (c *Client) Notify(_ string, params json.RawMessage) {
	select {
	case c.Notified <- string(params):
	default:
	}
}

// Ask implements provider.Client.
func (*Client) Ask(context.Context, string, json.RawMessage) (json.RawMessage, error) {
	return json.RawMessage(`{"action":"accept"}`), nil
}
