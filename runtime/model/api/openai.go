package api

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/internal/parts"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

const openAIURL = "https://api.openai.com/v1"

// OpenAI returns a back end for chat completions, which Ollama, llama.cpp and vLLM serve too.
func OpenAI(o Options) model.Backend {
	address := parseBase(cmp.Or(o.URL, openAIURL))
	address.Path = cmp.Or(strings.TrimSuffix(address.Path, "/chat/completions"), "/v1") + "/chat/completions"
	atVendor := address.Host == "api.openai.com"
	atAzure := strings.HasSuffix(address.Hostname(), ".azure.com") || address.Query().Has("api-version")
	b := newBackend(o, "openai", completions{limit: o.MaxTokens, newLimitKey: atVendor || atAzure}, address.String())
	if atVendor {
		b.atVendor = true
		b.defaults = map[string]string{"haiku": "gpt-5.4-mini", "sonnet": "gpt-5.4", "opus": "gpt-5.5"}
	}
	if o.Key != "" {
		b.header.Set("Authorization", "Bearer "+o.Key)
	}
	if o.Key != "" && atAzure {
		b.header.Set("Api-Key", o.Key) // its older route looks for a key here alone
	}
	return b
}

type completions struct {
	limit int
	// OpenAI's newer models refuse max_tokens, which is the only name that some other servers know.
	newLimitKey bool
}

func (completions) constraint(s *schema.Schema) *value.Object {
	return (&subset{allRequired: true}).root(s)
}

func (c completions) limitKey(q question) string {
	if c.newLimitKey != q.otherLimitKey {
		return "max_completion_tokens"
	}
	return "max_tokens"
}

func (c completions) request(q question) *value.Object {
	body := value.NewObject("model", q.model, "messages", []value.Value{
		value.NewObject("role", "system", "content", q.system),
		value.NewObject("role", "user", "content", q.content(parts.OpenAI)),
	})
	if c.limit > 0 {
		body.Set(c.limitKey(q), c.limit)
	}
	sampling := q.sampling()
	setTemperature(body, sampling)
	if sampling.Seed != nil {
		body.Set("seed", value.Encode(*sampling.Seed))
	}
	if sampling.Effort != "" {
		body.Set("reasoning_effort", sampling.Effort)
	}
	switch {
	case q.format == bySchema && q.constraint != nil:
		described := value.NewObject("name", "answer", "strict", true, "schema", q.constraint)
		body.Set("response_format", value.NewObject("type", "json_schema", "json_schema", described))
	case q.format != plainText:
		body.Set("response_format", value.NewObject("type", "json_object"))
	}
	return body
}

func (c completions) relax(q *question, refusal *statusError) bool {
	switch {
	case c.limit > 0 && !q.otherLimitKey && refusal.aboutParameter(c.limitKey(*q)):
		q.otherLimitKey = true
	case !refusal.aboutFormat() || q.format == plainText:
		return false
	case q.format == bySchema && q.constraint != nil:
		q.format = anyJSON
	default:
		q.format = plainText
	}
	return true
}

func (completions) read(body []byte) (answer, error) {
	var c struct {
		Choices []json.RawMessage
		Error   *json.RawMessage
		Usage   json.RawMessage
	}
	var choice struct {
		Message struct {
			Content content
			Refusal string
		}
		FinishReason string `json:"finish_reason"`
		Error        *json.RawMessage
	}
	err := json.Unmarshal(body, &c)
	a := answer{usage: completionsUsage(c.Usage)}
	if c.Error != nil {
		return a, errorWithin(body)
	}
	if err != nil || len(c.Choices) == 0 || json.Unmarshal(c.Choices[0], &choice) != nil {
		return a, malformed(body)
	}
	refusal := cmp.Or(choice.Message.Refusal, choice.Message.Content.refusal)
	switch {
	case choice.Error != nil:
		return a, errorWithin(c.Choices[0])
	case slices.Contains([]string{"error", "abort", "insufficient_system_resource"}, choice.FinishReason):
		return a, &statusError{status: http.StatusBadGateway, message: "the model's provider failed while it answered"}
	case refusal != "" || choice.FinishReason == "content_filter":
		return a, refused(refusal)
	case choice.FinishReason == "length" || choice.FinishReason == "model_length":
		return a, errCutOff
	}
	a.text = choice.Message.Content.text
	return a, nil
}

// content is a message's text, which some servers give as a list of parts with the thoughts among them.
type content struct{ text, refusal string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct {
		Type, Refusal string
		Text          json.RawMessage
		Thought       bool
	}
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	var joined strings.Builder
	for _, part := range parts {
		var text string
		isText := part.Type == "text" || part.Type == "output_text"
		if isText && !part.Thought && json.Unmarshal(part.Text, &text) == nil {
			joined.WriteString(text)
		}
		c.refusal = cmp.Or(c.refusal, part.Refusal)
	}
	c.text = joined.String()
	return nil
}

// completionsUsage reads figures in which prompt_tokens includes the cached ones.
func completionsUsage(data json.RawMessage) usage {
	var u struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Total      int `json:"total_tokens"`
		Cost       *float64
		OfPrompt   struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
		OfCompletion struct {
			Thoughts int `json:"reasoning_tokens"`
		} `json:"completion_tokens_details"`
	}
	if json.Unmarshal(data, &u) != nil || min(u.Completion, u.Total, u.OfCompletion.Thoughts) < 0 {
		return usage{}
	}
	// OpenAI counts thoughts in completion_tokens. Gemini and others have them only in the total, or beside it.
	output := u.Completion
	if u.OfCompletion.Thoughts > output {
		output += u.OfCompletion.Thoughts
	}
	output = max(output, u.Total-u.Prompt)
	cached := u.OfPrompt.Cached
	return usage{fresh: u.Prompt - cached, cached: cached, output: output, costUSD: u.Cost}.possible()
}
