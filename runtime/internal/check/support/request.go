package support

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Tries is how often the model is asked one question, if its replies are faulty.
const Tries = 2

//go:embed orders.txt
var orders string

// What the model is told of the source that it is shown.
const (
	wholeSource  = "Check each statement against the source beside it."
	partOfSource = "The source is one part of a longer one, and a later check will put the parts together. " +
		"So quote all that bears on a statement, for it or against it, even where that does not settle it."
	excerptsOfSource = "The source is excerpts of a longer one: all that bears on these statements."
)

// The quotes and the reason come first, so that the model has written them when it decides.
var replySchema = closedObject("verdicts", value.NewObject("type", "array", "items", closedObject(
	"id", value.NewObject("type", "integer"),
	"quotes", value.NewObject("type", "array", "items", value.NewObject("type", "string")),
	"reason", value.NewObject("type", "string"),
	"verdict", value.NewObject("type", "string", "enum", []value.Value{
		string(Supported), string(loose), string(Contradicted), string(NotInSource),
	}),
).Doc()))

func closedObject(properties ...value.Value) *schema.Schema {
	members := value.NewObject(properties...)
	var required []value.Value
	for name := range members.All() {
		required = append(required, name)
	}
	return schema.Of("type", "object", "required", required, "additionalProperties", false, "properties", members)
}

// givenVerdict is one entry of a reply, before code has verified it.
type givenVerdict struct {
	ID      int      `json:"id"`
	Quotes  []string `json:"quotes"`
	Reason  string   `json:"reason"`
	Verdict Verdict  `json:"verdict"`
}

// round is one try at some jobs, within one set of limits.
type round struct {
	ask    Ask
	limits limits
	// last is the size of the latest request.
	last limits
}

func sizeOf(jobs []Job) (size limits) {
	for _, j := range jobs {
		size.bytes += sizeOfSource(j.Source) + sizeOfStatements(j.Statements)
		size.statements += len(j.Statements)
	}
	return size
}

func (r *round) fits(jobs ...Job) bool {
	size := sizeOf(jobs)
	return size.bytes <= r.limits.bytes && size.statements <= r.limits.statements
}

// request asks about all the jobs at once. A faulty reply is named to the model, which answers once more. After
// that, a statement without a true quote is not supported, and one without a verdict is an error.
func (r *round) request(ctx context.Context, lead string, jobs ...Job) ([][]Finding, error) {
	r.last = sizeOf(jobs)
	prompt := lead + "\n\n" + question(jobs)
	request := model.Request{
		System: orders, Prompt: prompt, Schema: replySchema, Divisible: true,
		Timeout: registry.DefaultTimeoutMs * time.Millisecond, Sampling: registry.Sampling{Temperature: new(0.0)},
	}
	for try := 1; ; try++ {
		reply, err := r.ask(ctx, request)
		if err != nil && !isGarbled(err) {
			return nil, err
		}
		read := readReply(reply.Answer, jobs)
		switch {
		case read.faults == nil, try == Tries && read.complete:
			return read.findings, nil
		case try == Tries:
			return nil, model.NoVerdict("two of its replies did not cover every statement", reply)
		}
		request.Prompt = prompt + "\n\nYour last reply could not be used:\n- " +
			text.Shorten(strings.Join(read.faults, "\n- "), 2000) + "\nAnswer again, for every statement."
	}
}

// isGarbled reports whether the model gave nothing usable, though the same request may do another time.
func isGarbled(err error) bool {
	failure, known := errors.AsType[*model.Error](err)
	return known && failure.Fault == model.BadAnswer && !failure.TooLarge
}

