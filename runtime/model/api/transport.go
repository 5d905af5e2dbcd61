package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/value"
)

const (
	maxTries   = 4
	firstDelay = 500 * time.Millisecond
	maxBody    = 64 << 20
)

var errTooLarge = fmt.Errorf("the reply is larger than the limit of %d MiB", maxBody>>20)

// A redirect would take the key's header along to another host.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// statusError is a response other than 200.
type statusError struct {
	status        int
	kind, message string
	header        http.Header
}

func (e *statusError) Error() string { return fmt.Sprintf("HTTP %d: %s", e.status, e.message) }

// post tries again after a fault of the transport, as long as the time-out allows.
func (b *backend) post(ctx context.Context, body *value.Object) ([]byte, error) {
	data := value.Marshal(body)
	for try, delay := 1, firstDelay; ; try, delay = try+1, 2*delay {
		reply, err := b.postOnce(ctx, data)
		if err == nil || ctx.Err() != nil || errors.Is(err, errTooLarge) {
			return reply, cmp.Or(ctx.Err(), err)
		}
		wait := delay - rand.N(delay/4)
		if status := (*statusError)(nil); errors.As(err, &status) {
			if !status.passing() {
				return nil, err
			}
			wait = status.retryAfter(wait)
		}
		if deadline, _ := ctx.Deadline(); time.Until(deadline) < wait {
			return nil, fmt.Errorf("%w; the next try, in %s, would come after the time-out", err, wait.Round(time.Second))
		} else if try == maxTries {
			return nil, fmt.Errorf("%w, on each of %d tries", err, maxTries)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (b *backend) postOnce(ctx context.Context, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, b.endpoint, bytes.NewReader(body))
	var response *http.Response
	if err == nil {
		request.Header = b.header.Clone()
		request.Header.Set("Content-Type", "application/json")
		response, err = client.Do(request)
	}
	if withURL := (*url.Error)(nil); errors.As(err, &withURL) {
		return nil, withURL.Err // the URL may hold a secret
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxBody+1))
	if len(reply) > maxBody {
		return nil, errTooLarge
	}
	if err != nil || response.StatusCode == http.StatusOK {
		return reply, err
	}
	// Both services nest the error. Ollama may give a string, and vLLM the fields at the top.
	type detail struct {
		Type, Message string
		Code          json.RawMessage
	}
	var nested struct{ Error detail }
	var text struct{ Error, Message string }
	_, _ = json.Unmarshal(reply, &nested), json.Unmarshal(reply, &text)
	return nil, &statusError{
		response.StatusCode, nested.Error.Type + string(nested.Error.Code),
		cmp.Or(nested.Error.Message, text.Error, text.Message, string(reply[:min(len(reply), 2000)]), http.StatusText(response.StatusCode)), response.Header,
	}
}

// OpenAI reports an account without credit as 429 too, but waiting does not help.
func (e *statusError) unpaid() bool {
	return e.status == http.StatusPaymentRequired || strings.Contains(e.kind, "insufficient_quota") || strings.Contains(e.kind, "billing") ||
		strings.Contains(e.message, "credit balance")
}

func (e *statusError) passing() bool {
	if told := e.header.Get("X-Should-Retry"); told != "" {
		return told == "true"
	}
	return !e.unpaid() && (e.status == http.StatusRequestTimeout || e.status == http.StatusConflict || e.status == http.StatusTooManyRequests || e.status >= 500)
}

func (e *statusError) retryAfter(otherwise time.Duration) time.Duration {
	const day = 24 * 60 * 60
	if ms, err := strconv.ParseFloat(e.header.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return time.Duration(min(ms, 1000*day) * float64(time.Millisecond))
	}
	if seconds, err := strconv.ParseFloat(e.header.Get("Retry-After"), 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, day) * float64(time.Second))
	}
	if at, err := http.ParseTime(e.header.Get("Retry-After")); err == nil {
		return max(0, time.Until(at))
	}
	return otherwise
}

// aboutFormat spots a server or a model that does not take the schema.
func (e *statusError) aboutFormat() bool {
	message := strings.ReplaceAll(strings.ToLower(e.message), "information", "")
	return (e.status == http.StatusBadRequest || e.status == http.StatusUnprocessableEntity) &&
		(strings.Contains(message, "schema") || strings.Contains(message, "format") || strings.Contains(message, "grammar"))
}

func (b *backend) explain(err error, name string) error {
	fault, next := model.Unavailable, "check model.url, and that the server is running"
	if status := (*statusError)(nil); errors.As(err, &status) {
		switch fault = model.BadRequest; {
		case status.unpaid():
			fault, next = model.Unavailable, "check the account's credit"
		case status.status == http.StatusUnauthorized:
			fault, next = model.Unavailable, "check "+b.KeyName
		case status.status == http.StatusForbidden:
			next = "check that " + b.KeyName + " may use this model"
		case status.status == http.StatusNotFound:
			next = fmt.Sprintf("check model.url, and say under model.names which model %s is", name)
		case status.passing():
			next = "try again later"
		case status.status >= http.StatusBadRequest:
			next = "the same request would fail again"
		}
	}
	return &model.Error{Fault: fault, Message: fmt.Sprintf("the model call failed: %s; %s", b.excerpt(err.Error()), next)}
}
