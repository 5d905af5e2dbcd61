package recording_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/conductor/conductor/cmd/internal/recording"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/api"
	"github.com/conductor/conductor/runtime/value"
	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
)

const definitions = `
commands:
  city:
    description: Find the city.
    input: {text: string}
    output: {city: string}
    run: {model: {prompt: Name the city., maxAttempts: 3}}
    verify: {in_text: "input.text contains output.city"}
  city_or_text:
    description: Find the city, or else give the text.
    input: {text: string}
    output: {city: string}
    run: {model: {prompt: Name the city.}}
    fallbacks: [{expr: "{city: input.text}"}]
    verify: {in_text: "input.text contains output.city"}
  maybe:
    description: Find the city if there is one.
    input: {text: string}
    output: {found: bool}
    run:
      steps: [{as: one, command: city, input: "input", optional: true}]
      result: "{found: steps.one != nil}"
    fallbacks: [{expr: "{found: false}"}]
    verify: {any: "output.found || input.text != ''"}
  trip:
    description: Find each city, and the last of them.
    input: {texts: {type: array, items: {type: string}}}
    output: {cities: {type: array, items: {type: string}}, last: string}
    run:
      steps:
        - {as: stops, command: city, each: input.texts, input: "{text: item}"}
        - {as: end, command: city, input: "{text: 'End in ' + steps.stops[-1].city}"}
      result: "{cities: map(steps.stops, .city), last: steps.end.city}"
    verify: {all: "len(output.cities) == len(input.texts)"}
  judged:
    description: Give the text.
    input: {text: string}
    output: {city: string}
    run: {expr: "{city: input.text}"}
    fallbacks: [{expr: "{city: 'Oslo'}"}]
    verify: {is_city: {judge: It is a city.}}
`

const (
	toOslo = `{"text": "To Oslo or Bergen"}`
	oslo   = `{"city":"Oslo"}`
	bergen = `{"city":"Bergen"}`
	paris  = `{"city":"Paris"}`
)

func answers(all ...string) *mock.Model { return &mock.Model{Answers: all} }

func runtimeOn(t *testing.T, defs string, backend model.Backend) *runtime.Runtime {
	t.Helper()
	rt, err := runtime.New(runtime.Options{Registries: mock.Registries(t, defs), Model: backend, Repeatable: true})
	expect.NoError(t, err)
	return rt
}

func open(t *testing.T, o recording.Options) *recording.Folder {
	t.Helper()
	folder, err := recording.Open(o)
	expect.NoError(t, err)
	t.Cleanup(folder.Close)
	return folder
}

func recorder(t *testing.T, dir string, live model.Backend) *runtime.Runtime {
	return runtimeOn(t, definitions, open(t, recording.Options{Dir: dir}).Wrap(live))
}

func replayer(t *testing.T, dir, defs string) *runtime.Runtime {
	return runtimeOn(t, defs, open(t, recording.Options{Dir: dir, Replay: true}).Wrap(nil))
}

func solve(t *testing.T, rt *runtime.Runtime, name, input string) runtime.Result {
	t.Helper()
	result, err := rt.Solve(t.Context(), name, []byte(input))
	if err != nil {
		t.Error(err)
	}
	return result
}

func same(t *testing.T, got, want runtime.Result) {
	t.Helper()
	if !want.OK || !bytes.Equal(value.Encode(got), value.Encode(want)) {
		t.Errorf("got %s\nwant %s", value.Encode(got), value.Encode(want))
	}
}

func fails(t *testing.T, got runtime.Result, code runtime.Code, feedback string) {
	t.Helper()
	if got.Code != code || !strings.Contains(got.Verdict.Feedback, feedback) {
		t.Errorf("got %s, want %s with %q", value.Encode(got), code, feedback)
	}
}

// recorded returns a folder with one recording, and that file's path and text.
func recorded(t *testing.T) (dir, path, text string) {
	dir = t.TempDir()
	solve(t, recorder(t, dir, answers(oslo)), "city", toOslo)
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	data, err := os.ReadFile(paths[0])
	expect.NoError(t, err)
	return dir, paths[0], string(data)
}

func TestARetryWithTheSameFeedbackReplays(t *testing.T) {
	dir := t.TempDir()
	live := solve(t, recorder(t, dir, answers(paris, paris, oslo)), "city", toOslo)
	same(t, solve(t, replayer(t, dir, definitions), "city", toOslo), live)
}

