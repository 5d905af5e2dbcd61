package mcpclient

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/tmaxmax/go-sse"

	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/internal/providers/remote"
)

// eventStream is the HTTP+SSE transport of 2024-11-05: one stream down, and a POST for each message up.
type eventStream struct {
	client   *remote.Client
	endpoint *url.URL
}

func openEventStream(ctx context.Context, l *link, client *remote.Client) (transport, error) {
	endpoints := make(chan *url.URL, 1)
	l.tasks.Go(func() { l.fail(readEvents(l, client, endpoints)) })
	select {
	case endpoint := <-endpoints:
		return &eventStream{client, endpoint}, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// readEvents returns why the stream ended. It sends on endpoints where the server wants its messages.
func readEvents(l *link, client *remote.Client, endpoints chan<- *url.URL) error {
	r, err := http.NewRequestWithContext(l.ctx, http.MethodGet, l.URL, nil)
	if err != nil {
		return err
	}
	r.Header.Set("Accept", "text/event-stream")
	reply, err := client.Do(r)
	if err != nil {
		return err
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode != http.StatusOK {
		return &remote.StatusError{Code: reply.StatusCode}
	}
	for event, err := range sse.Read(reply.Body, &sse.ReadConfig{MaxEventSize: jsonrpc.MaxMessage}) {
		if err != nil {
			return fmt.Errorf("its server's stream broke: %w", err)
		}
		if event.Type != "endpoint" {
			l.receive([]byte(event.Data), nil)
			continue
		}
		endpoint, err := reply.Request.URL.Parse(event.Data)
		if err != nil || !client.IsOwn(endpoint) {
			return errors.New("its server names an endpoint at another origin, which is not followed")
		}
		select {
		case endpoints <- endpoint:
		default:
		}
	}
	return errors.New("its server closed the stream")
}

func (e *eventStream) send(ctx context.Context, m jsonrpc.Message, origin *call) error {
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, e.endpoint.String(), bytes.NewReader(m.JSON()))
	if err != nil {
		return err
	}
	r.Header.Set("Content-Type", "application/json")
	reply, err := doFor(origin, e.client, r)
	if err != nil {
		return err
	}
	_, _ = io.Copy(io.Discard, io.LimitReader(reply.Body, 4096))
	_ = reply.Body.Close()
	if reply.StatusCode/100 != 2 {
		return &remote.StatusError{Code: reply.StatusCode}
	}
	return nil
}
