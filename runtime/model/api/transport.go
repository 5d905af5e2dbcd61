package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/value"
)

const (
	// maxTries is for a fault that may well last. A busy server is tried until the time-out.
	maxTries     = 4
	firstDelay   = 500 * time.Millisecond
	longestDelay = 16 * time.Second
	maxBody      = 64 << 20
)

var errTooLarge = fmt.Errorf("the reply is larger than the limit of %d MiB", maxBody>>20)

// refuseRedirect keeps the key's header from being taken along to another host.
func refuseRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// parseBase keeps the query of a service's address apart from its path. No request can be sent to a malformed one.
func parseBase(address string) *url.URL {
	parsed, err := url.Parse(address)
	if err != nil {
		return &url.URL{}
	}
	parsed.Path = strings.TrimRight(parsed.Path, "/")
	return parsed
}

// post tries again after a fault that may pass, as long as the time-out allows.
func (b *backend) post(ctx context.Context, body *value.Object) (answer, error) {
	data := value.Marshal(body)
	delay := firstDelay
	for try := 1; ; try++ {
		a, err := b.postOnce(ctx, data)
		if err == nil || errors.As(err, new(*model.Error)) || errors.Is(err, errTooLarge) {
			return a, err
		}
		if ctx.Err() != nil {
			return a, ctx.Err()
		}
		wait := delay - rand.N(delay/4)
		busy := false
		var status *statusError
		if errors.As(err, &status) {
			if !status.retryable() {
				return a, err
			}
			// A server that keeps saying "at once" is given time all the same.
			if asked, said := status.retryAfter(); said && (try < maxTries || asked > wait) {
				wait = asked
			}
			busy = status.busy()
		}
		if deadline, _ := ctx.Deadline(); time.Until(deadline) < wait {
			return a, fmt.Errorf("%w; the next try, in %s, would come after the time-out", err, wait.Round(time.Second))
		}
		if try >= maxTries && !busy {
			return a, fmt.Errorf("%w, on each of %d tries", err, try)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return a, ctx.Err()
		}
		delay = min(2*delay, longestDelay)
	}
}

func (b *backend) postOnce(ctx context.Context, body []byte) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, b.endpoint, bytes.NewReader(body))
	if err != nil {
		return answer{}, withoutURL(err)
	}
	request.Header = b.header.Clone()
	request.Header.Set("Content-Type", "application/json")
	response, err := b.client.Do(request)
	if err != nil {
		return answer{}, withoutURL(err)
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxBody+1))
	switch {
	case len(reply) > maxBody:
		return answer{}, errTooLarge
	case err != nil:
		return answer{}, err
	case response.StatusCode == http.StatusOK:
		return b.dialect.read(reply)
	}
	status := readError(reply)
	status.status, status.header = response.StatusCode, response.Header
	status.message = cmp.Or(status.message, http.StatusText(response.StatusCode))
	if strings.Contains(status.kind, "json_validate_failed") { // Groq's word for an answer that is not JSON
		message := "the answer was not JSON that fits the schema: " + status.message
		return answer{}, &model.Error{Fault: model.BadAnswer, Message: message}
	}
	return answer{}, status
}

// withoutURL drops the address from an error, since it may hold a secret.
func withoutURL(err error) error {
	var withURL *url.Error
	if errors.As(err, &withURL) {
		return withURL.Err
	}
	return err
}
