package loose

import (
	"testing"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/value"
)

func FuzzARepairIsAReadingOfItsText(f *testing.F) {
	f.Add("Here:\n```json\n{a: 'b', // c\n \"d\": [1, 2,], e: None}\n```")
	f.Add(`{"a": "say "hi"" "b": [1.0 .5 0x1F`)
	f.Add(`[{“a”: True}]`)
	f.Fuzz(func(t *testing.T, s string) {
		d, err := Read(s)
		if err != nil || !utf8.ValidString(s) {
			return
		}
		if v, err := d.Value(); err == nil && d.Difference("json", v) != "" {
			t.Errorf("%q became %s, and then: %s", s, value.Marshal(v), d.Difference("json", v))
		}
	})
}
