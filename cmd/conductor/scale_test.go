package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
)

// BenchmarkCheck times the whole program on definitions that differ in their schemas and rules.
func BenchmarkCheck(b *testing.B) {
	for _, format := range []string{"yaml", "cue"} {
		for _, count := range []int{100, 1000} {
			b.Run(fmt.Sprint(format, "/", count), func(b *testing.B) {
				s := newSandbox(b)
				for i := range count {
					kind := []string{"pure", "model"}[i%2]
					s.writeFromTemplate(kind+"."+format, fmt.Sprint("c", i))
				}
				for b.Loop() {
					s.run("check", "--strict", "defs")
				}
			})
		}
	}
}

// writeFromTemplate writes one of the definitions that `conductor new` starts from, with fields of its own.
func (s *sandbox) writeFromTemplate(template, name string) {
	text, err := os.ReadFile(repository("cmd", "internal", "scaffold", "templates", template))
	expect.NoError(s.t, err)
	rename := strings.NewReplacer("NAME", name, "tags", "tags_"+name, "customer", "customer_"+name)
	s.write("defs/"+name+filepath.Ext(template), rename.Replace(string(text)))
}
