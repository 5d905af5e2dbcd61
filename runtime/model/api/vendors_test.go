package api_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/api"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

const right = `{"n":1,"mood":"glad"}`

func completion(content, usage string) response {
	return response{200, `{"choices":[{"message":{"content":` + content + `},"finish_reason":"stop"}],"usage":` + usage + `}`, ""}
}

func message(blocks, stop, usage string) response {
	return response{200, `{"type":"message","content":[` + blocks + `],"stop_reason":"` + stop + `","usage":` + usage + `}`, ""}
}

func textBlock(text string) string { return `{"type":"text","text":` + quote(text) + `}` }

func faultOf(err error) model.Fault {
	failure := &model.Error{Fault: -1}
	errors.As(err, &failure)
	return failure.Fault
}

func object(text string) *value.Object {
	parsed, _ := value.Parse([]byte(text))
	return parsed.(*value.Object)
}

// serve answers each request by its body, one at a time, and returns the address.
func serve(t *testing.T, reply func(r *http.Request, body string) response) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		next := reply(r, string(body))
		w.WriteHeader(next.status)
		_, _ = io.WriteString(w, next.body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func request(name, prompt string) model.Request {
	return model.Request{Model: name, Prompt: prompt, Schema: schema.New(object(closed)), Timeout: time.Minute}
}

func TestTheAnswerIsFoundInEachVendorsReply(t *testing.T) {
	for _, c := range []struct {
		name, service string
		reply         response
	}{
		{"parts", "openai", completion(`[{"type":"thinking","thinking":[`+textBlock(`{"n":2}`)+`]},`+textBlock(`{"n":1,`)+`,`+textBlock(`"mood":"glad"}`)+`]`, "null")},
		{"a null error", "openai", response{200, `{"error":null,"choices":[{"error":null,"message":{"content":` + quote(right) + `}}]}`, ""}},
		{"the last block", "anthropic", message(textBlock(`{"n":2,"mood":null}`)+","+textBlock(right), "end_turn", "null")},
		{"prose first", "anthropic", message(textBlock("I count one.\n\n"+right), "end_turn", "null")},
		{"other capitals", "anthropic", message(textBlock(`{"n":1,"mood":"Glad"}`), "end_turn", "null")},
	} {
		if reply, _, err := services[c.service].ask(t, closed, time.Minute, c.reply); string(reply.Answer) != right {
			t.Errorf("%s: %s, %v", c.name, reply.Answer, err)
		}
	}
}

func TestCapitalsAreChangedOnlyWhereOneChoiceFits(t *testing.T) {
	const schema = `{"type":"object","additionalProperties":false,"properties":{"free":{"type":"string"},
		"tags":{"type":"array","items":{"type":"string","enum":["us","US","eu"]}}}}`
	s := services["anthropic"]
	reply, _, _ := s.ask(t, schema, time.Minute, s.answer(`{"free":"EU","tags":["EU","Us","US"]}`, ""))
	if want := `{"free":"EU","tags":["eu","Us","US"]}`; string(reply.Answer) != want {
		t.Errorf("got %s, want %s", reply.Answer, want)
	}
}

func TestRequiredFieldsAreSentFirst(t *testing.T) {
	const schema = `{"type":"object","additionalProperties":false,"required":["total"],"properties":{"discount":{"type":"number"},"total":{"type":"number"}}}`
	s := services["anthropic"]
	_, bodies, _ := s.ask(t, schema, time.Minute, s.answer("{}", ""))
	sent := object(bodies[0]).Object("output_config").Object("format").Object("schema").Object("properties").Keys()
	if fmt.Sprint(sent) != "[total discount]" {
		t.Error(sent)
	}
}

func TestVendorsFaults(t *testing.T) {
	const none, now = model.Fault(-1), "Retry-After: 0"
	good := completion(quote(right), "null")
	loading := response{503, `{"error":{"code":503,"message":"Loading model"}}`, now}
	for name, c := range map[string]struct {
		service, says string
		fault         model.Fault
		requests      int
		responses     []response
	}{
		"a model that loads for long": {"openai", "", none, 5, []response{loading, loading, loading, loading, good}},
		"a delay in a list": {"openai", "quota; the next try, in 1h0m0s", model.BadRequest, 1,
			[]response{{429, `[{"error":{"code":429,"message":"quota","details":[{},{"retryDelay":"3600s"}]}}]`, ""}}},
		"a bad key as 400":          {"openai", "check THE_KEY", model.Unavailable, 1, []response{{400, `[{"error":{"message":"API key not valid."}}]`, ""}}},
		"an error with status 200":  {"openai", "", none, 2, []response{{200, `{"error":{"code":502,"message":"down"}}`, ""}, good}},
		"an error in the choice":    {"openai", "HTTP 403: flagged", model.BadRequest, 1, []response{{200, `{"choices":[{"error":{"code":403,"message":"flagged"}}]}`, ""}}},
		"an answer that broke off":  {"openai", "", none, 2, []response{{200, `{"choices":[{"finish_reason":"error","message":{"content":"{"}}]}`, ""}, good}},
		"a server out of room":      {"openai", "", none, 2, []response{{200, `{"choices":[{"finish_reason":"abort"}]}`, ""}, good}},
		"an empty answer":           {"openai", "empty", model.Transient, 1, []response{completion("null", "null")}},
		"an echo of the key":        {"openai", "repeats the key", model.BadRequest, 1, []response{completion(quote(`{"n":"`+key+`"}`), "null")}},
		"the provider's own words":  {"openai", "", none, 2, []response{{400, `{"error":{"message":"Provider error","metadata":{"raw":"Invalid schema"}}}`, ""}, good}},
		"credit that is held back":  {"openai", "", none, 2, []response{{402, `{"error":{"message":"in flight"}}`, now}, good}},
		"no credit":                 {"openai", "credit", model.Unavailable, 1, []response{{402, `{"error":{"message":"none"}}`, ""}}},
		"a project's cap":           {"openai", "spending limits", model.Unavailable, 1, []response{{429, `{"error":{"code":"project_spend_limit_exceeded"}}`, ""}}},
		"an answer that is no JSON": {"openai", "not JSON", model.BadAnswer, 1, []response{{400, `{"error":{"code":"json_validate_failed","message":"off schema"}}`, ""}}},
		"a full context":            {"openai", "larger context", model.BadRequest, 1, []response{{400, `{"error":{"message":"exceeds the available context size"}}`, ""}}},
		"a monthly cap": {"anthropic", "spending limits", model.Unavailable, 1,
			[]response{{429, `{"type":"error","error":{"message":"cap","details":{"error_code":"enforced_spend_limit_reached"}}}`, ""}}},
		"a schema that was not kept": {"anthropic", "schema", model.Transient, 1, []response{message(textBlock(right), "schema_enforcement_failed", "null")}},
		"an unknown ending":          {"anthropic", "pause_turn", model.BadAnswer, 1, []response{message(textBlock(right), "pause_turn", "null")}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reply, bodies, err := services[c.service].ask(t, closed, time.Minute, c.responses...)
			if faultOf(err) != c.fault || !strings.Contains(fmt.Sprint(err), c.says) || len(bodies) != c.requests || (reply.Answer == nil) != (err != nil) {
				t.Errorf("fault %d after %d requests: %v", faultOf(err), len(bodies), err)
			}
		})
	}
}

