package api_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/api"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

const key = "sk-made-up-0123456789"

// response has a status, or 0 to drop the connection, or -1 to hang.
type response struct {
	status       int
	body, header string
}

type service struct {
	open        func(api.Options) model.Backend
	path, auth  string
	answer      func(text, ending string) response
	cut, refuse string
	failure     string
}

func quote(s string) string { return string(value.Marshal(s)) }

var services = map[string]service{
	"anthropic": {api.Anthropic, "/v1/messages", "X-Api-Key", func(text, ending string) response {
		return response{200, `{"id":"msg_1","type":"message","role":"assistant","content":[{"type":"thinking","thinking":"{}"},{"type":"text","text":` + quote(text) +
			`}],"stop_reason":"` + map[bool]string{true: "end_turn", false: ending}[ending == ""] + `","usage":{"input_tokens":1000,"output_tokens":100}}`, ""}
	}, "max_tokens", "refusal", `{"type":"error","error":{"type":%q,"message":%q}}`},
	"openai": {api.OpenAI, "/v1/chat/completions", "Authorization", func(text, ending string) response {
		message := `"content":` + quote(text) + `,"refusal":null`
		if ending == "refusal" {
			message, ending = `"content":null,"refusal":`+quote(text), ""
		}
		return response{200, `{"object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant",` + message + `},"finish_reason":"` +
			map[bool]string{true: "stop", false: ending}[ending == ""] + `"}],"usage":{"prompt_tokens":1000,"completion_tokens":100}}`, ""}
	}, "length", "refusal", `{"error":{"type":%q,"message":%q,"param":null,"code":null}}`},
}

const closed = `{"type":"object","additionalProperties":false,"required":["n","mood"],"properties":{"n":{"type":"integer","minimum":1},
	"mood":{"type":["string","null"],"enum":["glad",null]},"note":{"type":"string","maxLength":9}}}`

// ask sends one request to a server that gives the responses in turn, and returns the bodies that it got.
func (s service) ask(t *testing.T, format string, timeout time.Duration, responses ...response) (model.Reply, []string, error) {
	t.Helper()
	var mu sync.Mutex
	var bodies []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path != s.path || !strings.HasSuffix(r.Header.Get(s.auth), key) || (r.Header.Get("Anthropic-Version") == "2023-06-01") != (s.auth == "X-Api-Key") || !json.Valid(body) {
			t.Errorf("%s %v %s", r.URL, r.Header, body)
		}
		mu.Lock()
		bodies = append(bodies, string(body))
		next := responses[min(len(bodies), len(responses))-1]
		mu.Unlock()
		switch name, text, _ := strings.Cut(next.header, ": "); next.status {
		case 0:
			panic(http.ErrAbortHandler)
		case -1:
			<-r.Context().Done()
		default:
			if name != "" {
				w.Header().Set(name, text)
			}
			w.WriteHeader(next.status)
			_, _ = io.WriteString(w, next.body)
		}
	}))
	doc, _ := value.Parse([]byte(format))
	backend := s.open(api.Options{URL: server.URL, Key: key, KeyName: "THE_KEY", Names: map[string]string{"sonnet": "big"}, Prices: map[string]api.Price{"big": {Input: 3, Output: 15}}})
	reply, err := backend.Complete(t.Context(), model.Request{Model: "sonnet", System: "Be exact.", Prompt: "Count.", Schema: schema.New(doc.(*value.Object)), Timeout: timeout})
	server.Close()
	return reply, bodies, err
}

