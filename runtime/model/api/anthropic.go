package api

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/internal/parts"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

const anthropicURL = "https://api.anthropic.com"

// Anthropic returns a back end for the Messages API.
func Anthropic(o Options) model.Backend {
	address := parseBase(cmp.Or(o.URL, anthropicURL))
	address.Path = strings.TrimSuffix(strings.TrimSuffix(address.Path, "/messages"), "/v1") + "/v1/messages"
	b := newBackend(o, "anthropic", messages{cmp.Or(o.MaxTokens, 16_000)}, address.String())
	b.atVendor = address.Host == "api.anthropic.com"
	b.defaults = map[string]string{"haiku": "claude-haiku-5-5", "sonnet": "claude-sonnet-5-5", "opus": "claude-opus-5-5"}
	b.header.Set("Anthropic-Version", "2023-06-01")
	if o.Bearer {
		b.header.Set("Authorization", "Bearer "+o.Key)
	} else if o.Key != "" {
		b.header.Set("X-Api-Key", o.Key)
	}
	return b
}

type messages struct{ maxTokens int }

func (messages) constraint(s *schema.Schema) *value.Object {
	const mostOptionals, mostUnions = 24, 16 // the service's limits on one request
	var u subset
	out := u.root(s)
	if u.optionals > mostOptionals || u.unions > mostUnions {
		return nil
	}
	return out
}

func (m messages) request(q question) *value.Object {
	body := value.NewObject("model", q.model, "max_tokens", m.maxTokens, "system", q.system,
		"messages", []value.Value{value.NewObject("role", "user", "content", q.content(parts.Anthropic))})
	sampling := q.sampling() // the service has no seed
	setTemperature(body, sampling)
	output := &value.Object{}
	if q.constraint != nil && q.format == bySchema {
		output.Set("format", value.NewObject("type", "json_schema", "schema", q.constraint))
	}
	if sampling.Effort != "" {
		output.Set("effort", sampling.Effort)
	}
	if output.Len() > 0 {
		body.Set("output_config", output)
	}
	return body
}

func (messages) relax(q *question, refusal *statusError) bool {
	if q.constraint == nil || q.format != bySchema || !refusal.aboutFormat() {
		return false
	}
	q.format = plainText
	return true
}

func (messages) read(body []byte) (answer, error) {
	var m struct {
		Type        string
		Content     []struct{ Type, Text string }
		StopReason  string                       `json:"stop_reason"`
		StopDetails struct{ Explanation string } `json:"stop_details"`
		Usage       json.RawMessage
	}
	err := json.Unmarshal(body, &m)
	if m.Type == "error" {
		return answer{}, errorWithin(body)
	}
	if err != nil || m.Type != "message" {
		return answer{}, malformed(body)
	}
	a := answer{usage: messagesUsage(m.Usage)}
	for _, block := range m.Content {
		// Any earlier block is working, or a draft.
		if block.Type == "text" && strings.TrimSpace(block.Text) != "" {
			a.text = block.Text
		}
	}
	switch m.StopReason {
	case "end_turn", "stop_sequence", "":
		return a, nil
	case "refusal":
		return a, refused(cmp.Or(m.StopDetails.Explanation, a.text))
	case "max_tokens", "model_context_window_exceeded":
		return a, errCutOff
	case "schema_enforcement_failed":
		const message = "the service could not hold the answer to the schema; try again, or simplify the schema"
		return a, &model.Error{Fault: model.Transient, Message: message}
	}
	return a, &model.Error{Fault: model.BadAnswer, Message: "the answer did not come to its end: " + m.StopReason}
}

// messagesUsage reads figures in which input_tokens leaves out all that has to do with the cache.
func messagesUsage(data json.RawMessage) usage {
	var u struct {
		Input    int `json:"input_tokens"`
		Cached   int `json:"cache_read_input_tokens"`
		Written  int `json:"cache_creation_input_tokens"`
		Output   int `json:"output_tokens"`
		Creation struct {
			ForAnHour int `json:"ephemeral_1h_input_tokens"`
		} `json:"cache_creation"`
	}
	if json.Unmarshal(data, &u) != nil {
		return usage{}
	}
	return usage{
		fresh:            u.Input,
		cached:           u.Cached,
		written:          u.Written - u.Creation.ForAnHour,
		writtenForAnHour: u.Creation.ForAnHour,
		output:           u.Output,
	}.possible()
}
