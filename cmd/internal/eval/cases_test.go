package eval

import (
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/value"
)

func TestAnAnswerIsHeldToAValueOrToTests(t *testing.T) {
	for _, c := range []struct {
		want, got string
		right     bool
	}{
		{`{"a": 1}`, `{"a": 1}`, true},
		{`"x"`, `"X"`, false},
		{`{"$anyOf": [null, {"$contains": ["b"]}]}`, `"ABC"`, true},
		{`{"$anyOf": [null, 1]}`, `2`, false},
		{`{"$contains": ["a", "z"]}`, `"abc"`, false},
		{`{"$contains": ["a"], "$lacks": ["z"]}`, `"abc"`, true},
		{`{"$lacks": ["B"]}`, `"abc"`, false},
		{`{"$lacks": ["z"]}`, `null`, false},
	} {
		one, err := parseCase(`{"input": {}, "output": {"field": ` + c.want + `}}`)
		answer, _ := value.Parse([]byte(`{"other": 0, "field": ` + c.got + `}`))
		if err != nil || one.right(answer) != c.right {
			t.Errorf("%s against %s: want %t, with the error %v", c.got, c.want, c.right, err)
		}
	}
}

func TestAMalformedCaseIsNamedByItsLine(t *testing.T) {
	for line, want := range map[string]string{
		`{"input": {}, "output": {}}`:                                 "set:2: a case is",
		`{"input": {}, "output": {"f": {"$contains": []}}}`:           "set:2: f: a test is",
		`{"input": {}, "output": {"f": {"$anyOf": [{"$has": [1]}]}}}`: "set:2: f: a test is",
	} {
		_, err := parseCases("set", []byte("\r\n"+line))
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}