func TestTheRequestHasTheServicesOwnForm(t *testing.T) {
	const shared = `{"type":"object","properties":{"n":{"type":"integer"},"mood":{"anyOf":[{"type":"string","enum":["glad"]},{"type":"null"}]},"note":`
	for name, want := range map[string]string{
		"anthropic": `"output_config":{"format":{"type":"json_schema","schema":` + shared + `{"type":"string"}},"required":["n","mood"],"additionalProperties":false}}}`,
		"openai": `"response_format":{"type":"json_schema","json_schema":{"name":"answer","strict":true,"schema":` + shared +
			`{"anyOf":[{"type":"string"},{"type":"null"}]}},"required":["n","mood","note"],"additionalProperties":false}}}`,
	} {
		s := services[name]
		reply, bodies, err := s.ask(t, closed, time.Minute, s.answer(`{"n":9007199254740993,"mood":null,"note":null}`, ""))
		if err != nil || string(reply.Answer) != `{"n":9007199254740993,"mood":null}` || *reply.CostUSD != 0.0045 || reply.Model != "big" {
			t.Errorf("%s: %s %+v, %v", name, reply.Answer, reply, err)
		}
		if !strings.Contains(bodies[0], want) || !strings.Contains(bodies[0], `"model":"big"`) || !strings.Contains(bodies[0], `\"maxLength\":9`) {
			t.Errorf("%s: %s", name, bodies[0])
		}
		// An open object would come back empty from a constraint that closes it.
		reply, bodies, _ = s.ask(t, `{"type":"object","properties":{"data":{"type":"object"}},"additionalProperties":false}`, time.Minute, s.answer("<think>so</think>```json\n{}```", ""))
		if strings.Contains(bodies[0], `"json_schema"`) || strings.Contains(bodies[0], `"json_object"`) != (name == "openai") || strings.TrimSpace(string(reply.Answer)) != "{}" {
			t.Errorf("%s: %s gave %s", name, bodies[0], reply.Answer)
		}
	}
}

func TestFaults(t *testing.T) {
	const none, now = model.Fault(-1), "Retry-After: 0"
	for name, s := range services {
		failed := func(status int, kind, message, header string) response {
			return response{status, fmt.Sprintf(s.failure, kind, message), header}
		}
		good := s.answer(`{"n":1,"mood":null}`, "")
		for _, c := range []struct {
			says      string
			fault     model.Fault
			requests  int
			responses []response
		}{
			{"", none, 4, []response{failed(429, "rate_limit_error", "slow", now), failed(529, "overloaded_error", "busy", "Retry-After-Ms: 1"), {0, "", ""}, good}},
			{"", none, 2, []response{failed(503, "api_error", "down", "Retry-After: Wed, 21 Oct 2015 07:28:00 GMT"), good}},
			{"", none, 2, []response{failed(400, "invalid_request_error", "Schema is too complex for compilation.", ""), good}},
			{"down, on each of 4 tries", model.BadRequest, 4, []response{failed(500, "api_error", "down", now)}},
			{"in 1h0m0s, would come after", model.BadRequest, 1, []response{failed(429, "rate_limit_error", "slow", "Retry-After: 3600")}},
			{"final", model.BadRequest, 1, []response{failed(500, "api_error", "final", "X-Should-Retry: false")}},
			{"credit", model.Unavailable, 1, []response{failed(429, "insufficient_quota", "none left", now)}},
			{"bad key $THE_KEY or $THE_KEY; check THE_KEY", model.Unavailable, 1, []response{failed(401, "authentication_error", "bad key "+key+" or sk-ma****6789.", "")}},
			{"too long", model.BadRequest, 1, []response{failed(400, "invalid_request_error", "too long", "")}},
			{"not pulled; check model.url, and say under model.names which model sonnet is", model.BadRequest, 1, []response{{404, `{"error":"not pulled"}`, ""}}},
			{"HTTP 307", model.BadRequest, 1, []response{{307, "", "Location: /elsewhere"}}},
			{"not in the format", model.BadRequest, 1, []response{{200, "<html>" + key, ""}}},
			{"cut off", model.BadAnswer, 1, []response{s.answer(`{"n":1,"mood":null}`, s.cut)}},
			{"refused the request: No.", model.BadRequest, 1, []response{s.answer("No.", s.refuse)}},
			{"timed out", model.Late, 1, []response{{-1, "", ""}}},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				reply, bodies, err := s.ask(t, closed, map[bool]time.Duration{true: time.Second, false: time.Minute}[c.fault == model.Late], c.responses...)
				failure := &model.Error{Fault: none}
				errors.As(err, &failure)
				if failure.Fault != c.fault || !strings.Contains(failure.Message, c.says) || strings.Contains(failure.Message, key) || len(bodies) != c.requests || (reply.Answer == nil) != (err != nil) {
					t.Errorf("want %q: fault %d after %d requests: %v", c.says, failure.Fault, len(bodies), err)
				}
			})
		}
	}
}

func TestWithoutAKeyTheServiceIsNotAsked(t *testing.T) {
	for name, s := range services {
		var failure *model.Error
		if _, err := s.open(api.Options{KeyName: "THE_KEY"}).Complete(t.Context(), model.Request{}); !errors.As(err, &failure) || failure.Fault != model.Unavailable {
			t.Errorf("%s: %v", name, err)
		}
	}
}
