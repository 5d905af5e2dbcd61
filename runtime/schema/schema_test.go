package schema_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

const order = `{"x-own":[1.50,9007199254740993],"type":"object","required":["id"],"properties":{` +
	`"note":{"type":["string","null"],"default":null},` +
	`"id":{"type":"integer","minimum":1},` +
	`"lines":{"type":"array","items":{"$ref":"#/$defs/line"}},` +
	`"gift":{"type":"boolean"},` +
	`"extra":true},"additionalProperties":false,` +
	`"$defs":{"line":{"type":"object","properties":{"count":{"type":"integer","default":1}}}}}`

func read(t *testing.T, text string) *schema.Schema {
	t.Helper()
	var s schema.Schema
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		t.Fatal(err)
	}
	return &s
}

func parse(t *testing.T, text string) value.Value {
	t.Helper()
	v, err := value.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestASchemaIsWrittenAsItWasRead(t *testing.T) {
	s := read(t, order)
	s.Rewrite(func(part *schema.Schema) *schema.Schema { return part.Without("type").With("title", "changed") })
	if got, err := json.Marshal(s); err != nil || string(got) != order {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestTheTree(t *testing.T) {
	s := read(t, order)
	if got := fmt.Sprint(s.Names(), s.Required(), s.Closed()); got != "[note id lines gift extra] [id] true" {
		t.Errorf("names, required and closed are %s", got)
	}
	if note := s.Property("note"); note.Type() != "" || !note.HasType("null") || !note.Has("default") {
		t.Errorf("note is read as %v", note.Types())
	}
	if !s.Declares("extra") || s.Property("extra") != nil {
		t.Error("a field that is written as true should be declared, and have a nil schema")
	}
	if got := s.Resolve(s.Property("lines").Items().Ref()).Names(); fmt.Sprint(got) != "[count]" {
		t.Errorf("the reference leads to the fields %v", got)
	}
	if s.Property("absent").Items().Resolve("#").Faults("v", 1) != nil {
		t.Error("a nil schema should take anything")
	}
}

func TestDefaultsAndNilsLeaveTheValueAsItWas(t *testing.T) {
	const given = `{"id":1,"gift":null,"lines":[{},{"count":2}]}`
	s, v := read(t, order), parse(t, given)
	got := value.Marshal(s.WithDefaults(s.WithoutNils(v)))
	if want := `{"id":1,"lines":[{"count":1},{"count":2}],"note":null}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if after := value.Marshal(v); string(after) != given {
		t.Errorf("the value became %s", after)
	}
}

func TestFirstUseFromManyGoroutines(t *testing.T) {
	s, v := read(t, order), parse(t, `{"id":0,"lines":[{"count":"a"}]}`)
	want := []string{"input.id: got 0, want at least 1", "input.lines[0].count: got string, want integer"}
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			if got := s.Faults("input", s.WithDefaults(v)); !slices.Equal(got, want) {
				t.Errorf("got %q", got)
			}
		})
	}
	calls.Wait()
}

func TestWhatIsNoSchemaIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`[]`:            "got array, want object",
		`{"a":1,"a":2}`: `the key "a" is repeated; keep one`,
	} {
		if err := json.Unmarshal([]byte(text), &schema.Schema{}); fmt.Sprint(err) != want {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
	for text, want := range map[string]string{
		`{"maximum":1e9999}`: "has more than 1000 digits",
		`{"$ref":"#"}`:       "leads only to itself",
		`{"items":{"type":"integer","default":"a"}}`: "the default: got string, want integer",
	} {
		if err := read(t, text).Check(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
