package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/tmaxmax/go-sse"

	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/wire"
)

// events is the HTTP+SSE transport of 2024-11-05: one stream down, and a POST for each message up.
type events struct {
	client   *remote.Client
	endpoint *url.URL
}

func openEvents(ctx context.Context, l *link, client *remote.Client) (transport, error) {
	endpoints := make(chan *url.URL, 1)
	l.tasks.Go(func() { l.fail(cmp.Or(readEvents(l, client, endpoints), errors.New("its server closed the stream"))) })
	select {
	case endpoint := <-endpoints:
		return &events{client, endpoint}, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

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
	for event, err := range sse.Read(reply.Body, &sse.ReadConfig{MaxEventSize: wire.MaxMessage}) {
		if err != nil {
			return fmt.Errorf("its server's stream broke: %w", err)
		} else if event.Type != "endpoint" {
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
	return nil
}

func (e *events) send(ctx context.Context, m wire.Message, origin *call) error {
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, e.endpoint.String(), bytes.NewReader(m.Framed("", "")))
	if err != nil {
		return err
	}
	r.Header.Set("Content-Type", "application/json")
	reply, err := doFor(origin, e.client, r)
	if err != nil {
		return err
	}
	_, _ = io.Copy(io.Discard, io.LimitReader(reply.Body, 4096))
	if _ = reply.Body.Close(); reply.StatusCode/100 != 2 {
		return &remote.StatusError{Code: reply.StatusCode}
	}
	return nil
}
