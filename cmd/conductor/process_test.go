package main

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/peer"
)

func TestATimeOutEndsTheWholeProcessGroup(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("answers", "hang")
	s.write("defs/wait.yaml", `commands: {wait: {description: d, input: {}, output: {n: int}, verify: {v: output.n > 0},
  run: {model: {prompt: Count., timeout: 1s, maxAttempts: 1}}, fallbacks: []}}`)
	expect.Has(t, s.result("run", "wait", "--defs", "defs"), `"code":"backend"`, "no answer within 1s", `"costUsd":null`)
	s.awaitDeath()
}

func TestAnInterruptEndsTheWholeProcessGroup(t *testing.T) {
	t.Parallel()
	skipOnWindows(t, "there is no interrupt signal to send")
	s := newSandbox(t)
	s.write("answers", "hang")
	c := s.mcp()
	c.Send(peer.Call(1, "categorize", categorize))
	s.awaitChild()
	expect.NoError(t, c.process.Process.Signal(os.Interrupt))
	c.Next().Says(`"code":"cancelled"`)
	s.awaitDeath()
}

func TestManyProcessesShareOneHome(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	const processes, calls = 8, 50
	var all sync.WaitGroup
	for p := range processes {
		var lines strings.Builder
		for id := range calls {
			lines.WriteString(peer.Call(id, "slugify", fmt.Sprintf(`{"text":"%d %d"}`, p, id)) + "\n")
		}
		all.Go(func() {
			cmd := s.command("conductor", "mcp")
			cmd.Stdin = strings.NewReader(lines.String())
			out, err := cmd.CombinedOutput()
			expect.Equal(t, "the error", err, nil)
			expect.Count(t, string(out), "\n", calls)
		})
	}
	all.Wait()

	stored := expect.Decode[[]json.RawMessage](t, s.run("log", "--json", "--limit", "0"))
	expect.Equal(t, "the stored attempts", len(stored), processes*calls)
	mirrored := 0
	for line := range strings.Lines(s.read("home/telemetry.jsonl")) {
		if expect.Decode[struct{ OK bool }](t, line).OK {
			mirrored++
		}
	}
	expect.Equal(t, "the mirrored attempts", mirrored, processes*calls)
	for _, name := range []string{"home", "home/ledger.db", "home/telemetry.jsonl"} {
		info, err := os.Stat(s.path(name))
		expect.NoError(t, err)
		if runtime.GOOS != "windows" && info.Mode()&0o077 != 0 {
			t.Errorf("%s is not its owner's alone: %v", name, info.Mode())
		}
	}
}
