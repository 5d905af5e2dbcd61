package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
)

func TestEachWorkloadGetsItsAnswer(t *testing.T) {
	expect.Soak(t, "it links the program")
	dir := t.TempDir()
	build := exec.Command("go", "build", "-o", dir+string(os.PathSeparator), "../conductor")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Setenv("CONDUCTOR_HOME", filepath.Join(dir, "home"))
	s := settings{rounds: 1, calls: 2 * len(workloads), clients: 4, size: 5000}
	server := filepath.Join(dir, "conductor") + " mcp"
	var out strings.Builder
	err := s.compare(&out, settings.small, []string{"a=" + server, "b=" + server})
	if err != nil || !strings.Contains(out.String(), "×") {
		t.Errorf("%v: %s", err, &out)
	}
	if figures, err := s.large(server); len(figures) != len(workloads) {
		t.Errorf("%v: %v", err, figures)
	}
}

func TestAWrongReplyIsNotCounted(t *testing.T) {
	if newJob("slugify", 0, smallSize).check(`{"ok":true,"output":{"slug":"other"}}`) == nil {
		t.Error("a wrong slug passed")
	}
}
