package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
)

// checkerServer speaks chat completions, and has a context of 6,000 bytes.
type checkerServer struct {
	mu    sync.Mutex
	asked []string
}

func (c *checkerServer) serve(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model    string
		Messages []struct{ Content string }
	}
	_ = json.Unmarshal([]byte(mock.Body(r)), &request)
	c.mu.Lock()
	c.asked = append(c.asked, request.Model)
	c.mu.Unlock()
	answer := `{"summary": "The pool is shut."}`
	prompt := request.Messages[1].Content
	if len(prompt) > 6000 {
		http.Error(w, `{"error":{"message":"the request exceeds the available context size"}}`, http.StatusBadRequest)
		return
	}
	if strings.Contains(prompt, `"statements"`) {
		answer = mock.Verdicts(prompt)
	}
	_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"content":%s}}]}`, mock.Quote(answer))
}

func withChecker(t *testing.T, settings string) (*sandbox, *checkerServer) {
	t.Helper()
	s, server := newSandbox(t), &checkerServer{}
	url := network.API(t, server.serve).URL
	s.write("home/config.yaml", fmt.Sprintf("model: {backend: openai, url: %q, %s}", url, settings))
	return s, server
}

func TestWhichModelChecks(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ settings, variable, want string }{
		{"names: {sonnet: big, haiku: small}", "CONDUCTOR_CHECKER=", "big small"},
		{"names: {sonnet: big}", "CONDUCTOR_CHECKER=", "big big"},
		{"names: {'*': big}, checker: strict", "CONDUCTOR_CHECKER=", "big strict"},
		{"names: {sonnet: big, opus: huge}, checker: off", "CONDUCTOR_CHECKER=opus", "big huge"},
		{"names: {sonnet: big}, checker: off", "CONDUCTOR_CHECKER=", "big"},
		{"checker: strict", "CONDUCTOR_CHECKER=OFF", "sonnet"},
	} {
		s, server := withChecker(t, c.settings)
		s.setenv(c.variable)
		expect.Has(t, s.run("summarize", `{"text": "The pool is shut. Its roof leaks."}`), `"ok":true`)
		expect.Equal(t, c.settings+" "+c.variable, strings.Join(server.asked, " "), c.want)
	}
}

func TestALongSourceIsReplayedInTheSameParts(t *testing.T) {
	t.Parallel()
	s, _ := withChecker(t, "")
	s.write("in.json", `{"text": "`+strings.Repeat("The gym is open. ", 1000)+`The pool is shut."}`)
	verify := []string{"verify", "summarize", "@in.json", `{"summary": "The pool is shut."}`, "--explain"}
	recorded := s.run(append(verify, "--record", "kept")...)
	expect.Has(t, recorded, `"start":17000,"end":17016`)
	s.write("home/config.yaml", "{}")
	expect.Equal(t, "the replay", s.run(append(verify, "--replay", "kept")...), recorded)
}

func TestVerifyWorksWithNoModel(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.setenv("CONDUCTOR_CLAUDE=absent")
	expect.Has(t,
		s.run("verify", "summarize", `{"text": "The bridge is not safe."}`, `{"summary": "The bridge is safe."}`),
		`"skipped":["supported"]},"unchecked":["summary"],"modelCalls":0`)
}

func TestDoctorTriesAChosenChecker(t *testing.T) {
	t.Parallel()
	s, server := withChecker(t, "")
	expect.Has(t, expect.Line(t, s.run("doctor"), "checker"), "warning",
		"it failed 2 of 6 known cases: it refused a true summary, refused a right total. Set model.checker")

	server.asked = nil
	s.setenv("CONDUCTOR_CHECKER=off")
	expect.Has(t, expect.Line(t, s.run("doctor"), "checker"), "ok", "off")
	expect.Equal(t, "the requests", len(server.asked), 0)

	s = newSandbox(t)
	expect.Has(t, expect.Line(t, s.run("doctor"), "checker"), "ok", "haiku, not asked")
	expect.Equal(t, "the requests", s.modelCalls(), 0)
}
