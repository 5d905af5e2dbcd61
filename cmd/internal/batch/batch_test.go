package batch_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/conductor/conductor/cmd/internal/batch"
	"github.com/conductor/conductor/cmd/internal/batch/source"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/registry"
)

const definition = `commands:
  repeat:
    description: Says a word again.
    input: {word: string}
    output: {word: string}
    run:
      model: {prompt: "<<{{ input.word }}>>"}
    verify:
      same: output.word == input.word
    examples:
      - {input: {word: a}, output: {word: a}}
`

// parrot is a model that takes a millisecond for each letter of the word that it repeats.
type parrot struct{ calls atomic.Int32 }

func (p *parrot) Complete(_ context.Context, request model.Request) (model.Reply, error) {
	p.calls.Add(1)
	_, word, _ := strings.Cut(request.Prompt, "<<")
	word, _, _ = strings.Cut(word, ">>")
	time.Sleep(time.Duration(len(word)) * time.Millisecond)
	return model.Reply{Answer: fmt.Appendf(nil, `{"word":%q}`, word)}, nil
}

type fixture struct {
	*testing.T
	dir   string
	model parrot
	log   strings.Builder
	// name is that of the source, and read reads it if it is a document.
	name string
	read document.Reader
}

// run runs a batch, and returns a summary of each line of its output.
func (f *fixture) run(lines, fingerprint string, resume bool) ([]string, error) {
	f.Helper()
	files := []compiler.File{{Path: "repeat.yaml", Data: []byte(definition)}}
	compiled, diags := compiler.Compile(files, compiler.Options{})
	if compiled == nil {
		f.Fatal(diags)
	}
	rt, err := runtime.New(runtime.Options{Registries: []*registry.Registry{compiled}, Model: &f.model})
	if err != nil {
		f.Fatal(err)
	}
	path := filepath.Join(f.dir, cmp.Or(f.name, "in.jsonl"))
	if err := os.WriteFile(path, []byte(lines), 0o600); err != nil {
		f.Fatal(err)
	}
	command, _ := rt.Command("repeat")
	rows, err := source.Open(f.Context(), source.Options{Paths: []string{path}, Command: command})
	if err != nil {
		f.Fatal(err)
	}
	defer rows.Close()
	var out strings.Builder
	b := &batch.Batch{
		Runtime:     rt,
		Door:        local.Open(rt, local.Options{}),
		Command:     "repeat",
		Source:      rows,
		Read:        f.read,
		Resume:      resume,
		JournalDir:  filepath.Join(f.dir, "batches"),
		Fingerprint: fingerprint,
		Out:         &out,
		Log:         &f.log,
	}
	err = b.Run(f.Context())
	return f.summarize(out.String()), err
}

func (f *fixture) summarize(output string) (summaries []string) {
	for line := range strings.Lines(output) {
		var r struct {
			Line    int
			Code    string
			Output  struct{ Word string }
			Resumed bool
		}
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			f.Fatal(err)
		}
		summary := fmt.Sprintf("%d %s%s", r.Line, r.Output.Word, r.Code)
		if r.Resumed {
			summary += " resumed"
		}
		summaries = append(summaries, summary)
	}
	return summaries
}

func linesOf(words ...string) (lines string) {
	for _, word := range words {
		lines += fmt.Sprintf("{\"word\": %q}\n", word)
	}
	return lines
}

func TestResultsKeepTheOrderOfTheirLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{T: t, dir: t.TempDir()}
		began := time.Now()
		got, err := f.run(linesOf("longest", "short")+"\n"+`{"word": "a"}`, "v1", false)
		if want := []string{"1 longest", "2 short", "4 a"}; err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
		if took := time.Since(began); took != 7*time.Millisecond {
			t.Errorf("it took %s, and not as long as its slowest line", took)
		}
	})
}

func TestALineThatFailsDoesNotStopTheOthers(t *testing.T) {
	f := &fixture{T: t, dir: t.TempDir()}
	got, err := f.run("[1]\n"+linesOf("a"), "v1", false)
	if want := []string{"1 " + string(runtime.InvalidInput), "2 a"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if err == nil || err.Error() != "1 of 2 lines failed" {
		t.Errorf("the error is %v", err)
	}
	if log := f.log.String(); !strings.Contains(log, "in.jsonl:1: ") || !strings.Contains(log, "got array") {
		t.Errorf("the log is %q", log)
	}
}

func TestResumingReusesOnlyWhatStillHolds(t *testing.T) {
	for _, c := range []struct {
		name, fingerprint string
		resume            bool
		want              []string
		calls             int32
	}{
		{"resumed, with a line that has moved", "v1", true, []string{"1 new", "2 a resumed"}, 1},
		{"resumed after a change", "v2", true, []string{"1 new", "2 a"}, 2},
		{"not resumed", "v1", false, []string{"1 new", "2 a"}, 2},
	} {
		f := &fixture{T: t, dir: t.TempDir()}
		if _, err := f.run(linesOf("a"), "v1", false); err != nil {
			t.Fatal(err)
		}
		f.model.calls.Store(0)
		got, err := f.run(linesOf("new", "a"), c.fingerprint, c.resume)
		if calls := f.model.calls.Load(); err != nil || !slices.Equal(got, c.want) || calls != c.calls {
			t.Errorf("%s: got %q in %d calls and %v, want %q in %d", c.name, got, calls, err, c.want, c.calls)
		}
	}
}

func TestAScanThatWasMovedIsNeitherReadNorPaidForAgain(t *testing.T) {
	f := &fixture{T: t, dir: t.TempDir()}
	var reads atomic.Int32
	f.read = func(_ context.Context, name string, data []byte) (*document.Document, error) {
		reads.Add(1)
		page := document.Page{Words: []document.Word{{End: len(data), OCR: true}}}
		return &document.Document{Name: name, Text: string(data), Pages: []document.Page{page}}, nil
	}
	for _, c := range [][2]string{{"a.png", "1 word"}, {"b.png", "1 word resumed"}} {
		f.name = c[0]
		if got, err := f.run("word", "v1", true); err != nil || !slices.Equal(got, c[1:]) {
			t.Errorf("%s: got %q and %v, want %q", c[0], got, err, c[1])
		}
	}
	if reads.Load() != 1 || f.model.calls.Load() != 1 {
		t.Errorf("it was read %d times, and paid for %d times", reads.Load(), f.model.calls.Load())
	}
}