func TestWhatAServerRefusedIsNotSentAgain(t *testing.T) {
	requests := 0
	url := serve(t, func(_ *http.Request, body string) response {
		requests++
		switch {
		case strings.Contains(body, `"max_tokens"`):
			return response{400, `{"error":{"message":"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}}`, ""}
		case !strings.Contains(body, `"json_object"`) || !strings.Contains(body, `"max_completion_tokens":50`):
			return response{400, `{"error":{"message":"This response_format type is unavailable now"}}`, ""}
		}
		return completion(quote(right), "null")
	})
	backend := api.OpenAI(api.Options{URL: url, MaxTokens: 50})
	for _, want := range []int{3, 4} {
		if _, err := backend.Complete(t.Context(), request("m", "Count.")); err != nil || requests != want {
			t.Errorf("%d requests, want %d: %v", requests, want, err)
		}
	}
}

func TestAzuresOlderRoute(t *testing.T) {
	url := serve(t, func(r *http.Request, body string) response {
		if r.RequestURI != "/openai/deployments/d/chat/completions?api-version=2024-10-21" || r.Header.Get("Api-Key") != key ||
			!strings.Contains(body, `"max_completion_tokens":50`) {
			t.Error(r.RequestURI, r.Header, body)
		}
		return completion(quote(right), "null")
	})
	for _, path := range []string{"/openai/deployments/d", "/openai/deployments/d/chat/completions"} {
		backend := api.OpenAI(api.Options{URL: url + path + "?api-version=2024-10-21", Key: key, MaxTokens: 50})
		if _, err := backend.Complete(t.Context(), request("m", "Count.")); err != nil {
			t.Error(err)
		}
	}
}

func TestASecretInTheAddressIsNotRepeated(t *testing.T) {
	const secret = "AbCd1234EfGh5678IjKl"
	url := serve(t, func(r *http.Request, _ string) response { return response{404, "no route for " + r.RequestURI, ""} })
	_, err := api.OpenAI(api.Options{URL: url + "/v1?key=" + secret}).Complete(t.Context(), request("m", "Count."))
	if said := fmt.Sprint(err); strings.Contains(said, secret) || !strings.Contains(said, "no route for /v1/chat/completions?key=") {
		t.Error(said)
	}
}

func TestAFewTokensForALongPromptAreNoCount(t *testing.T) {
	url := serve(t, func(*http.Request, string) response { return completion(quote(right), `{"prompt_tokens":1}`) })
	reply, err := api.OpenAI(api.Options{URL: url}).Complete(t.Context(), request("gpt-5.4", strings.Repeat("word ", 5000)))
	if err != nil || reply.CostUSD != nil || reply.Tokens != 0 {
		t.Errorf("%+v, %v", reply, err)
	}
}

