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
