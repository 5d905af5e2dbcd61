//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestTheManualsLocalModel(t *testing.T) {
	if os.Getenv("CONDUCTOR_TEST_MODEL") == "" {
		t.Skip("needs micromamba, and downloads a model of 3.4 GB; .ci/run sets CONDUCTOR_TEST_MODEL")
	}
	s := newSandbox(t)
	page, err := os.ReadFile(repository("docs", localModelPage))
	if err == nil {
		err = os.CopyFS(filepath.Join(s.dir, "docs", "local"), os.DirFS(repository("docs", "local")))
	}
	if err != nil {
		t.Fatal(err)
	}
	blocks := fencedBlock.FindAllStringSubmatch(string(page), -1)
	if kinds := []string{blocks[0][1], blocks[1][1]}; len(blocks) != 2 || !slices.Equal(kinds, []string{"sh", "console"}) {
		t.Fatal("the page should have a block that sets up, and one that runs")
	}

	// The set-up keeps the real environment, for its caches and proxies. The server stays in its process group.
	setUp := s.command("sh", "-ec", blocks[0][2])
	setUp.Env, setUp.SysProcAttr = os.Environ(), &syscall.SysProcAttr{Setpgid: true}
	out, err := setUp.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	defer func() { _ = syscall.Kill(-setUp.Process.Pid, syscall.SIGKILL) }()
	s.transcript(blocks[1][2])

	s.env = append(s.env, "CONDUCTOR_CONFIG=docs/local/config.yaml")
	// A small model's answers differ between processors. So it may be refused, but never wrongly verified.
	verified := slices.ContainsFunc([][2]string{
		{"The export button does nothing. Mail %s, I am stuck!", "kai@example.org"},
		{"How do I change the password of my account? My login is %s at present.", "twrona@example.com"},
		{"I was charged twice for the March invoice. Call me on %s.", "312-555-0117"},
	}, func(ticket [2]string) bool {
		text, contact := ticket[0], ticket[1]
		out, err := s.command("conductor", "run", "triage_ticket", "--set", "text="+fmt.Sprintf(text, contact)).Output()
		if err != nil {
			mustHold(t, string(out), `{"ok":false,"code":"rejected","via"`)
			return false
		}
		mustHold(t, string(out), `"redacted":"`+fmt.Sprintf(text, "[REDACTED]")+`"`, `"unchecked":["category","sentiment"]`)
		return true
	})
	if !verified {
		t.Error("no ticket got a verified answer")
	}
	s.write("long.txt", strings.Repeat("The board met again. ", 5000))
	out, _ = s.command("conductor", "run", "summarize", "--set", "text=@long.txt").Output()
	mustHold(t, string(out), `"code":"backend"`, "a larger context")
	if t.Failed() {
		t.Log(s.read("llm/server.log"))
	}
}
