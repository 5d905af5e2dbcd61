package compiler_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/gen"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
)

func builtIn(t testing.TB) compiler.Options {
	t.Helper()
	base, err := registry.Decode(gen.Registry)
	if err != nil {
		t.Fatal(err)
	}
	return compiler.Options{Base: []*registry.Registry{base}}
}

// Each file is named for a code, and has its diagnostics beside it. The one for unreadable is missing.
func TestDiagnostics(t *testing.T) {
	t.Chdir("../testdata/diagnostics")
	wants, _ := filepath.Glob("*.want")
	for _, want := range wants {
		path := strings.TrimSuffix(want, ".want")
		code := strings.TrimSuffix(path, filepath.Ext(path))
		o := builtIn(t)
		if code == "bad-function" {
			o.Functions = []rule.Function{{Name: "listen", Func: func(chan int) bool { return true }}}
		}
		if code == "unknown-tool" || code == "hidden-effect" {
			o.Tools = map[string]compiler.Tool{"shop__refund": {Changes: true}}
		}
		files, unread := compiler.Read(path)
		report, err := compiler.Check(t.Context(), files, o)
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		for _, d := range append(unread, report.Diagnostics...) {
			got.WriteString(d.String())
		}
		golden(t, want, got.String())
		if !strings.Contains(got.String(), "["+code+"]") {
			t.Errorf("%s does not give the code that it is named for", path)
		}
	}
}

// codesInSource returns the codes that the Go files below the roots report.
func codesInSource(t *testing.T, roots ...string) map[string]bool {
	t.Helper()
	const before = `(?:Errorf|Warnf|[rR]eport|reportAt)\((?:[^"\n]|"Go")+, |Code: |return `
	reported := regexp.MustCompile(`(?:` + before + `)"([a-z]+(?:-[a-z]+)*)",\s`)
	codes := map[string]bool{}
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := os.ReadFile(path)
			for _, m := range reported.FindAllSubmatch(source, -1) {
				codes[string(m[1])] = true
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return codes
}

func TestEveryCodeHasAFileAndAnEntryInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../docs/diagnostics.md")
	if err != nil {
		t.Fatal(err)
	}
	codes := codesInSource(t, ".", "../runtime/rule", "../runtime/internal/expr")
	if rows := strings.Count(string(manual), "\n| `"); rows != len(codes) {
		t.Errorf("the manual has %d codes and the source %d", rows, len(codes))
	}
	for code := range codes {
		files, _ := filepath.Glob("../testdata/diagnostics/" + code + ".*.want")
		if len(files) == 0 || !strings.Contains(string(manual), "| `"+code+"` |") {
			t.Errorf("the code %s lacks a faulty file or an entry in the manual", code)
		}
	}
}
