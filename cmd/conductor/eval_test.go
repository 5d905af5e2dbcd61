package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
)

// labels has, for each text, what a model answers at first, and what it answers after a refusal.
var labels = []struct{ text, first, second string }{
	{"right", "bug", "bug"},
	{"mended", "crash", "bug"},
	{"unseen", "other", "other"},
	{"stubborn", "crash", "crash"},
}

func labellingModel(w http.ResponseWriter, r *http.Request) {
	request := mock.Body(r)
	for _, l := range labels {
		if !strings.Contains(request, `\"text\":\"`+l.text) {
			continue
		}
		label := l.first
		if strings.Contains(request, "was refused") {
			label = l.second
		}
		answer := mock.Quote(`{"category":"` + label + `"}`)
		_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"content":%s}}],"usage":{"prompt_tokens":100}}`, answer)
	}
}

func TestEvalJudgesBothSidesByTheExpectedValues(t *testing.T) {
	t.Parallel()
	var cases strings.Builder
	for _, l := range labels {
		const format = `{"input": {"text": %q, "categories": ["bug", "other"]}, "output": {"category": "bug"}}`
		fmt.Fprintf(&cases, format+"\n", l.text)
	}
	s := newSandbox(t)
	s.write("cases.jsonl", cases.String())
	const config = "model: {backend: openai, url: %q, prices: {sonnet: {input: 10, output: 10}}}"
	s.write("home/config.yaml", fmt.Sprintf(config, network.API(t, labellingModel).URL))

	cmd := s.command("conductor", "eval", "categorize", "--cases", "cases.jsonl", "--json")
	cmd.Stderr = s.logTo("stderr")
	out, err := cmd.Output()
	progress := s.read("stderr")
	const estimate = "4 cases: about 8 model calls, and at most 16\n"
	if err != nil || !strings.HasPrefix(progress, estimate) || !strings.HasSuffix(progress, "4 of 4 done\n") {
		t.Fatalf("%v: %s", err, progress)
	}
	type side struct {
		Right           struct{ Count int }
		WrongLines      []int
		Refused, Errors int
		CostUSD         float64
	}
	report := expect.One(t, expect.Decode[[]struct{ Naive, Loop side }](t, string(out)))
	expect.Equal(t, "the plain side", fmt.Sprint(report.Naive), "{{1} [2 3 4] 0 0 0.004}")
	expect.Equal(t, "the loop's side", fmt.Sprint(report.Loop), "{{2} [3] 1 0 0.007}")
	expect.Equal(t, "what was recorded as use", s.read("home/telemetry.jsonl"), "")
	expect.Has(t, s.attempt("eval", "--dry-run"), "56 cases: about 144 model calls")
}

func TestTheKeyGoesOnlyWhereItIsSent(t *testing.T) {
	t.Parallel()
	credentials := make(chan string, 3)
	api := network.API(t, func(w http.ResponseWriter, r *http.Request) {
		credentials <- r.Header.Get("X-Api-Key") + r.Header.Get("Authorization") + r.Header.Get("X-Team")
		_, _ = fmt.Fprint(w, `{"type":"message","content":[{"type":"text","text":"{\"category\":\"bug\"}"}],`+
			`"stop_reason":"end_turn","usage":{"input_tokens":9,"output_tokens":9}}`)
	})
	other := network.API(t, nil)
	for _, c := range []struct{ file, config, variable, want string }{
		{"c.json", `{"model": {"backend": "anthropic", "url": "URL"}}`, "CONDUCTOR_BACKEND=", ""},
		{"c.cue", `model: {backend: "anthropic", url: "URL", keyEnv: "MINE"}`, "MINE=own", "own"},
		{"c.yaml", `model: {backend: openai, url: "` + other.URL + `"}`, "CONDUCTOR_BACKEND=anthropic", "usual"},
		{"c.yaml", `model: {backend: anthropic}`, "ANTHROPIC_AUTH_TOKEN=token", "Bearer token"},
		{"c.yaml", `model: {backend: anthropic, url: "URL"}`, "ANTHROPIC_AUTH_TOKEN=token", ""},
		{"c.yaml", `model: {backend: anthropic}`, "ANTHROPIC_CUSTOM_HEADERS=X-Team: docs", "usualdocs"},
	} {
		s := newSandbox(t)
		s.setenv("ANTHROPIC_API_KEY=usual", "ANTHROPIC_BASE_URL="+api.URL, c.variable)
		s.write(c.file, strings.Replace(c.config, "URL", api.URL, 1))
		expect.Has(t, s.run("--config", c.file, "run", "categorize", categorize), `"ok":true`, `"costUsd":0.000108`)
		expect.Equal(t, "the credentials of "+c.config, <-credentials, c.want)
	}
	other.ExpectNothing(t)
}
