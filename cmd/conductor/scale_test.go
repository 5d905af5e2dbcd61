package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkCheck times the whole program on definitions that differ in their schemas and rules.
func BenchmarkCheck(b *testing.B) {
	for _, format := range []string{"yaml", "cue"} {
		for _, count := range []int{100, 1000} {
			b.Run(fmt.Sprint(format, "/", count), func(b *testing.B) {
				dir := b.TempDir()
				for i := range count {
					template, err := os.ReadFile(repository("cmd", "internal", "scaffold", "templates", []string{"pure.", "model."}[i%2]+format))
					if err != nil {
						b.Fatal(err)
					}
					name := fmt.Sprint("c", i)
					text := strings.NewReplacer("NAME", name, "tags", "tags_"+name, "customer", "customer_"+name).Replace(string(template))
					if err := os.WriteFile(filepath.Join(dir, name+"."+format), []byte(text), 0o600); err != nil {
						b.Fatal(err)
					}
				}
				for b.Loop() {
					if out, err := exec.Command("conductor", "check", "--strict", dir).CombinedOutput(); err != nil {
						b.Fatalf("%v: %s", err, out[max(0, len(out)-500):])
					}
				}
			})
		}
	}
}
