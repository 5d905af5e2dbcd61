package claude

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/model"
)

const notLoggedIn = "the claude program is not logged in; run `claude auth login`, or set ANTHROPIC_API_KEY"

// envelope is the result of `claude -p --output-format json`. Its subtype is
// "success" for most errors too, so is_error decides.
type envelope struct {
	Type       string                     `json:"type"`
	IsError    bool                       `json:"is_error"`
	Subtype    string                     `json:"subtype"`
	Result     string                     `json:"result"`
	Structured json.RawMessage            `json:"structured_output"`
	Errors     []string                   `json:"errors"`
	APIError   string                     `json:"api_error"`
	Status     int                        `json:"api_error_status"`
	StopReason string                     `json:"stop_reason"`
	CostUSD    *float64                   `json:"total_cost_usd"`
	Usage      map[string]json.RawMessage `json:"modelUsage"`
}

func readEnvelope(stdout, stderr []byte, exit error) (model.Reply, error) {
	if failed := (*model.Error)(nil); errors.As(exit, &failed) {
		return model.Reply{CostUSD: new(0.0)}, failed
	}
	var e envelope
	if json.Unmarshal(stdout, &e) != nil || e.Type == "" && e.Structured == nil && e.Result == "" {
		return model.Reply{}, noEnvelope(stdout, stderr, exit)
	}
	reply := model.Reply{CostUSD: e.CostUSD}
	if len(e.Usage) == 1 {
		reply.Model = slices.Collect(maps.Keys(e.Usage))[0]
	}
	switch {
	case e.IsError:
		return reply, e.failure()
	case e.Structured != nil && string(e.Structured) != "null":
		reply.Answer = e.Structured
	default:
		reply.Answer = model.Unwrapped(e.Result)
	}
	return reply, nil
}

func noEnvelope(stdout, stderr []byte, exit error) error {
	said := excerpt(stderr)
	if said == "" {
		said = excerpt(stdout)
	}
	if bytes.Contains(stderr, []byte("unknown option")) {
		return &model.Error{Fault: model.Unavailable, Message: fmt.Sprintf("this Claude Code is too old (%s); run `claude update`", said)}
	}
	if exit == nil {
		exit = errors.New("no result")
	}
	return &model.Error{Message: fmt.Sprintf("claude failed (%v): %s", exit, said)}
}

func (e envelope) failure() error {
	said := excerpt([]byte(strings.Join(append(e.Errors, e.Result), " ")))
	fault, message := model.Transient, "the model call failed: "+said
	switch {
	case e.APIError == "no_credential":
		fault, message = model.Unavailable, notLoggedIn
	case e.Status == http.StatusUnauthorized, e.Status == http.StatusForbidden:
		fault, message = model.Unavailable, message+"; run `claude auth login`, or check ANTHROPIC_API_KEY"
	case e.StopReason == "refusal":
		fault, message = model.BadRequest, "the model refused the request: "+said
	case e.APIError == "max_output_tokens":
		fault, message = model.BadAnswer, "the answer was cut off at the output limit: "+said
	case e.Subtype == "error_max_structured_output_retries":
		fault, message = model.BadAnswer, said
	case e.Subtype == "error_max_budget_usd",
		e.Status >= 400 && e.Status < 500 && e.Status != http.StatusRequestTimeout && e.Status != http.StatusTooManyRequests:
		fault = model.BadRequest
	}
	return &model.Error{Fault: fault, Message: message}
}

// excerpt shortens what the program said. A server may echo a credential in its error.
func excerpt(output []byte) string {
	const limit = 500
	said := string(output)
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"} {
		if secret := os.Getenv(name); len(secret) >= 8 {
			said = strings.ReplaceAll(said, secret, "$"+name)
		}
	}
	return text.Shorten(strings.Join(strings.Fields(said), " "), limit)
}
