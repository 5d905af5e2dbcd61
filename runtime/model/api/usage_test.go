package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/api"
)

func TestAFewTokensForALongPromptAreNoCount(t *testing.T) {
	backend := openAI.serve(t, api.Options{}, func(*http.Request, string) response {
		return completion(quote(right), `{"prompt_tokens":1}`)
	})
	reply, err := backend.Complete(t.Context(), request("gpt-5.4", strings.Repeat("word ", 5000)))
	if err != nil || reply.CostUSD != nil || reply.Tokens != 0 {
		t.Errorf("%+v, %v", reply, err)
	}
}

func TestCosts(t *testing.T) {
	const (
		cached   = `"prompt_tokens_details":{"cached_tokens":1000}`
		thoughts = `"completion_tokens_details":{"reasoning_tokens":3000}`
	)
	options := api.Options{Prices: map[string]api.Price{"own": {Input: 1, Output: 10}, "free": {}}}
	for _, c := range []struct{ service, model, usage, want string }{
		{"anthropic", "sonnet", `{"input_tokens":1000,"output_tokens":100}`, "0.003"},
		{"anthropic", "sonnet", `{"input_tokens":0,"cache_read_input_tokens":1000,"cache_creation_input_tokens":3000,
			"cache_creation":{"ephemeral_1h_input_tokens":1000},"output_tokens":0}`, "0.0092"},
		{"anthropic", "haiku", `{"input_tokens":100000,"output_tokens":1000}`, "0.0105"},
		{"anthropic", "haiku", `{"input_tokens":100000,"cache_read_input_tokens":1000,"output_tokens":1000}`, "0.05255"},
		{"openai", "gpt-5.4", `{"prompt_tokens":2000,` + cached + `,"completion_tokens":100}`, "0.00425"},
		{"openai", "own", `{"prompt_tokens":2000,` + cached + `,"completion_tokens":0}`, "0.002"},
		{"openai", "own", `{"prompt_tokens":100,"completion_tokens":10,"total_tokens":3110}`, "0.0302"},
		{"openai", "own", `{"prompt_tokens":100,"completion_tokens":10,` + thoughts + `}`, "0.0302"},
		{"openai", "own", `{"prompt_tokens":100,"completion_tokens":3010,` + thoughts + `}`, "0.0302"},
		{"openai", "other", `{"prompt_tokens":1,"completion_tokens":1,"cost":0.25}`, "0.25"},
		{"openai", "free", "null", "0"},
		{"openai", "other", `{"prompt_tokens":1,"completion_tokens":1}`, "unknown"},
		{"openai", "other", `{"prompt_tokens":1,"completion_tokens":1,"cost":-1}`, "unknown"},
		{"openai", "own", `{"prompt_tokens":-9,"completion_tokens":1}`, "unknown"},
		{"openai", "own", `{"prompt_tokens":9,"completion_tokens":-1}`, "unknown"},
		{"openai", "own", `{"prompt_tokens":0,"completion_tokens":0}`, "unknown"},
		{"openai", "own", `{"prompt_tokens":1e30,"completion_tokens":1}`, "unknown"},
		{"openai", "own", `{"prompt_tokens":999,` + cached + `,"completion_tokens":1}`, "unknown"},
		{"anthropic", "sonnet", `{"input_tokens":9,"cache_read_input_tokens":-9000,"output_tokens":1}`, "unknown"},
	} {
		backend := services[c.service].serve(t, options, func(*http.Request, string) response {
			if c.service == "anthropic" {
				return message(textBlock(right), "end_turn", c.usage)
			}
			return completion(quote(right), c.usage)
		})
		reply, err := backend.Complete(t.Context(), request(c.model, "Count."))
		got := "unknown"
		if reply.CostUSD != nil {
			got = fmt.Sprint(*reply.CostUSD)
		}
		if got != c.want || err != nil {
			t.Errorf("%s %s: got %s, want %s: %v", c.model, c.usage, got, c.want, err)
		}
	}
}

func TestAServerThatCannotTellTheCostIsAskedOnce(t *testing.T) {
	requests := 0
	backend := openAI.serve(t, api.Options{}, func(*http.Request, string) response {
		requests++
		return completion(quote(right), `{"prompt_tokens":9,"completion_tokens":9}`)
	})
	r := request("m", "Count.")
	r.NeedsCost = true
	for range 2 {
		reply, err := backend.Complete(t.Context(), r)
		unpriced := faultOf(err) == model.Unpriced && strings.Contains(err.Error(), `model.prices: {"m"`)
		if !unpriced || reply.Answer != nil || requests != 1 {
			t.Errorf("%v after %d requests", err, requests)
		}
	}
}

func TestACutPromptFails(t *testing.T) {
	const sentence = "The board met again, and it approved the plan. " // 11 tokens
	whole := func(tokens int) int { return tokens }
	always := func(count int) func(int) int { return func(int) int { return count } }
	atMost := func(context int) func(int) int { return func(tokens int) int { return min(tokens, context) } }
	for name, c := range map[string]struct {
		prompt   string
		tokens   int
		read     func(tokens int) int
		requests int
		cut      bool
	}{
		"whole":                     {strings.Repeat(sentence, 300), 3300, whole, 1, false},
		"whole, and by chance 4096": {strings.Repeat(sentence, 372), 4096, whole, 2, false},
		"whole, in few tokens":      {strings.Repeat("-", 9000) + strings.Repeat(" ", 9000), 300, whole, 1, false},
		"a count that is made up":   {strings.Repeat(sentence, 300), 3300, always(1), 1, false},
		"cut to half the context":   {strings.Repeat(sentence, 380), 4180, always(2050), 1, true},
		"cut by a few words":        {strings.Repeat(sentence, 380), 4180, atMost(4096), 2, true},
		"cut to a context of 3500":  {strings.Repeat(sentence, 380), 4180, atMost(3500), 2, true},
		"cut, in Chinese":           {strings.Repeat("董事会再次开会并批准了计划。", 900), 8000, always(1500), 1, true},
	} {
		requests := 0
		backend := openAI.serve(t, api.Options{}, func(*http.Request, string) response {
			requests++
			return completion(quote(right), fmt.Sprintf(`{"prompt_tokens":%d}`, c.read(c.tokens+12*(requests-1))))
		})
		reply, err := backend.Complete(t.Context(), request("m", c.prompt))
		saysCut := strings.Contains(fmt.Sprint(err), "OLLAMA_CONTEXT_LENGTH")
		if saysCut != c.cut || (reply.Answer == nil) != c.cut || requests != c.requests {
			t.Errorf("%s: %v after %d requests", name, err, requests)
		}
	}
}
