package input_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/runtime/document/formats"
	"github.com/conductor/conductor/runtime/schema"
)

const inputSchema = `{"type": "object", "properties": {
	"text": {"type": "string"},
	"max": {"type": "integer"},
	"level": {"enum": ["low", 1]},
	"tags": {"type": "array", "items": {"type": "string"}},
	"a.b": {"type": "string"},
	"data": {"type": "object", "additionalProperties": {"type": "string"}}
}}`

func parseSet(t *testing.T, sets ...string) (input.Fields, error) {
	t.Helper()
	var s schema.Schema
	if err := s.UnmarshalJSON([]byte(inputSchema)); err != nil {
		t.Fatal(err)
	}
	return input.ParseSet(t.Context(), sets, &s, new(formats.Reader).Read)
}

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "value.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSetGivesEachFieldItsType(t *testing.T) {
	for _, c := range []struct {
		name        string
		sets        []string
		input, want string
	}{
		{"a string stays one", []string{"text=12"}, `{}`, `{"text":"12"}`},
		{"a number", []string{"max=12"}, `{}`, `{"max":12}`},
		{"what does not fit is left to the runtime", []string{"max=many"}, `{}`, `{"max":"many"}`},
		{"a constant", []string{"level=1"}, `{}`, `{"level":1}`},
		{"a list collects", []string{"tags=1", `tags=["b","c"]`}, `{}`, `{"tags":["1","b","c"]}`},
		{"an empty list", []string{"tags=[]"}, `{}`, `{"tags":[]}`},
		{"a dotted name", []string{"a.b=x"}, `{}`, `{"a.b":"x"}`},
		{"objects are merged", []string{"data.x=1"}, `{"data":{"y":"2"}}`, `{"data":{"y":"2","x":"1"}}`},
		{"a field wins over the input", []string{"text=new"}, `{"text":"old"}`, `{"text":"new"}`},
		{"an escaped @", []string{"text=@@kai"}, `{}`, `{"text":"@kai"}`},
		{"a file in UTF-16", []string{"text=@" + write(t, "\xff\xfeh\x00i\x00")}, `{}`, `{"text":"hi"}`},
		{"an input that is no object", []string{"text=a"}, `[1]`, `[1]`},
	} {
		fields, err := parseSet(t, c.sets...)
		if got := string(fields.Apply([]byte(c.input))); err != nil || got != c.want {
			t.Errorf("%s: got %s and %v, want %s", c.name, got, err, c.want)
		}
	}
}

func TestAMistakeInSetIsWrongUsage(t *testing.T) {
	for want, sets := range map[string][]string{
		"has no value":                          {"text"},
		"gives text twice":                      {"text=a", "text=b"},
		"the value is not UTF-8":                {"text=\xff"},
		"for a text that starts with @, write ": {"text=@kai"},
		"holds NUL bytes":                       {"text=@" + write(t, "h\x00i\x00")},
	} {
		_, err := parseSet(t, sets...)
		if !exit.IsUsage(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", sets, err, want)
		}
	}
}
