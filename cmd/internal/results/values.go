package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// field is a value of the output, with its evidence.
type field struct {
	position
	value   value.Value
	outcome runtime.FieldOutcome
	quotes  []quote
}

// position is where a value stands in the output.
type position struct {
	// exact is its path as a span has it, and general as an outcome has it, with [] for any element.
	exact, general string
	// name is for people, such as `lines 2.amount`. It counts from 1, as the sheets do.
	name string
	// list and element are the names of the outermost that it is in, such as `lines` and `lines 2`.
	list, element string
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

// fieldsOf lists an output's values in order. An object or a list is among them only if it is empty.
func fieldsOf(output value.Value, wrapper string, result runtime.Result) []field {
	evidence := result.Evidence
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
		// The result says what is unchecked, since a resumed row's evidence was made again without the checker.
		name := strings.TrimPrefix(strings.TrimPrefix(f.Path, "output"), ".")
		if slices.ContainsFunc(result.Unchecked, func(u string) bool { return registry.Covers(u, name) }) {
			f.Unchecked = cmp.Or(f.Unchecked, "No rule checked it in full.")
		} else {
			f.Unchecked = ""
		}
		w.outcomes[f.Path] = f
	}
	w.walk(output, position{exact: "output", general: "output"})
	// A supported rule may put its statements together from several fields, so that they have no path in the output.
	// They are worth showing only if the checker vouches for a value that has no place of its own.
	restsOnThem := func(f field) bool { return f.value != nil && f.quotes == nil && f.outcome.Check == "supported" }
	if !slices.ContainsFunc(w.fields, restsOnThem) {
		return w.fields
	}
	for _, s := range evidence.Spans {
		if s.Statement != "" && w.quotes[s.Path] != nil {
			w.outcomes[s.Path] = runtime.FieldOutcome{Check: "supported"}
			w.take(s.Statement, position{exact: s.Path, general: s.Path, name: "statement"})
		}
	}
	return w.fields
}

type walker struct {
	wrapper  string
	quotes   map[string][]quote
	outcomes map[string]runtime.FieldOutcome
	fields   []field
}

func (w *walker) take(v value.Value, at position) {
	at.name = cmp.Or(at.name, "output")
	w.fields = append(w.fields, field{at, v, w.outcomes[at.general], w.quotes[at.exact]})
	delete(w.quotes, at.exact)
}

func (w *walker) walk(v value.Value, at position) {
	object, _ := v.(*value.Object)
	list, _ := v.([]value.Value)
	if object.Len()+len(list) == 0 {
		w.take(v, at)
		return
	}
	// What the checker quoted for an object as a whole stands for those of its values that have no place of their own.
	first, shared := len(w.fields), w.quotes[at.exact]
	delete(w.quotes, at.exact)
	for key, member := range object.All() {
		below := at
		below.exact, below.general = value.Member(at.exact, key), value.Member(at.general, key)
		if at.exact != "output" || key != w.wrapper {
			below.name = join(at.name, key)
		}
		w.walk(member, below)
	}
	for i, item := range list {
		below := at
		below.exact, below.general = value.Item(at.exact, i), at.general+"[]"
		below.name = elementName(at.name, i+1)
		if at.element == "" {
			below.list, below.element = at.name, below.name
		}
		w.walk(item, below)
	}
	for i := first; i < len(w.fields); i++ {
		if f := &w.fields[i]; f.quotes == nil && f.value != nil {
			f.quotes = shared
		}
	}
}

func elementName(list string, number int) string {
	return fmt.Sprintf("%s %d", cmp.Or(list, "output"), number)
}

// source is where a value stands in a document.
type source struct {
	Field string `json:"field"`
	// Element is the outermost of a list that the field is in.
	Element string `json:"element,omitempty"`
	Value   cell   `json:"value"`
	Check   string `json:"check"`
	File    string `json:"file"`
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
			s := source{f.name, f.element, cellOf(f.value), f.check(), q.file, q.places[0], q.ambiguous, q.text}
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
		if note := s.note(); note != "" {
			parts[i] += " (" + note + ")"
		}
	}
	return strings.Join(parts, "; ")
}

// note says why a place needs a second look.
func (s source) note() string {
	var notes []string
	if s.OCR {
		notes = append(notes, "OCR")
	}
	if s.Ambiguous {
		notes = append(notes, "ambiguous")
	}
	return strings.Join(notes, ", ")
}
