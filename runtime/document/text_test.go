package document_test

import (
	"io"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/document"
)

func TestEveryEncodingGivesTheSameText(t *testing.T) {
	for name, file := range map[string]string{
		"UTF-8":             "é1",
		"UTF-8 with a mark": "\uFEFFé1",
		"UTF-16LE":          "\xff\xfe\xe9\x001\x00",
		"UTF-16BE":          "\xfe\xff\x00\xe9\x001",
	} {
		streamed, err := io.ReadAll(document.NewReader(strings.NewReader(file)))
		if whole := document.Decode([]byte(file)); string(whole) != "é1" || string(streamed) != "é1" || err != nil {
			t.Errorf("%s: got %q whole and %q streamed, %v", name, whole, streamed, err)
		}
	}
}

func TestOnlyALeadingMarkIsTrimmed(t *testing.T) {
	if got := document.TrimMark("\uFEFFa\uFEFF"); got != "a\uFEFF" {
		t.Errorf("got %q", got)
	}
}

func TestSavedTextIsReadInItsEncoding(t *testing.T) {
	long := strings.Repeat("a", 5000)
	for file, want := range map[string]string{
		"":                         "",
		"é":                        "é",
		"\uFEFFé":                  "é",
		"\xff\xfe\xe9\x00":         "é",
		"caf\xe9":                  "café",
		long + "é":                 long + "é",
		long + "\x80 5":            long + "€ 5",
		strings.Repeat("日", 2000):  strings.Repeat("日", 2000),
		"é<meta charset=koi8-r> é": "é<meta charset=koi8-r> é",
	} {
		if got, err := io.ReadAll(document.NewTextReader(strings.NewReader(file))); string(got) != want || err != nil {
			t.Errorf("%.20q: got %.20q, %v", file, got, err)
		}
	}
}
