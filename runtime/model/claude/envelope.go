package claude

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/internal/tokens"
	"github.com/conductor/conductor/runtime/model/internal/unwrap"
)

const notLoggedIn = "the claude program is not logged in; run `claude auth login`, or set ANTHROPIC_API_KEY"

// envelope is the result of `claude -p`. Its subtype is
// "success" for most errors too, so is_error decides.
type envelope struct {
	Type       string           `json:"type"`
	IsError    bool             `json:"is_error"`
	Subtype    string           `json:"subtype"`
	Result     string           `json:"result"`
	Structured json.RawMessage  `json:"structured_output"`
	Errors     []string         `json:"errors"`
	APIError   string           `json:"api_error"`
	Status     int              `json:"api_error_status"`
	StopReason string           `json:"stop_reason"`
	CostUSD    *float64         `json:"total_cost_usd"`
	Usage      map[string]usage `json:"modelUsage"`
}

// usage is what one model was used for. CostBasis is "unknown" if the program only guessed at its price.
type usage struct {
	InputTokens, CacheReadInputTokens, CacheCreationInputTokens, OutputTokens int
	CostBasis                                                                 string
}

func (u usage) prompt() int {
	return u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens
}

// event is a line that the program prints before its result. Only the model's streamed call of a tool is read.
type event struct {
	Type  string
	Event struct {
		Block struct{ Type string } `json:"content_block"`
		Delta struct {
			JSON string `json:"partial_json"`
		}
	}
}

// readStream returns the result, and the last answer as the model wrote it.
func readStream(stdout []byte) (e envelope, written []byte) {
	lines := json.NewDecoder(bytes.NewReader(stdout))
	for {
		var line json.RawMessage
		if lines.Decode(&line) != nil {
			return e, written
		}
		var ev event
		_ = json.Unmarshal(line, &ev) // other kinds of line have other shapes
		switch ev.Type {
		case "stream_event":
			if ev.Event.Block.Type == "tool_use" {
				written = nil
			}
			written = append(written, ev.Event.Delta.JSON...)
		case "result", "":
			if json.Unmarshal(line, &e) != nil {
				e = envelope{}
			}
		}
	}
}

func (l login) readEnvelope(prompt string, stdout, stderr []byte, exit error) (model.Reply, error) {
	var unstarted *model.Error
	if errors.As(exit, &unstarted) {
		return model.Reply{CostUSD: new(0.0)}, unstarted
	}
	e, written := readStream(stdout)
	if e.Type == "" && e.Structured == nil && e.Result == "" {
		return model.Reply{}, l.noEnvelope(stdout, stderr, exit)
	}
	var reply model.Reply
	if e.CostUSD != nil && *e.CostUSD >= 0 {
		reply.CostUSD = e.CostUSD
	}
	read := 0
	for name, used := range e.Usage {
		read += used.prompt()
		reply.Tokens += max(0, used.prompt()+used.OutputTokens)
		if len(e.Usage) == 1 {
			reply.Model = name
		}
		if used.CostBasis == "unknown" {
			reply.CostUSD = nil
		}
	}
	var err error
	switch {
	case e.IsError:
		err = l.failure(e)
	case tokens.LikeAContextSize(read) && read < tokens.Fewest(prompt): // the program may be pointed at Ollama
		err = tokens.PromptCut(read)
	case e.Structured != nil && string(e.Structured) != "null":
		reply.Answer, err = exact(e.Structured, written)
	default:
		reply.Answer = unwrap.Answer(e.Result)
	}
	return reply, err
}

func (l login) noEnvelope(stdout, stderr []byte, exit error) error {
	said := l.excerpt(stderr)
	if said == "" {
		said = l.excerpt(stdout)
	}
	if bytes.Contains(stderr, []byte("unknown option")) {
		message := fmt.Sprintf("this Claude Code is too old (%s); run `claude update`", said)
		return &model.Error{Fault: model.Unavailable, Message: message}
	}
	if exit == nil {
		exit = errors.New("no result")
	}
	return &model.Error{Message: fmt.Sprintf("claude failed (%v): %s", exit, said)}
}

// wouldRecur reports whether an HTTP status blames the request itself.
func wouldRecur(status int) bool {
	return status >= 400 && status < 500 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests
}

func (l login) failure(e envelope) error {
	said := l.excerpt([]byte(strings.Join(append(e.Errors, e.Result), " ")))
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
	case e.Subtype == "error_max_budget_usd", wouldRecur(e.Status):
		fault = model.BadRequest
	}
	tooLarge := e.APIError == "max_output_tokens" || strings.Contains(strings.ToLower(said), "prompt is too long")
	return &model.Error{Fault: fault, Message: message, TooLarge: tooLarge}
}
