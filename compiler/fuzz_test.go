package compiler_test

import (
	"testing"

	"github.com/conductor/conductor/compiler"
)

// CUE files are left out: their parser is the library's, and their evaluation need not end.
func FuzzAFileCompilesOrIsDiagnosed(f *testing.F) {
	f.Add(cleanYAML, false)
	f.Add(`{"commands":{"a":{"description":"d","input":{"n":"int & >=0"},"output":{"s":"string"},
		"run":{"model":{"prompt":"Say {{ input.n + 1 }}."}},"verify":{"v":"output.s != ''"}}}}`, true)
	f.Fuzz(func(t *testing.T, text string, asJSON bool) {
		file := compiler.File{Path: "a.yaml", Data: []byte(text)}
		if asJSON {
			file.Path = "a.json"
		}
		built, faults := compiler.Compile([]compiler.File{file}, compiler.Options{})
		if built == nil && len(faults) == 0 {
			t.Error("it was refused without a word")
		}
	})
}
