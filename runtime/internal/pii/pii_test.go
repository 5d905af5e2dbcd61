package pii

import (
	"strings"
	"testing"
	"unicode/utf8"
)

const mark = "[X]"

var usualKinds = []string{email, phone, card, iban, ssn, secret}

func read(t *testing.T, s string, kinds []string) *Text {
	t.Helper()
	read, err := Read(s, kinds)
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func TestRestoreKeepsTheTextsOwnCharacters(t *testing.T) {
	for _, c := range []struct{ text, reply, want string }{
		{"a\r\n202 555 0143\r\nkai@example.org\r\n", "a\n[X]\n[X]", "a\r\n[X]\r\n[X]\r\n"},
		{"It’s „kai@example.org“ — wait…", `It's "[X]" - wait...`, "It’s „[X]“ — wait…"},
		{`Say "hi" to kai@example.org`, "Say “hi” to [X]\n", `Say "hi" to [X]`},
		{"  Zoe\u0301:\u00A0kai@example.org\t\u200Bok", "Zoé: [X] ok", "  Zoe\u0301:\u00A0[X]\t\u200Bok"},
		{"電話：202-555-0143（昼）", "電話:[X](昼)", "電話：[X]（昼）"},
		{"Was [X]\rnow kai@example.org", "Was [X]\nnow [X]", "Was [X]\rnow [X]"},
		// A real change stays, so that the rules refuse it and not the line end before it.
		{"a\r\nkai@example.org is not in", "a\n[X] is in", "a\r\n[X] is in"},
		{"a\r\norder 12", "a\norder [X]", "a\r\norder [X]"},
	} {
		if got := read(t, c.text, usualKinds).Restore(c.reply, mark); got != c.want {
			t.Errorf("%q from %q: got %q, want %q", c.text, c.reply, got, c.want)
		}
	}
}

func TestAFaultShowsThePlaceButNothingPrivate(t *testing.T) {
	for _, c := range []struct {
		text, answer string
		kinds        []string
		want         string
	}{
		{
			"Hi,\nkai@example.org did not recieve 4111 1111 1111 1111", "Hi,\n[X] did not receive [X]", usualKinds,
			`the text was changed at line 2, column 28, after "Hi, [X] did not"; it must go on with "recieve [X]"`,
		},
		{
			"Ask about order 5521 today", "Ask about order [X] today", usualKinds,
			`[X] number 1, at line 1, column 17, after "Ask about order", does not stand for one whole thing to hide`,
		},
		{
			"Mail kai@example.org or quil at home", "Mail [X] at home", usualKinds,
			`[X] number 1, at line 1, column 6, after "Mail", hides too much, or the text right after it was changed`,
		},
		{
			"Password: swordfish", "Password: ***", usualKinds,
			`the text was changed at line 1, column 11, after "Password:"; it must go on with "[X]"`,
		},
		{
			"Box 90210 is full", "Box 90211 is full", usualKinds,
			`the text was changed at line 1, column 9, after "Box"; it must go on with "… is full"`,
		},
		{"Kai Berg is out", "Kai Berg is in", []string{name}, "the text was changed at line 1, column 13"},
	} {
		if got := read(t, c.text, c.kinds).Fault(c.answer, mark); got != c.want {
			t.Errorf("%q as %q:\n got %s\nwant %s", c.text, c.answer, got, c.want)
		}
	}
}

func TestALongListOfNamesIsAligned(t *testing.T) {
	for _, gap := range []string{" ", ", ", "\n"} {
		names := read(t, strings.Repeat("Kai Berg"+gap, 250)+"left.", []string{name, address})
		if fault := names.Fault(strings.Repeat(mark+gap, 250)+"left.", mark); fault != "" {
			t.Errorf("with %q between them: %s", gap, fault)
		}
		if names.Fault(strings.Repeat(mark+gap, 250)+"came.", mark) == "" {
			t.Errorf("with %q between them, a changed word passes", gap)
		}
	}
}

func TestHiddenByShapeLeavesOutWhatCodeKnows(t *testing.T) {
	found := read(t, "Kai Berg (kai@example.org) met [X] and Kai Berg on Monday", []string{email, name})
	got := strings.Join(found.HiddenByShape("[X] [X] ([X]) met [X] and [X] on [X]", mark), "|")
	if want := "Kai Berg|Monday"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnUnknownKindIsRefused(t *testing.T) {
	if _, err := Read("a", []string{"emails"}); err == nil || !strings.Contains(err.Error(), `"emails"`) {
		t.Errorf("got %v", err)
	}
}

// Whatever a text holds, there is an answer that the rules accept.
func FuzzEachTextHasARightRedaction(f *testing.F) {
	f.Add("kai%40example.org, +44 (0)20 7946 0958 x2, 4111 1111 1111 1111, password=a1b2c3\\n", "kai§")
	f.Add("IBAN DE89 3704 0044 0532 0130 00; SSN 536-90-4399 &#64; Bearer abc123def456 ?q=a+415+555+0132", "IBAN §")
	f.Add("Dr. Zoé O’Neil, 12 rue de la Paix\r\n東京都 https://a:b@c.org curl -u a:b 'pin is 123' a..b@c.de", "Dr. §, §")
	f.Fuzz(func(t *testing.T, s, answer string) {
		if !utf8.ValidString(s) || !utf8.ValidString(answer) || strings.Contains(s, "§") {
			return
		}
		found := read(t, s, Kinds)
		right, copied := "", 0
		for _, item := range found.Left(s, "§") {
			right, copied = right+s[copied:item.Start]+"§", item.End
		}
		right += s[copied:]
		if fault := found.Fault(right, "§"); fault != "" {
			t.Errorf("%q as %q: %s", s, right, fault)
		}
		if left := found.Left(right, "§"); len(left) > 0 {
			t.Errorf("%q as %q leaves %v", s, right, left)
		}
		if fault := found.Fault(found.Restore(answer, "§"), "§"); !utf8.ValidString(fault) {
			t.Errorf("the fault is %q", fault)
		}
	})
}
