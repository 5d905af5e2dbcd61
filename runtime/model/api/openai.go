package api

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/value"
)

// OpenAI returns a back end for chat completions, which Ollama, llama.cpp and vLLM serve too.
func OpenAI(o Options) model.Backend {
	base := strings.TrimSuffix(strings.TrimRight(cmp.Or(o.URL, openAIURL), "/"), "/chat/completions")
	if parsed, err := url.Parse(base); err == nil && parsed.Path == "" {
		base += "/v1"
	}
	// OpenAI's newer models refuse max_tokens, which is the only name that some other servers know.
	b, dialect := &backend{Options: o, endpoint: base + "/chat/completions", header: http.Header{}}, completions{"max_tokens", o.MaxTokens}
	if b.needsKey = base == openAIURL; b.needsKey {
		b.defaults, dialect.limitKey = map[string]string{"haiku": "gpt-5.4-mini", "sonnet": "gpt-5.4", "opus": "gpt-5.5"}, "max_completion_tokens"
	}
	if b.dialect = dialect; o.Key != "" {
		b.header.Set("Authorization", "Bearer "+o.Key)
	}
	return b
}

type completions struct {
	limitKey string
	limit    int
}

func (completions) constraint(s *value.Object) *value.Object {
	return (&subset{allRequired: true}).root(s)
}

func (c completions) request(name, system, prompt string, constraint *value.Object, plain bool) *value.Object {
	body := value.NewObject("model", name, "messages", []value.Value{value.NewObject("role", "system", "content", system), value.NewObject("role", "user", "content", prompt)})
	if c.limit > 0 {
		body.Set(c.limitKey, c.limit)
	}
	if constraint != nil {
		body.Set("response_format", value.NewObject("type", "json_schema", "json_schema", value.NewObject("name", "answer", "strict", true, "schema", constraint)))
	} else if !plain {
		body.Set("response_format", value.NewObject("type", "json_object"))
	}
	return body
}

func (completions) read(body []byte) (answer, error) {
	var c struct {
		Choices []struct {
			Message      struct{ Content, Refusal string }
			FinishReason string `json:"finish_reason"`
		}
		Usage *struct {
			Input  int `json:"prompt_tokens"`
			Output int `json:"completion_tokens"`
		}
	}
	if json.Unmarshal(body, &c) != nil || len(c.Choices) == 0 {
		return answer{}, malformed(body)
	}
	choice := c.Choices[0]
	a := answer{text: choice.Message.Content}
	if c.Usage != nil {
		a.counted, a.input, a.output = true, c.Usage.Input, c.Usage.Output
	}
	switch {
	case choice.Message.Refusal != "" || choice.FinishReason == "content_filter":
		return a, refused(choice.Message.Refusal)
	case choice.FinishReason == "length":
		return a, errCutOff
	}
	return a, nil
}
