//go:build unix

package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
)

func TestTheManualsLocalModel(t *testing.T) {
	if os.Getenv("CONDUCTOR_TEST_MODEL") == "" {
		t.Skip("needs micromamba, and downloads a model of 3.4 GB; .ci/run sets CONDUCTOR_TEST_MODEL")
	}
	s := newSandbox(t)
	page, err := os.ReadFile(repository("docs", localModelPage))
	expect.NoError(t, err)
	expect.NoError(t, os.CopyFS(s.path("docs/local"), os.DirFS(repository("docs", "local"))))
	blocks := fencedBlocks(string(page))
	if len(blocks) != 2 || blocks[0].language != "sh" || blocks[1].language != "console" {
		t.Fatal("the page should have a block that sets up, and one that runs")
	}

	// The set-up keeps the real environment, for its caches and proxies. The server stays in its process group.
	setUp := s.command("sh", "-ec", blocks[0].text)
	setUp.Env = os.Environ()
	setUp.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := setUp.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	defer func() { _ = syscall.Kill(-setUp.Process.Pid, syscall.SIGKILL) }()
	s.transcript(blocks[1].text)

	s.setenv("CONDUCTOR_CONFIG=docs/local/config.yaml")
	verified := s.triages("The export button does nothing. Mail %s, I am stuck!", "kai@example.org") ||
		s.triages("How do I change the password of my account? My login is %s at present.", "twrona@example.com") ||
		s.triages("I was charged twice for the March invoice. Call me on %s.", "312-555-0117")
	if !verified {
		t.Error("no ticket got a verified answer")
	}
	s.write("long.txt", strings.Repeat("The board met again. ", 5000))
	expect.Has(t, s.result("run", "summarize", "--set", "text=@long.txt"), `"code":"backend"`, "a larger context")
	if t.Failed() {
		t.Log(s.read("llm/server.log"))
	}
}

// triages reports whether a ticket got a verified answer. A small model's answers differ between processors, so it may
// be refused, but never wrongly verified.
func (s *sandbox) triages(format, contact string) bool {
	out, err := s.command("conductor", "run", "triage_ticket", "--set", "text="+fmt.Sprintf(format, contact)).Output()
	if err != nil {
		expect.Has(s.t, string(out), `{"ok":false,"code":"rejected","via"`)
		return false
	}
	redacted := fmt.Sprintf(format, "[REDACTED]")
	expect.Has(s.t, string(out), `"redacted":"`+redacted+`"`, `"unchecked":["category","sentiment","summary"]`)
	return true
}
