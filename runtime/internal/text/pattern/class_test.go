package pattern

import (
	"slices"
	"testing"
)

func FuzzAClassMatchesAsTheLibraryDoes(f *testing.F) {
	for _, source := range []string{
		`[^a-z0-9]+`, `['’]`, `[\s\u0085=]+`, `[^\p{L}\p{M}_]`, `\d+`, `\S`,
		`[\]\\]+`, `[^]`, `[😀-😎]+`, `[\b-]`, `\P{White_Space}+`, `\p{Script=Greek}`,
	} {
		if ClassOf(source) == nil {
			f.Fatalf("%s is not taken for a class", source)
		}
		f.Add(source, "It’s  Zoë's 42\u00A0٣ ==\n]\\😁😁e\u0301-\b")
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		class := ClassOf(source)
		if class == nil {
			return
		}
		var got, want []string
		for from, to := range class.Matches(text) {
			got = append(got, string([]rune(text[from:to])))
		}
		re, _ := For(source, text)
		for m, _ := re.FindRunesMatch([]rune(text)); m != nil; m, _ = re.FindNextMatch(m) {
			want = append(want, m.String())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s in %q: got %q, want %q", source, text, got, want)
		}
	})
}
