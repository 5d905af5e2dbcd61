package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestEvalJudgesBothSidesByTheExpectedValues(t *testing.T) {
	t.Parallel()
	// Asked plainly, this model gives the first label. In the loop it gives the second after a refusal.
	labels := map[string][2]string{"right": {"bug", "bug"}, "mended": {"crash", "bug"}, "unseen": {"other", "other"}, "stubborn": {"crash", "crash"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		for text, given := range labels {
			if strings.Contains(string(body), `\"text\":\"`+text) {
				answer := quoted(`{"category":"` + given[strings.Count(string(body), "was refused")] + `"}`)
				_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"content":%s}}],"usage":{"prompt_tokens":100}}`, answer)
			}
		}
	}))
	defer server.Close()
	s, cases := newSandbox(t), ""
	for _, text := range []string{"right", "mended", "unseen", "stubborn"} {
		cases += `{"input": {"text": "` + text + `", "categories": ["bug", "other"]}, "output": {"category": "bug"}}` + "\n"
	}
	s.write("cases.jsonl", cases)
	s.write("home/config.yaml", "model: {backend: openai, url: '"+server.URL+"', prices: {sonnet: {input: 10, output: 10}}}")
	cmd := s.command("conductor", "eval", "categorize", "--cases", "cases.jsonl", "--json")
	cmd.Stderr = s.logTo("stderr")
	out, err := cmd.Output()
	if said := s.read("stderr"); err != nil || !strings.HasPrefix(said, "4 cases: about 8 model calls, and at most 16\n") || !strings.HasSuffix(said, "4 of 4 done\n") {
		t.Fatalf("%v: %s", err, said)
	}
	type side struct {
		Right           struct{ Count int }
		WrongLines      []int
		Refused, Errors int
		CostUSD         float64
	}
	got := fmt.Sprint(decode[[]struct{ Naive, Loop side }](t, string(out)))
	if want := "[{{{1} [2 3 4] 0 0 0.004} {{2} [3] 1 0 0.007}}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if s.read("home/telemetry.jsonl") != "" {
		t.Error("an eval was recorded as use")
	}
	dry, _ := s.command("conductor", "eval", "--dry-run").CombinedOutput()
	mustHold(t, string(dry), "56 cases: about 128 model calls")
}

func TestTheKeyGoesOnlyWhereItIsSent(t *testing.T) {
	t.Parallel()
	keys := make(chan string, 3)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		keys <- r.Header.Get("X-Api-Key") + r.Header.Get("Authorization") + r.Header.Get("X-Team")
		_, _ = fmt.Fprint(w, `{"type":"message","content":[{"type":"text","text":"{\"category\":\"bug\"}"}],"stop_reason":"end_turn","usage":{"input_tokens":9,"output_tokens":9}}`)
	}))
	defer server.Close()
	for _, c := range [][5]string{
		{"c.json", `{"model": {"backend": "anthropic", "url": "URL"}}`, "", ""},
		{"c.cue", `model: {backend: "anthropic", url: "URL", keyEnv: "MINE"}`, "", "own"},
		{"c.yaml", `model: {backend: openai, url: "http://127.0.0.1:1"}`, "anthropic", "usual"},
		{"c.yaml", `model: {backend: anthropic}`, "", "Bearer token", "ANTHROPIC_AUTH_TOKEN=token"},
		{"c.yaml", `model: {backend: anthropic, url: "URL"}`, "", "", "ANTHROPIC_AUTH_TOKEN=token"},
		{"c.yaml", `model: {backend: anthropic}`, "", "usualdocs", "ANTHROPIC_CUSTOM_HEADERS=X-Team: docs"},
	} {
		s := newSandbox(t)
		s.env = append(s.env, "ANTHROPIC_API_KEY=usual", "MINE=own", "ANTHROPIC_BASE_URL="+server.URL, "CONDUCTOR_BACKEND="+c[2])
		s.env = append(s.env, cmp.Or(c[4], "NOTHING="))
		s.write(c[0], strings.Replace(c[1], "URL", server.URL, 1))
		mustHold(t, s.output("conductor", "--config", c[0], "run", "categorize", categorize), `"ok":true`, `"costUsd":0.000108`)
		if key := <-keys; key != c[3] {
			t.Errorf("%s: the key was %q, want %q", c[0], key, c[3])
		}
	}
}