func TestCosts(t *testing.T) {
	for _, c := range []struct{ service, model, usage, want string }{
		{"anthropic", "sonnet", `{"input_tokens":1000,"output_tokens":100}`, "0.003"},
		{"anthropic", "sonnet", `{"input_tokens":0,"cache_read_input_tokens":1000,"cache_creation_input_tokens":3000,
			"cache_creation":{"ephemeral_1h_input_tokens":1000},"output_tokens":0}`, "0.0092"},
		{"anthropic", "haiku", `{"input_tokens":100000,"output_tokens":1000}`, "0.0105"},
		{"anthropic", "haiku", `{"input_tokens":100000,"cache_read_input_tokens":1000,"output_tokens":1000}`, "0.05255"},
		{"openai", "gpt-5.4", `{"prompt_tokens":2000,"prompt_tokens_details":{"cached_tokens":1000},"completion_tokens":100}`, "0.00425"},
		{"openai", "own", `{"prompt_tokens":2000,"prompt_tokens_details":{"cached_tokens":1000},"completion_tokens":0}`, "0.002"},
		{"openai", "own", `{"prompt_tokens":100,"completion_tokens":10,"total_tokens":3110}`, "0.0302"},
		{"openai", "own", `{"prompt_tokens":100,"completion_tokens":10,"completion_tokens_details":{"reasoning_tokens":3000}}`, "0.0302"},
		{"openai", "own", `{"prompt_tokens":100,"completion_tokens":3010,"completion_tokens_details":{"reasoning_tokens":3000}}`, "0.0302"},
		{"openai", "other", `{"prompt_tokens":1,"completion_tokens":1,"cost":0.25}`, "0.25"},
		{"openai", "free", "null", "0"},
		{"openai", "other", `{"prompt_tokens":1,"completion_tokens":1}`, "unknown"},
		{"openai", "other", `{"prompt_tokens":1,"completion_tokens":1,"cost":-1}`, "unknown"},
		{"openai", "own", `{"prompt_tokens":-9,"completion_tokens":1}`, "unknown"},
		{"openai", "own", `{"prompt_tokens":9,"completion_tokens":-1}`, "unknown"},
		{"openai", "own", `{"prompt_tokens":0,"completion_tokens":0}`, "unknown"},
		{"openai", "own", `{"prompt_tokens":1e30,"completion_tokens":1}`, "unknown"},
		{"openai", "own", `{"prompt_tokens":9,"prompt_tokens_details":{"cached_tokens":10},"completion_tokens":1}`, "unknown"},
		{"anthropic", "sonnet", `{"input_tokens":9,"cache_read_input_tokens":-9000,"output_tokens":1}`, "unknown"},
	} {
		url := serve(t, func(*http.Request, string) response {
			if c.service == "anthropic" {
				return message(textBlock(right), "end_turn", c.usage)
			}
			return completion(quote(right), c.usage)
		})
		backend := services[c.service].open(api.Options{URL: url, Prices: map[string]api.Price{"own": {Input: 1, Output: 10}, "free": {}}})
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
	backend := api.OpenAI(api.Options{URL: serve(t, func(*http.Request, string) response {
		requests++
		return completion(quote(right), `{"prompt_tokens":9,"completion_tokens":9}`)
	})})
	r := request("m", "Count.")
	r.NeedsCost = true
	for range 2 {
		reply, err := backend.Complete(t.Context(), r)
		if faultOf(err) != model.Unpriced || !strings.Contains(err.Error(), `model.prices: {"m"`) || reply.Answer != nil || requests != 1 {
			t.Errorf("%v after %d requests", err, requests)
		}
	}
}

func TestACutPromptFails(t *testing.T) {
	const sentence = "The board met again, and it approved the plan. " // 11 tokens
	whole := func(tokens int) int { return tokens }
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
		"a count that is made up":   {strings.Repeat(sentence, 300), 3300, func(int) int { return 1 }, 1, false},
		"cut to half the context":   {strings.Repeat(sentence, 380), 4180, func(int) int { return 2050 }, 1, true},
		"cut by a few words":        {strings.Repeat(sentence, 380), 4180, func(n int) int { return min(n, 4096) }, 2, true},
		"cut to a context of 3500":  {strings.Repeat(sentence, 380), 4180, func(n int) int { return min(n, 3500) }, 2, true},
		"cut, in Chinese":           {strings.Repeat("董事会再次开会并批准了计划。", 900), 8000, func(int) int { return 1500 }, 1, true},
	} {
		requests := 0
		url := serve(t, func(*http.Request, string) response {
			requests++
			return completion(quote(right), fmt.Sprintf(`{"prompt_tokens":%d}`, c.read(c.tokens+12*(requests-1))))
		})
		reply, err := api.OpenAI(api.Options{URL: url}).Complete(t.Context(), request("m", c.prompt))
		if strings.Contains(fmt.Sprint(err), "OLLAMA_CONTEXT_LENGTH") != c.cut || (reply.Answer == nil) != c.cut || requests != c.requests {
			t.Errorf("%s: %v after %d requests", name, err, requests)
		}
	}
}
