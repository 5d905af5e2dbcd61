package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/conductor/conductor/testdata/support/expect"
)

const resumedDefs = `
x-total: &total
  description: Read the total.
  input: {text: string}
  output: {total: number}
commands:
  positive: {<<: *total, run: {expr: '{total: 1}'}, verify: {above: output.total > 0}}
  unrelated: {<<: *total, run: {expr: '{total: 2}'}, verify: {two: output.total == 2}}
  read:
    <<: *total
    run: {model: {prompt: The prompt.}}
    fallbacks: [{expr: '{total: sum(numbers(input.text))}'}]
    verify:
      found: {rule: 'grounded(output, input.text)', description: For people.}
      fits: satisfies('positive', input, output)
  pipe:
    <<: *total
    run: {steps: [{as: a, command: read, input: input}], result: steps.a}
    verify: {same: output == steps.a}
`

// totals is a model that reads 12, or refuses its key while it is down.
type totals struct {
	down  atomic.Bool
	calls atomic.Int32
}

func (m *totals) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	if m.down.Load() {
		http.Error(w, "bad key", http.StatusUnauthorized)
		return
	}
	m.calls.Add(1)
	_, _ = io.WriteString(w, `{"choices":[{"message":{"content":"{\"total\":12}"},"finish_reason":"stop"}]}`)
}

func newBatch(t *testing.T, lines string) (*sandbox, *totals) {
	s, m := newSandbox(t), &totals{}
	const config = "model: {backend: openai, url: %q, maxTokens: 20, maxCalls: 4, names: {sonnet: small}}"
	s.write("home/config.yaml", fmt.Sprintf(config, network.Serve(t, m).URL))
	s.write("home/defs/a.yaml", resumedDefs)
	s.write("in.jsonl", lines)
	return s, m
}

var resumePipe = []string{"run", "pipe", "--batch", "in.jsonl", "--resume"}

func TestResumeKeepsAnAnswerOnlyWhileAllThatMadeItIsUnchanged(t *testing.T) {
	t.Parallel()
	s, m := newBatch(t, `{"text": "Total 12"}`)
	s.run(resumePipe...)
	for _, c := range []struct {
		file, old, new string
		kept           bool
	}{
		{"defs/a.yaml", "For people.", "For anyone.", true},
		{"defs/a.yaml", "output.total == 2", "output.total >= 2", true},
		{"config.yaml", "maxCalls: 4", "maxCalls: 2", true},
		{"defs/a.yaml", "The prompt.", "Another prompt.", false},
		{"defs/a.yaml", "grounded(output, ", "grounded(output.total, ", false},
		{"defs/a.yaml", "output.total > 0", "output.total > 0.5", false},
		{"config.yaml", "maxTokens: 20", "maxTokens: 2000", false},
		{"config.yaml", "small", "large", false},
	} {
		s.write("home/"+c.file, strings.Replace(s.read("home/"+c.file), c.old, c.new, 1))
		before := m.calls.Load()
		out := s.run(resumePipe...)
		if strings.Contains(out, `"modelCalls":0`) != c.kept || (m.calls.Load() == before) != c.kept {
			t.Errorf("after %q: kept should be %t: %s", c.new, c.kept, out)
		}
	}
}

func TestResumeTriesAgainWhatAnOutageDecided(t *testing.T) {
	t.Parallel()
	s, m := newBatch(t, `{"text": "Order 7, total 12"}`+"\n"+`{"text": "Total 12"}`)
	m.down.Store(true)
	missed, rescued, _ := strings.Cut(s.result(resumePipe...), "\n")
	expect.Has(t, missed, `"code":"backend"`, "bad key")
	expect.Has(t, rescued, `"ok":true`, `"outage":"the model call failed: HTTP 401`)
	m.down.Store(false)
	expect.Lacks(t, s.run(resumePipe...), "outage")
	expect.Equal(t, "the model calls", m.calls.Load(), 2)
}

func TestAJournalEndsWithoutAnotherBatch(t *testing.T) {
	t.Parallel()
	s, _ := newBatch(t, `{"text": "Total 12"}`)
	journals := func() []string {
		paths, _ := filepath.Glob(filepath.Join(s.dir, "home", "batches", "*"))
		return paths
	}
	s.run(resumePipe...)
	expect.NoError(t, os.Chtimes(expect.One(t, journals()), time.Time{}, time.Now().AddDate(0, 0, -8)))
	s.run("version")
	if len(journals()) != 0 {
		t.Error("a journal outlived its week")
	}
	s.run(resumePipe...)
	expect.Has(t, s.run("log", "--prune", "1h"), "0 batch lines")
	expect.Has(t, s.run("log", "--prune", "0s"), "1 batch line ")
	if len(journals()) != 0 {
		t.Error("a journal outlived a prune")
	}
}
