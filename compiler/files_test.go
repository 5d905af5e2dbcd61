package compiler_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/conductor/conductor/compiler"
)

const (
	cleanYAML = `commands:
  zip:
    description: 郵便番号 aus dem Text
    input: {text: string}
    output: {zip: string}
    run:
      model:
        prompt: |
          Read it.
          Be exact.
    verify: {v: 'grounded(output, input.text)'}
    examples: [{input: {text: '01234 2025-03-05'}, output: {zip: '01234'}, rejects: [{zip: '2025-03-06'}]}]
`
	cleanCUE = `commands: zip: {
	description: "郵便番号 aus dem Text"
	input: text: string
	output: zip: string
	run: model: prompt: """
		Read it.
		Be exact.
		"""
	verify: v: "grounded(output, input.text)"
	examples: [{input: text: "01234 2025-03-05", output: zip: "01234", rejects: [{zip: "2025-03-06"}]}]
}
`
	cleanJSON = `{"commands": {"zip": {"description": "郵便番号 aus dem Text",
  "input": {"text": "string"}, "output": {"zip": "string"},
  "run": {"model": {"prompt": "Read it.\nBe exact."}}, "verify": {"v": "grounded(output, input.text)"},
  "examples": [{"input": {"text": "01234 2025-03-05"}, "output": {"zip": "01234"},
    "rejects": [{"zip": "2025-03-06"}]}]}}}
`
)

func build(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "my defs")
	for name, text := range files {
		path := filepath.Join(dir, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	read, unread := compiler.Read(dir)
	compiled, diags := compiler.Compile(read, compiler.Options{})
	if compiled == nil || len(unread) > 0 {
		return fmt.Sprint(unread, diags)
	}
	data, _ := compiled.Encode()
	return string(data)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := build(t, map[string]string{"a.yaml": cleanYAML})
	if !strings.Contains(want, `"zip": "01234"`) {
		t.Fatal(want)
	}
	commented := strings.Replace(cleanYAML, "zip:\n", "zip: # here\n", 1)
	merging := strings.Replace(cleanYAML, "input: {text: string}", "<<: *a", 1)
	folders := []map[string]string{
		{"Überblick/a b.YML": cleanYAML},
		{"a.yaml": "%YAML 1.1\n---\n# A comment.\n" + commented + "...\n---\n"},
		{"a.yaml": "%YAML 1.2\n---\n" + cleanYAML},
		{"a.yaml": strings.NewReplacer("'01234'", "01234", "'2025-03-06'", "2025-03-06").Replace(cleanYAML)},
		{"a.yaml": "x-a: &a {input: {text: string}, description: other}\n" + merging},
		{"a.json": "// A comment.\n" + strings.Replace(cleanJSON, "]}}}", "],},},}", 1)},
		{"a.cue": "package mine\n" + cleanCUE, "b.CUE": "package other\n",
			"empty.cue": "", "empty.yaml": "", "empty.json": " "},
		{"a.yaml": cleanYAML, "a.yaml~": "?", "a.yaml.bak": "?", ".a.yaml.swp": "?", "#a.yaml#": "?",
			".#a.yaml": "?", "._a.yaml": "\x00", "_old/a.yaml": cleanYAML, "a.yaml.orig": "?"},
	}
	for name, text := range map[string]string{"a.yaml": cleanYAML, "a.cue": cleanCUE, "a.json": cleanJSON} {
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		for _, saved := range []string{text, "\uFEFF" + text, crlf, strings.TrimSpace(text), utf16} {
			folders = append(folders, map[string]string{name: saved})
		}
	}
	for _, files := range folders {
		if got := build(t, files); got != want {
			t.Errorf("%q gives:\n%s", files, got)
		}
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	deep := strings.Repeat("[", 50_000) + strings.Repeat("]", 50_000)
	for name, text := range map[string]string{
		"large.yaml": cleanYAML + strings.Repeat("#", 4<<20),
		"deep.yaml":  "commands: " + deep,
		"deep.json":  `{"commands": ` + deep + "}",
		"deep.cue":   "commands: " + deep,
	} {
		if got := build(t, map[string]string{name: text}); !strings.Contains(got, "[limit]") {
			t.Errorf("%s gives %.300s", name, got)
		}
	}
}
