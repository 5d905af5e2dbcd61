package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/api"
)

// outcome is how a request should end, and after how many tries.
type outcome struct {
	fault    model.Fault
	requests int
	says     string
}

func answered(requests int) outcome { return outcome{fault: noFault, requests: requests} }

func (s service) expect(t *testing.T, name string, want outcome, responses ...response) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		got := s.ask(t, closed, responses...)
		said := fmt.Sprint(got.err)
		if faultOf(got.err) != want.fault || len(got.bodies) != want.requests || !strings.Contains(said, want.says) {
			t.Errorf("got fault %d after %d requests (%s), want %+v", faultOf(got.err), len(got.bodies), said, want)
		}
		if strings.Contains(said, key) {
			t.Errorf("the key is in %q", said)
		}
		if (got.Answer == nil) != (got.err != nil) {
			t.Errorf("the answer is %q and the error %v", got.Answer, got.err)
		}
	})
}

func TestFaults(t *testing.T) {
	for name, s := range services {
		t.Run(name, s.testFaults)
	}
}

func (s service) testFaults(t *testing.T) {
	failed := func(status int, kind, message string) response {
		return reply(status, fmt.Sprintf(s.failure, kind, message))
	}
	good := s.answer(`{"n":1,"mood":null}`, "")
	slow := failed(429, "rate_limit_error", "slow")

	s.expect(t, "three faults that pass", answered(4),
		slow.with(atOnce), failed(529, "overloaded_error", "busy").with("Retry-After-Ms: 1"), reply(dropped, ""), good)
	s.expect(t, "a date that is past", answered(2), // the clock of synctest starts in 2000
		failed(503, "api_error", "down").with("Retry-After: Thu, 21 Oct 1999 07:28:00 GMT"), good)
	s.expect(t, "a schema that is refused", answered(2),
		failed(400, "invalid_request_error", "Schema is too complex for compilation."), good)
	s.expect(t, "a fault that lasts", outcome{model.BadRequest, 4, "down, on each of 4 tries"},
		failed(500, "api_error", "down").with(atOnce))
	s.expect(t, "a long wait", outcome{model.BadRequest, 1, "in 1h0m0s, would come after"},
		slow.with("Retry-After: 3600"))
	s.expect(t, "told not to retry", outcome{model.BadRequest, 1, "final"},
		failed(500, "api_error", "final").with("X-Should-Retry: false"))
	s.expect(t, "no quota", outcome{model.Unavailable, 1, "credit"},
		failed(429, "insufficient_quota", "none left").with(atOnce))
	s.expect(t, "a bad key", outcome{model.Unavailable, 1, "bad key $THE_KEY or $THE_KEY; check THE_KEY"},
		failed(401, "authentication_error", "bad key "+key+" or sk-ma****6789."))
	s.expect(t, "a bad request", outcome{model.BadRequest, 1, "too long"},
		failed(400, "invalid_request_error", "too long"))
	s.expect(t, "an unknown model",
		outcome{model.BadRequest, 1, "not pulled; check model.url, and say under model.names which model sonnet is"},
		reply(404, `{"error":"not pulled"}`))
	s.expect(t, "a redirect", outcome{model.BadRequest, 1, "HTTP 307"}, reply(307, "").with("Location: /elsewhere"))
	s.expect(t, "a web page", outcome{model.BadRequest, 1, "not in the format"}, reply(200, "<html>"+key))
	s.expect(t, "the output limit", outcome{model.BadAnswer, 1, "cut off"}, s.answer(`{"n":1,"mood":null}`, s.cutOff))
	s.expect(t, "a refusal", outcome{model.BadRequest, 1, "refused the request: No."}, s.answer("No.", "refusal"))
	s.expect(t, "silence", outcome{model.Late, 1, "timed out"}, reply(hangs, ""))
}

