package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/provider"
)

// Destination returns a text that changes when the same arguments to a tool would be sent elsewhere or otherwise.
func (s *Source) Destination(listing *catalog.Listing, tool string) string {
	return s.options.Destination(tool) + listing.Targets[tool]
}

// Call sends a request. With a destination, it does so only if that is still the tool's.
func (s *Source) Call(ctx context.Context, r *provider.Request, destination string) (json.RawMessage, error) {
	select {
	case <-s.settled:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return nil, provider.Unsent("the call was not sent")
	}
	if !s.calls.Enter() {
		if next := s.successor.Load(); next != nil {
			return next.Call(ctx, r, destination)
		}
		return nil, s.unsent("has been removed, so the call was not sent")
	}
	defer s.calls.Leave()
	if state := s.Status().State; state != Up {
		return nil, s.unsent("is unavailable (" + string(state) + "), so the call was not sent; try again later")
	}
	if destination != "" && destination != s.Destination(s.Listing(), r.Name) {
		return nil, s.unsent("has changed since the approval was asked for, so the call was not sent; make it again")
	}
	result, err := s.options.Vault.call(ctx, s.options.Provider, *r)
	worded := errors.As(err, new(*provider.Error)) || errors.As(err, new(provider.Unsent))
	if err != nil && ctx.Err() == nil && !worded {
		return nil, fmt.Errorf("the provider %s failed: %w", s.Name(), err)
	}
	return result, err
}

func (s *Source) unsent(reason string) error {
	return provider.Unsent("the provider " + s.Name() + " " + reason)
}

// ChangeSubscription subscribes to a resource or unsubscribes from it, on no user's behalf.
func (s *Source) ChangeSubscription(ctx context.Context, method mcp.MCPMethod, uri string) {
	if s.options.Provider == nil {
		return
	}
	ctx, done := context.WithTimeout(ctx, s.options.Patience)
	defer done()
	if _, err := s.Call(ctx, &provider.Request{Method: string(method), Name: uri, Client: NoClient{}}, ""); err != nil {
		s.options.Log.Debug("a subscription was not changed", "error", err)
	}
}

// NoClient is a provider.Client that hears nothing and answers nothing.
type NoClient struct{}

// Info implements provider.Client.
func (NoClient) Info() provider.ClientInfo { return provider.ClientInfo{} }

// Notify implements provider.Client.
func (NoClient) Notify(string, json.RawMessage) {}

// Ask implements provider.Client.
func (NoClient) Ask(_ context.Context, method string, _ json.RawMessage) (json.RawMessage, error) {
	message := fmt.Sprintf("the client does not support %.60s", method)
	return nil, &provider.Error{Code: mcp.METHOD_NOT_FOUND, Message: message}
}
