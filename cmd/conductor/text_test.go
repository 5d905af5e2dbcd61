package main

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// runBeside runs conductor in a new folder that holds one file, and returns all that it printed.
func runBeside(t *testing.T, name, content string, args ...string) (string, error) {
	t.Helper()
	s := newSandbox(t)
	s.write(name, content)
	printed, err := s.command("conductor", args...).CombinedOutput()
	return string(printed), err
}

func TestAFileWithNULBytesIsRefusedByName(t *testing.T) {
	t.Parallel()
	unmarked, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(`{"text": "a"}`)
	for _, line := range []string{
		"run dedupe_lines --set text=@wide.json",
		"run dedupe_lines @wide.json",
		"run dedupe_lines --batch wide.json",
		"verify dedupe_lines {} @wide.json",
		"check wide.json",
		"list --defs wide.json",
		"serve --config wide.json",
		"eval summarize --dry-run --cases wide.json",
	} {
		printed, err := runBeside(t, "wide.json", unmarked, strings.Fields(line)...)
		for _, want := range []string{"wide.json", "holds NUL bytes", "save it as UTF-8"} {
			if err == nil || !strings.Contains(printed, want) || strings.Contains(printed, "@@") {
				t.Errorf("%s: want a failure with %q, got %v: %s", line, want, err, printed)
			}
		}
	}
}

func TestJSONMaySpellANUL(t *testing.T) {
	t.Parallel()
	printed, err := runBeside(t, "in.json", `{"text": "a\u0000"}`, "run", "base64_encode", "@in.json")
	if err != nil || !strings.Contains(printed, `"encoded":"YQA="`) {
		t.Errorf("got %v: %s", err, printed)
	}
}

func TestCasesMayEndTheirLinesWithCR(t *testing.T) {
	t.Parallel()
	const line = `{"input": {"text": "A b."}, "output": {"summary": "A b."}}` + "\r"
	printed, err := runBeside(t, "cases", line+line+"{\r", "eval", "summarize", "--dry-run", "--cases", "cases")
	if err == nil || !strings.Contains(printed, "cases:3:") {
		t.Errorf("want a fault in line 3, got %v: %s", err, printed)
	}
}
