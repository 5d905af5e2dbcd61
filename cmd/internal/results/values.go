package results

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/value"
)

// field is a value of the output, with its evidence.
type field struct {
	// name is such as `lines 2.amount`, which counts from 1 as the sheets do.
	name    string
	value   value.Value
	outcome runtime.FieldOutcome
	quotes  []quote
}

// quote is a span of the evidence.
type quote struct {
	// source is the path of the input's text, in which start and end count code points.
	source     string
	start, end int
	text       string
	ambiguous  bool
	file       string
	places     []document.Place
}

func (q quote) ocr() bool {
	return slices.ContainsFunc(q.places, func(p document.Place) bool { return p.OCR })
}

// fieldsOf lists an output's values in order. An object or a list is among them only if it is empty, or was quoted
// for as a whole.
func fieldsOf(output value.Value, wrapper string, evidence *runtime.Evidence) []field {
	if evidence == nil {
		evidence = &runtime.Evidence{}
	}
	w := walker{wrapper: wrapper, quotes: map[string][]quote{}, outcomes: map[string]runtime.FieldOutcome{}}
	for _, s := range evidence.Spans {
		q := quote{s.Source, s.Start, s.End, s.Text, s.Ambiguous, s.File, s.Places}
		// Where a rule found the value itself, the checker's quote around it adds nothing.
		holds := func(o quote) bool { return o.source == q.source && q.start <= o.start && o.end <= q.end }
		if !slices.ContainsFunc(w.quotes[s.Path], holds) {
			w.quotes[s.Path] = append(w.quotes[s.Path], q)
		}
	}
	for _, f := range evidence.Fields {
		w.outcomes[f.Path] = f
	}
	w.walk(output, "output", "output", "")
	return w.fields
}

type walker struct {
	wrapper  string
	quotes   map[string][]quote
	outcomes map[string]runtime.FieldOutcome
	fields   []field
}

// walk takes a value's path as a span has it, and as the outcomes have it, with [] for any element.
func (w *walker) walk(v value.Value, exact, general, name string) {
	object, _ := v.(*value.Object)
	list, _ := v.([]value.Value)
	if object.Len()+len(list) == 0 || w.quotes[exact] != nil {
		w.fields = append(w.fields, field{name, v, w.outcomes[general], w.quotes[exact]})
	}
	for key, member := range object.All() {
		below := join(name, key)
		if exact == "output" && key == w.wrapper {
			below = ""
		}
		w.walk(member, value.Member(exact, key), value.Member(general, key), below)
	}
	for i, item := range list {
		w.walk(item, value.Item(exact, i), general+"[]", strings.TrimSpace(fmt.Sprintf("%s %d", name, i+1)))
	}
}

// source is where a value stands in a document.
type source struct {
	Field string `json:"field"`
	Value cell   `json:"value"`
	Check string `json:"check"`
	File  string `json:"file"`
	// Place is that of its first line.
	document.Place
	Ambiguous bool   `json:"ambiguous"`
	Text      string `json:"text"`
}

func sourcesOf(fields []field) []source {
	var sources []source
	for _, f := range fields {
		for _, q := range f.quotes {
			if len(q.places) == 0 {
				continue
			}
			s := source{f.name, cellOf(f.value), f.check(), q.file, q.places[0], q.ambiguous, q.text}
			s.OCR = q.ocr()
			sources = append(sources, s)
		}
	}
	return sources
}

// check says how a value was checked. To be found in the source does not undo that its field is unchecked.
func (f field) check() string {
	if f.outcome.Unchecked != "" {
		return "unchecked"
	}
	return f.outcome.Check
}

// describe says where a place is, for a person.
func describe(p document.Place) string {
	where := fmt.Sprintf("page %d, line %d", p.Page, p.Line)
	switch {
	case p.Cell != "" && p.Sheet != "":
		where = fmt.Sprintf("sheet %s, cell %s", p.Sheet, p.Cell)
	case p.Cell != "":
		where = "cell " + p.Cell
	}
	if p.Part != "" {
		return p.Part + ", " + where
	}
	return where
}

// summarize puts the places of a row's values into one text.
func summarize(sources []source) string {
	several := slices.ContainsFunc(sources, func(s source) bool { return s.File != sources[0].File })
	parts := make([]string, len(sources))
	for i, s := range sources {
		parts[i] = s.Field + ": "
		if several {
			parts[i] += s.File + ", "
		}
		parts[i] += describe(s.Place)
		if s.OCR {
			parts[i] += " (OCR)"
		}
		if s.Ambiguous {
			parts[i] += " (ambiguous)"
		}
	}
	return strings.Join(parts, "; ")
}
