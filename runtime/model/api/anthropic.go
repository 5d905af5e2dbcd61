package api

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/value"
)

// Anthropic returns a back end for the Messages API.
func Anthropic(o Options) model.Backend {
	base := strings.TrimSuffix(strings.TrimRight(cmp.Or(o.URL, anthropicURL), "/"), "/v1")
	b := &backend{
		Options: o, dialect: messages{cmp.Or(o.MaxTokens, 16_000)}, endpoint: base + "/v1/messages", needsKey: base == anthropicURL,
		header:   http.Header{"Anthropic-Version": {"2023-06-01"}},
		defaults: map[string]string{"haiku": "claude-haiku-5-5", "sonnet": "claude-sonnet-5-5", "opus": "claude-opus-5-5"},
	}
	if o.Key != "" {
		b.header.Set("X-Api-Key", o.Key)
	}
	return b
}

type messages struct{ maxTokens int }

func (messages) constraint(s *value.Object) *value.Object {
	const mostOptionals, mostUnions = 24, 16 // the service's limits on one request
	var u subset
	if out := u.root(s); u.optionals <= mostOptionals && u.unions <= mostUnions {
		return out
	}
	return nil
}

func (m messages) request(name, system, prompt string, constraint *value.Object, _ bool) *value.Object {
	body := value.NewObject("model", name, "max_tokens", m.maxTokens, "system", system, "messages", []value.Value{value.NewObject("role", "user", "content", prompt)})
	if constraint != nil {
		body.Set("output_config", value.NewObject("format", value.NewObject("type", "json_schema", "schema", constraint)))
	}
	return body
}

func (messages) read(body []byte) (answer, error) {
	var m struct {
		Type       string
		Content    []struct{ Type, Text string }
		StopReason string `json:"stop_reason"`
		Usage      *struct {
			Input  int `json:"input_tokens"`
			Output int `json:"output_tokens"`
		}
	}
	if json.Unmarshal(body, &m) != nil || m.Type != "message" {
		return answer{}, malformed(body)
	}
	var a answer
	if m.Usage != nil {
		a = answer{counted: true, input: m.Usage.Input, output: m.Usage.Output}
	}
	for _, block := range m.Content {
		if block.Type == "text" {
			a.text += block.Text
		}
	}
	switch m.StopReason {
	case "refusal":
		return a, refused(a.text)
	case "max_tokens", "model_context_window_exceeded":
		return a, errCutOff
	}
	return a, nil
}