func TestFaultsOfServersThatFollowOpenAI(t *testing.T) {
	s := openAI
	good := completion(quote(right), "null")
	loading := reply(503, `{"error":{"code":503,"message":"Loading model"}}`).with(atOnce)

	s.expect(t, "a model that loads for long", answered(5), loading, loading, loading, loading, good)
	s.expect(t, "a delay in a list", outcome{model.BadRequest, 1, "quota; the next try, in 1h0m0s"},
		reply(429, `[{"error":{"code":429,"message":"quota","details":[{},{"retryDelay":"3600s"}]}}]`))
	s.expect(t, "a bad key as 400", outcome{model.Unavailable, 1, "check THE_KEY"},
		reply(400, `[{"error":{"message":"API key not valid."}}]`))
	s.expect(t, "an error with status 200", answered(2), reply(200, `{"error":{"code":502,"message":"down"}}`), good)
	s.expect(t, "an error in the choice", outcome{model.BadRequest, 1, "HTTP 403: flagged"},
		reply(200, `{"choices":[{"error":{"code":403,"message":"flagged"}}]}`))
	s.expect(t, "an answer that broke off", answered(2),
		reply(200, `{"choices":[{"finish_reason":"error","message":{"content":"{"}}]}`), good)
	s.expect(t, "a server out of room", answered(2), reply(200, `{"choices":[{"finish_reason":"abort"}]}`), good)
	s.expect(t, "an empty answer", outcome{model.Transient, 1, "empty"}, completion("null", "null"))
	s.expect(t, "an echo of the key", outcome{model.BadRequest, 1, "repeats the key"},
		completion(quote(`{"n":"`+key+`"}`), "null"))
	s.expect(t, "the provider's own words", answered(2),
		reply(400, `{"error":{"message":"Provider error","metadata":{"raw":"Invalid schema"}}}`), good)
	s.expect(t, "credit that is held back", answered(2),
		reply(402, `{"error":{"message":"in flight"}}`).with(atOnce), good)
	s.expect(t, "no credit", outcome{model.Unavailable, 1, "credit"}, reply(402, `{"error":{"message":"none"}}`))
	s.expect(t, "a project's cap", outcome{model.Unavailable, 1, "spending limits"},
		reply(429, `{"error":{"code":"project_spend_limit_exceeded"}}`))
	s.expect(t, "an answer that is no JSON", outcome{model.BadAnswer, 1, "not JSON"},
		reply(400, `{"error":{"code":"json_validate_failed","message":"off schema"}}`))
	s.expect(t, "a full context", outcome{model.BadRequest, 1, "larger context"},
		reply(400, `{"error":{"message":"exceeds the available context size"}}`))
}

func TestAnthropicsOwnFaults(t *testing.T) {
	s := anthropic
	const capped = `{"type":"error","error":{"message":"cap","details":{"error_code":"enforced_spend_limit_reached"}}}`
	s.expect(t, "a monthly cap", outcome{model.Unavailable, 1, "spending limits"}, reply(429, capped))
	s.expect(t, "a schema that was not kept", outcome{model.Transient, 1, "schema"},
		message(textBlock(right), "schema_enforcement_failed", "null"))
	s.expect(t, "an unknown ending", outcome{model.BadAnswer, 1, "pause_turn"},
		message(textBlock(right), "pause_turn", "null"))
}

func TestWithoutAKeyTheServiceIsNotAsked(t *testing.T) {
	for name, s := range services {
		backend := s.open(api.Options{KeyName: "THE_KEY"})
		backend = api.WithTransport(backend, transportFunc(func(*http.Request) (*http.Response, error) {
			t.Errorf("%s was asked", name)
			return nil, http.ErrNotSupported
		}))
		if _, err := backend.Complete(t.Context(), model.Request{}); faultOf(err) != model.Unavailable {
			t.Errorf("%s: %v", name, err)
		}
	}
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestASecretInTheAddressIsNotRepeated(t *testing.T) {
	const secret = "AbCd1234EfGh5678IjKl"
	respond := func(r *http.Request, _ string) response { return reply(404, "no route for "+r.RequestURI) }
	backend := openAI.serve(t, api.Options{URL: address + "/v1?key=" + secret}, respond)
	_, err := backend.Complete(t.Context(), request("m", "Count."))
	said := fmt.Sprint(err)
	if strings.Contains(said, secret) || !strings.Contains(said, "no route for /v1/chat/completions?key=") {
		t.Error(said)
	}
}