// question writes the jobs as JSON, so that no text in them can end a source or start an order.
func question(jobs []Job) string {
	var out strings.Builder
	id := 0
	for _, j := range jobs {
		var source, statements []string
		for _, p := range j.Source {
			entry := &value.Object{}
			if p.Path != "" {
				entry.Set("name", strings.TrimPrefix(p.Path, "."))
			}
			source = append(source, string(entry.With("text", p.Text()).JSON()))
		}
		for i, s := range j.Statements {
			id++
			inContext := i > 0 && j.Statements[i-1].Text == strings.TrimSpace(s.follows)
			statements = append(statements, string(s.entry(id, inContext).JSON()))
		}
		fmt.Fprintf(&out, "{\"source\": [\n%s\n], \"statements\": [\n%s\n]}\n",
			strings.Join(source, ",\n"), strings.Join(statements, ",\n"))
	}
	return strings.TrimSpace(out.String())
}

func (s Statement) entry(id int, inContext bool) *value.Object {
	entry := value.NewObject("id", id)
	if s.follows != "" && !inContext {
		entry.Set("follows", s.follows)
	}
	if s.Text != "" {
		return entry.With("text", s.Text)
	}
	if s.Field != "" {
		entry.Set("field", s.Field)
	}
	return entry.With("value", s.Value)
}

// reading is what code makes of a reply.
type reading struct {
	findings [][]Finding
	// faults are the model's own, and complete is set if each statement has a verdict in spite of them.
	faults   []string
	complete bool
}

func readReply(answer []byte, jobs []Job) reading {
	var reply struct {
		Verdicts []givenVerdict `json:"verdicts"`
	}
	// value.Parse refuses a repeated key, of which encoding/json would take the last.
	if _, err := value.Parse(answer); err != nil || json.Unmarshal(answer, &reply) != nil {
		return reading{faults: []string{"it is not JSON that fits the schema"}}
	}
	byID := map[int][]givenVerdict{}
	for _, given := range reply.Verdicts {
		byID[given.ID] = append(byID[given.ID], given)
	}
	r := reading{findings: make([][]Finding, len(jobs)), complete: true}
	id := 0
	for i, j := range jobs {
		in := &finder{source: j.Source}
		for _, s := range j.Statements {
			id++
			finding, fault := verify(s, byID[id], in)
			if fault != "" {
				r.faults = append(r.faults, fmt.Sprintf("statement %d %s", id, fault))
			}
			r.complete = r.complete && finding.Verdict != ""
			r.findings[i] = append(r.findings[i], finding)
		}
	}
	return r
}

// verify holds the model's verdict on a statement to the source. It also returns what the model did wrong, or "".
func verify(s Statement, all []givenVerdict, in *finder) (_ Finding, fault string) {
	if len(all) != 1 || !slices.Contains([]Verdict{Supported, loose, Contradicted, NotInSource}, all[0].Verdict) {
		return Finding{}, "needs exactly one verdict"
	}
	given := all[0]
	f := Finding{Verdict: given.Verdict.settled(s), Reason: strings.TrimSpace(given.Reason)}
	for _, quote := range given.Quotes {
		found, ok := in.find(quote)
		if !ok && strings.TrimSpace(quote) != "" {
			fault = "has the quote " + value.Brief(quote) + ", which is not in its source; copy the words exactly"
		}
		f.Quotes = append(f.Quotes, found...)
	}
	if f.Verdict != Supported { // a refusal stands without a quote
		return f, ""
	}
	if fault == "" && !s.saysNone() && !canCarry(f.Quotes, s) {
		fault = "needs the words of the source that support it"
	}
	if fault != "" {
		f.Verdict, f.Reason = NotInSource, "the checker could not quote words of the source that support it"
	}
	return f, fault
}

// canCarry reports whether some quote is more than a word or a sign that any text might have.
func canCarry(quotes []Passage, s Statement) bool {
	const fewWords = 3
	words := 0
	for _, q := range quotes {
		if q.Text() == strings.TrimSpace(q.Whole) {
			return true
		}
		words = max(words, len(text.Words(q.Text())))
	}
	if len(text.Words(s.Text)) > fewWords {
		return words > 1
	}
	return words > 0 || len(quotes) > 0 && !strings.ContainsFunc(s.String(), text.IsWordRune)
}
