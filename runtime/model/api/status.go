package api

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/value"
)

// statusError is a server's account of why it gave no answer.
type statusError struct {
	status int
	// kind has the error's type and codes.
	kind, message string
	header        http.Header
	// delay is how long the body says to wait, as in 34s.
	delay string
}

func (e *statusError) Error() string { return fmt.Sprintf("HTTP %d: %s", e.status, e.message) }

// readError reads the body of a failure. The vendors nest an object under error, and Gemini puts the whole in a list.
// Ollama may give a string there, and vLLM has the fields at the top.
func readError(body []byte) *statusError {
	parsed, _ := value.Parse(body)
	if list, isList := parsed.([]value.Value); isList && len(list) > 0 {
		parsed = list[0]
	}
	top, _ := parsed.(*value.Object)
	detail := cmp.Or(top.Object("error"), top)
	codes := []string{detail.Text("type"), detail.Text("code"), detail.Object("details").Text("error_code")}
	e := &statusError{kind: strings.Join(codes, " "), message: cmp.Or(detail.Text("message"), top.Text("error"))}
	if e.message == "" {
		e.message = string(body[:min(len(body), 2000)])
	}
	e.status, _ = value.Int(detail.Get("code"))
	// OpenRouter keeps the provider's own words here.
	if raw := detail.Object("metadata").Get("raw"); raw != nil {
		e.message += ": " + cmp.Or(detail.Object("metadata").Text("raw"), string(value.Marshal(raw)))
	}
	for _, part := range detail.List("details") {
		part, _ := part.(*value.Object)
		e.delay = cmp.Or(e.delay, part.Text("retryDelay"))
	}
	return e
}

// errorWithin reads an error that came with status 200, as OpenRouter's do once a model has started.
func errorWithin(body []byte) *statusError {
	e := readError(body)
	if e.status < http.StatusBadRequest {
		e.status = http.StatusBadGateway
	}
	return e
}

func (e *statusError) mentions(words ...string) bool {
	said := strings.ToLower(e.kind + " " + e.message)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(said, word) })
}

// unpaid spots an account without credit, or at its cap. That may be a 400 or a 429 too, but waiting does not help.
func (e *statusError) unpaid() bool {
	if e.status == http.StatusPaymentRequired {
		_, said := e.retryAfter()
		return !said // OpenRouter holds credit back for the requests in flight
	}
	return strings.Contains(e.kind, "billing") ||
		e.mentions("insufficient_quota", "credit balance", "credit_balance") ||
		e.mentions("spend_limit", "usage_limit", "api usage limits")
}

// busy reports whether the server asks to be tried later: it is at a rate limit, overloaded, or loading its model.
func (e *statusError) busy() bool {
	const overloaded = 529
	switch e.status {
	case http.StatusPaymentRequired, http.StatusTooManyRequests, http.StatusServiceUnavailable, overloaded:
		return true
	}
	return false
}

// retryable reports whether the same request may succeed later.
func (e *statusError) retryable() bool {
	if told := e.header.Get("X-Should-Retry"); told != "" {
		return told == "true"
	}
	if e.unpaid() {
		return false
	}
	return e.busy() || e.status == http.StatusRequestTimeout || e.status == http.StatusConflict || e.status >= 500
}

// retryAfter returns how long the server said to wait, if it did.
func (e *statusError) retryAfter() (time.Duration, bool) {
	const day = 24 * 60 * 60
	if ms, err := strconv.ParseFloat(e.header.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return time.Duration(min(ms, 1000*day) * float64(time.Millisecond)), true
	}
	after := cmp.Or(e.header.Get("Retry-After"), strings.TrimSuffix(e.delay, "s"))
	if seconds, err := strconv.ParseFloat(after, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, day) * float64(time.Second)), true
	}
	if at, err := http.ParseTime(after); err == nil {
		return max(0, time.Until(at)), true
	}
	return 0, false
}

func (e *statusError) invalid() bool {
	return e.status == http.StatusBadRequest || e.status == http.StatusUnprocessableEntity
}

// aboutFormat spots a server or a model that does not take the schema.
func (e *statusError) aboutFormat() bool {
	aboutFormat := strings.Contains(strings.ReplaceAll(strings.ToLower(e.message), "information", ""), "format")
	return e.invalid() && (aboutFormat || e.mentions("schema", "grammar"))
}

// aboutParameter spots a server or a model that does not take a parameter at all, whatever its value.
func (e *statusError) aboutParameter(name string) bool {
	return e.invalid() && e.mentions(name) && e.mentions("unsupported", "not supported", "unrecognized", "unknown")
}