func TestIdenticalElementsKeepTheirOwnAnswers(t *testing.T) {
	const twice = `{"texts": ["To Oslo or Bergen", "To Oslo or Bergen"]}`
	dir := t.TempDir()
	live := solve(t, recorder(t, dir, answers(oslo, bergen, oslo, bergen)), "trip", twice)
	if !strings.Contains(string(live.Output), "Oslo") || !strings.Contains(string(live.Output), "Bergen") {
		t.Errorf("the elements shared an answer: %s", live.Output)
	}
	same(t, solve(t, replayer(t, dir, definitions), "trip", twice), live)
}

func TestRecordingReusesWhatItHas(t *testing.T) {
	dir, _, _ := recorded(t)
	if got := solve(t, recorder(t, dir, answers(bergen)), "city", toOslo); string(got.Output) != oslo {
		t.Errorf("got %s", got.Output)
	}
}

func TestAnOutageIsNotRecorded(t *testing.T) {
	dir := t.TempDir()
	solve(t, recorder(t, dir, answers()), "city", toOslo)
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestAnAnswerThatIsNotUTF8IsNotMended(t *testing.T) {
	const input = `{"text": "Osl\ufffd"}`
	dir := t.TempDir()
	solve(t, recorder(t, dir, answers("{\"city\":\"Osl\xff\"}")), "city", input)
	fails(t, solve(t, replayer(t, dir, definitions), "city", input), runtime.Rejected, "UTF-8")
}

func TestNothingHidesAMissingRecording(t *testing.T) {
	rt := replayer(t, t.TempDir(), definitions)
	for _, name := range []string{"city_or_text", "maybe", "judged"} {
		got := solve(t, rt, name, toOslo)
		fails(t, got, runtime.NotRecorded, "has no recordings")
		if got.Via != name {
			t.Errorf("%s went on to %s", name, got.Via)
		}
	}
}

func TestAChangeIsShown(t *testing.T) {
	dir, _, _ := recorded(t)
	for change, want := range map[string]string{
		"Name the town.":                   `and is now "Name the town.`,
		"Name the city., temperature: 0.5": `the sampling was "{}"`,
		"Name the city., system: Be brief": `and is now "Be brief`,
	} {
		rt := replayer(t, dir, strings.Replace(definitions, "Name the city.", change, 1))
		fails(t, solve(t, rt, "city", toOslo), runtime.NotRecorded, want)
	}
}

func TestAServerShowsNoOtherPrompt(t *testing.T) {
	dir, _, _ := recorded(t)
	rt := runtimeOn(t, definitions, open(t, recording.Options{Dir: dir, Replay: true, Shared: true}).Wrap(nil))
	if got := solve(t, rt, "city", `{"text": "To Rome"}`); strings.Contains(got.Verdict.Feedback, "Oslo") {
		t.Error(got.Verdict.Feedback)
	}
}

func TestTodaysRulesCheckARecordedAnswer(t *testing.T) {
	dir, _, _ := recorded(t)
	stricter := strings.NewReplacer("contains output.city", "endsWith output.city", "maxAttempts: 3", "maxAttempts: 1")
	if got := solve(t, replayer(t, dir, stricter.Replace(definitions)), "city", toOslo); got.OK {
		t.Errorf("got %s", got.Output)
	}
}

func TestADamagedRecordingIsNamedAndKept(t *testing.T) {
	dir, path, text := recorded(t)
	for _, damaged := range []string{
		"", "null", "{}", text[:len(text)/2], "<<<<<<< HEAD\n" + text, text + text,
		strings.Replace(text, "Name the city", "Name the town", 1),
		strings.Replace(text, `"answer"`, `"said"`, 1),
		strings.Replace(text, `"format": 1`, `"format": 2`, 1),
		strings.Replace(text, "0.01", "-5", 1),
	} {
		expect.NoError(t, os.WriteFile(path, []byte(damaged), 0o600))
		fails(t, solve(t, recorder(t, dir, answers(oslo)), "city_or_text", toOslo), runtime.NotRecorded, path)
	}
}

func TestARecordingAsWindowsSavesIt(t *testing.T) {
	dir, path, text := recorded(t)
	rt := replayer(t, dir, definitions)
	want := solve(t, rt, "city", toOslo)
	expect.NoError(t, os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")), 0o600))
	same(t, solve(t, rt, "city", toOslo), want)
}

// together holds each request until all have come.
type together struct {
	model.Backend
	all *sync.WaitGroup
}

func (b together) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	b.all.Done()
	b.all.Wait()
	return b.Backend.Complete(ctx, request)
}

func TestWritersAtOnceAgreeWithTheReplay(t *testing.T) {
	dir := t.TempDir()
	results := make([]runtime.Result, 4)
	var asking, running sync.WaitGroup
	asking.Add(len(results))
	for i := range results {
		rt := recorder(t, dir, together{answers([]string{oslo, bergen}[i%2]), &asking})
		running.Go(func() { results[i] = solve(t, rt, "city", toOslo) })
	}
	running.Wait()
	want := solve(t, replayer(t, dir, definitions), "city", toOslo)
	for _, got := range results {
		same(t, got, want)
	}
}

// completion is a model that needs a second attempt for Oslo, and puts a fence around its answers.
func completion(request []byte) string {
	answer := bergen
	if bytes.Contains(request, []byte("To Oslo")) {
		answer = paris
	}
	if bytes.Contains(request, []byte("was refused")) {
		answer = oslo
	}
	content := value.Encode("```json\n" + answer + "\n```")
	return fmt.Sprintf(`{"choices":[{"message":{"content":%s}}],"usage":{"total_tokens":9,"cost":0.5e-2}}`, content)
}

// export runs a command, and returns its result, the requests that it lacked, and a reply to each.
func export(t *testing.T, dir, name, input string) (result runtime.Result, replies []string) {
	path := filepath.Join(t.TempDir(), "requests.jsonl")
	folder := open(t, recording.Options{Dir: dir, Replay: true, Export: path})
	result = solve(t, runtimeOn(t, definitions, folder.Wrap(nil)), name, input)
	data, err := os.ReadFile(path)
	expect.NoError(t, err)
	for line := range bytes.Lines(data) {
		var request struct {
			ID   string `json:"custom_id"`
			Body json.RawMessage
		}
		expect.NoError(t, json.Unmarshal(line, &request))
		const reply = `{"custom_id":%q,"response":{"status_code":200,"body":%s},"error":null}`
		replies = append(replies, fmt.Sprintf(reply, request.ID, completion(request.Body)))
	}
	return result, replies
}

func importLines(t *testing.T, dir string, lines ...string) (recording.Imported, string) {
	path := filepath.Join(t.TempDir(), "replies.jsonl")
	expect.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\r\n")), 0o600))
	var log strings.Builder
	done, err := recording.Import(t.Context(), dir, path, &log)
	expect.NoError(t, err)
	return done, log.String()
}

func TestExportAndImportFinishAPipelineAsALiveRunDoes(t *testing.T) {
	const trip = `{"texts": ["To Oslo", "To Bergen"]}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = io.WriteString(w, completion(body))
	}))
	defer server.Close()
	live := solve(t, runtimeOn(t, definitions, api.OpenAI(api.Options{URL: server.URL})), "trip", trip)

	dir := t.TempDir()
	for round, want := range []int{2, 1, 1} { // both elements, the retry, and the step that needs them
		_, replies := export(t, dir, "trip", trip)
		if done, log := importLines(t, dir, replies...); done != (recording.Imported{Added: want}) {
			t.Fatalf("round %d: %+v %s", round+1, done, log)
		}
	}
	got, _ := export(t, dir, "trip", trip)
	same(t, got, live)
}

func TestImportNamesABadLineAndGoesOn(t *testing.T) {
	dir := t.TempDir()
	_, replies := export(t, dir, "city", toOslo)
	good := replies[0]
	done, log := importLines(t, dir,
		good[:50],
		strings.Replace(good, ":200", ":500", 1),
		strings.Replace(good, "null", `{"code":"batch_expired"}`, 1),
		strings.Replace(good, "choices", "output", 1),
		`{"custom_id":"../other"}`,
		`{"custom_id":"000000000000000000000000"}`,
		good, good)
	if done != (recording.Imported{Added: 1, Known: 1, Failed: 6}) || !strings.Contains(log, ":3: the request failed") {
		t.Errorf("got %+v and %s", done, log)
	}
}

func TestAnImportedRefusalEndsTheRounds(t *testing.T) {
	dir := t.TempDir()
	_, replies := export(t, dir, "city", toOslo)
	importLines(t, dir, strings.Replace(replies[0], `"content"`, `"refusal"`, 1))
	got, _ := export(t, dir, "city", toOslo)
	fails(t, got, runtime.Backend, "the model refused")
}
