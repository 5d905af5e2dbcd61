package message

import "testing"

func FuzzATextKeepsItsOwnPlaceholders(f *testing.F) {
	for _, seed := range []string{
		"%s has %2$d%% of %1 and %2, {a} {} {{b}} ${c} <b>$HOME</b> https://a.example/%20d",
		"{g, select, a {{n, plural, offset:1 =0 {'{'x'}'} one {# {y}} other {''#}}} other {z}}",
		"{n, plural, one {a} other {b", "{n, plural, one {a} one {b}}", "{n, plural, other {'{",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if difference := Difference(s, s, "en"); difference != "" {
			t.Errorf("%q differs from itself: %s", s, difference)
		}
		if len(Wording(s)) > len(s) {
			t.Errorf("the wording of %q is longer than it: %q", s, Wording(s))
		}
	})
}
