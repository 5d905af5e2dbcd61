package text

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzATextIsTakenApartWithoutLoss(f *testing.F) {
	f.Add("parseHTTPServer userIDs きょって 1½ can't C++ ﬁ 👩‍💻\r\n", "IDs")
	f.Add(`{ "a" : [1.50, "b c"] }`, "b")
	f.Fuzz(func(t *testing.T, s, part string) {
		if !utf8.ValidString(s) || !utf8.ValidString(part) { // JSON has no other text
			return
		}
		end := 0
		for token, span := range Tokens(s) {
			if token == "" || span.Start < end || span.End > len(s) {
				t.Fatalf("the token %q is at %v", token, span)
			}
			end = span.End
		}
		if strings.Join(Graphemes(s), "") != s {
			t.Error("the graphemes are not the whole")
		}
		parts := NameParts(s)
		if strings.Join(parts, "") != strings.Join(IdentifierWords(strings.Join(parts, " ")), "") {
			t.Error("the parts are not the whole")
		}
		isOtherLetter := func(r rune) bool { return r >= utf8.RuneSelf && unicode.IsLetter(r) }
		if ascii, err := Transliterate(s); err == nil && strings.ContainsFunc(ascii, isOtherLetter) {
			t.Errorf("a letter is left in %q", ascii)
		}
		if small, err := MinifyJSON(s); (err == nil) != json.Valid([]byte(s)) || err == nil && !SameJSON(s, small) {
			t.Errorf("it was minified to %q: %v", small, err)
		}
		if at := strings.Index(s, part); part != "" && at >= 0 && !strings.Contains(s, "\x00") {
			whole := !withinRun(s, at) && !withinRun(s, at+len(part))
			marking := Marking{Before: s, Marker: "\x00", Ends: AnyOf(s, []string{part})}
			if ok := marking.Align(strings.Replace(s, part, "\x00", 1)).Whole; ok != whole {
				t.Errorf("one replacement, of a whole word: %t, was accepted: %t", whole, ok)
			}
		}
	})
}
