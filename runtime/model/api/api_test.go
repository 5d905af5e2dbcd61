package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/model/api"
)

func TestTheRequestHasTheServicesOwnForm(t *testing.T) {
	const shared = `{"type":"object","properties":{"n":{"type":"integer"},` +
		`"mood":{"anyOf":[{"type":"string","enum":["glad"]},{"type":"null"}]},"note":`
	for name, want := range map[string]string{
		"anthropic": `"output_config":{"format":{"type":"json_schema","schema":` + shared +
			`{"type":"string"}},"required":["n","mood"],"additionalProperties":false}}}`,
		"openai": `"response_format":{"type":"json_schema","json_schema":{"name":"answer","strict":true,"schema":` +
			shared + `{"anyOf":[{"type":"string"},{"type":"null"}]}},` +
			`"required":["n","mood","note"],"additionalProperties":false}}}`,
	} {
		s := services[name]
		got := s.ask(t, closed, s.answer(`{"n":9007199254740993,"mood":null,"note":null}`, ""))
		if got.err != nil || string(got.Answer) != `{"n":9007199254740993,"mood":null}` {
			t.Fatalf("%s: %s, %v", name, got.Answer, got.err)
		}
		if *got.CostUSD != 0.0045 || got.Model != "big" {
			t.Errorf("%s: %s cost %v", name, got.Model, *got.CostUSD)
		}
		for _, part := range []string{want, `"model":"big"`, `\"maxLength\":9`} {
			if !strings.Contains(got.bodies[0], part) {
				t.Errorf("%s: %s lacks %s", name, got.bodies[0], part)
			}
		}
	}
}

// An open object would come back empty from a constraint that closes it.
func TestAnOpenObjectIsNotEnforced(t *testing.T) {
	const open = `{"type":"object","properties":{"data":{"type":"object"}},"additionalProperties":false}`
	for name, s := range services {
		got := s.ask(t, open, s.answer("<think>so</think>```json\n{}```", ""))
		sent := got.bodies[0]
		if strings.Contains(sent, `"json_schema"`) || strings.Contains(sent, `"json_object"`) != (name == "openai") {
			t.Errorf("%s was sent %s", name, sent)
		}
		if string(got.Answer) != "{}" {
			t.Errorf("%s gave %s", name, got.Answer)
		}
	}
}

func TestTheAnswerIsFoundInEachVendorsReply(t *testing.T) {
	thoughts := `{"type":"thinking","thinking":[` + textBlock(`{"n":2}`) + `]}`
	parts := `[` + thoughts + `,` + textBlock(`{"n":1,`) + `,` + textBlock(`"mood":"glad"}`) + `]`
	nullErrors := `{"error":null,"choices":[{"error":null,"message":{"content":` + quote(right) + `}}]}`
	twoBlocks := textBlock(`{"n":2,"mood":null}`) + "," + textBlock(right)
	for name, c := range map[string]struct {
		service  service
		response response
	}{
		"parts":          {openAI, completion(parts, "null")},
		"a null error":   {openAI, reply(200, nullErrors)},
		"the last block": {anthropic, message(twoBlocks, "end_turn", "null")},
		"prose first":    {anthropic, message(textBlock("I count one.\n\n"+right), "end_turn", "null")},
		"other capitals": {anthropic, message(textBlock(`{"n":1,"mood":"Glad"}`), "end_turn", "null")},
	} {
		if got := c.service.ask(t, closed, c.response); string(got.Answer) != right {
			t.Errorf("%s: %s, %v", name, got.Answer, got.err)
		}
	}
}

func TestCapitalsAreChangedOnlyWhereOneChoiceFits(t *testing.T) {
	const tagged = `{"type":"object","additionalProperties":false,"properties":{"free":{"type":"string"},
		"tags":{"type":"array","items":{"type":"string","enum":["us","US","eu"]}}}}`
	got := anthropic.ask(t, tagged, anthropic.answer(`{"free":"EU","tags":["EU","Us","US"]}`, ""))
	if want := `{"free":"EU","tags":["eu","Us","US"]}`; string(got.Answer) != want {
		t.Errorf("got %s, want %s", got.Answer, want)
	}
}

func TestRequiredFieldsAreSentFirst(t *testing.T) {
	const invoice = `{"type":"object","additionalProperties":false,"required":["total"],
		"properties":{"discount":{"type":"number"},"total":{"type":"number"}}}`
	got := anthropic.ask(t, invoice, anthropic.answer("{}", ""))
	sent := object(got.bodies[0]).Object("output_config").Object("format").Object("schema")
	if names := sent.Object("properties").Keys(); fmt.Sprint(names) != "[total discount]" {
		t.Error(names)
	}
}

func TestWhatAServerRefusedIsNotSentAgain(t *testing.T) {
	const otherKey = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
	requests := 0
	backend := openAI.serve(t, api.Options{MaxTokens: 50}, func(_ *http.Request, body string) response {
		requests++
		switch {
		case strings.Contains(body, `"max_tokens"`):
			return reply(400, `{"error":{"message":"`+otherKey+`"}}`)
		case !strings.Contains(body, `"json_object"`) || !strings.Contains(body, `"max_completion_tokens":50`):
			return reply(400, `{"error":{"message":"This response_format type is unavailable now"}}`)
		}
		return completion(quote(right), "null")
	})
	for _, want := range []int{3, 4} {
		if _, err := backend.Complete(t.Context(), request("m", "Count.")); err != nil || requests != want {
			t.Errorf("%d requests, want %d: %v", requests, want, err)
		}
	}
}

func TestAzuresOlderRoute(t *testing.T) {
	const deployment, query = "/openai/deployments/d", "?api-version=2024-10-21"
	respond := func(r *http.Request, body string) response {
		if r.RequestURI != deployment+"/chat/completions"+query || r.Header.Get("Api-Key") != key ||
			!strings.Contains(body, `"max_completion_tokens":50`) {
			t.Error(r.RequestURI, r.Header, body)
		}
		return completion(quote(right), "null")
	}
	for _, path := range []string{deployment, deployment + "/chat/completions"} {
		backend := openAI.serve(t, api.Options{URL: address + path + query, Key: key, MaxTokens: 50}, respond)
		if _, err := backend.Complete(t.Context(), request("m", "Count.")); err != nil {
			t.Error(err)
		}
	}
}
