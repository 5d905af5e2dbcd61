package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/peer"
)

func TestABatchKeepsItsOrder(t *testing.T) {
	t.Parallel()
	const count = 500
	words := func(i int) int { return (count - i) * 20 } // so that later lines end sooner
	var lines strings.Builder
	lines.WriteString("\uFEFF")
	for i := range count {
		fmt.Fprintf(&lines, "{\"text\":\"%s\"}\r\n\r\n", strings.Repeat("a ", words(i)))
	}
	s := newSandbox(t)
	s.write("in.jsonl", lines.String())
	results := slices.Collect(strings.Lines(s.run("run", "word_count", "--batch", "in.jsonl")))
	expect.Equal(t, "the number of results", len(results), count)
	for i, result := range results {
		expect.Has(t, result, fmt.Sprintf(`{"line":%d,"ok":true,"output":{"words":%d,`, 2*i+1, words(i)))
	}
}

func TestABatchStreams(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	cmd := s.command("conductor", "run", "word_count", "--batch", "-")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	s.begin(cmd)
	batch := peer.NewLines(t, in, out)
	batch.Ask(`{"text":"a b"}`).Has(`"words":2`)
	batch.Ask(`{"text":"` + strings.Repeat("a", 17<<20) + `"}`).Has("16 MiB")
	batch.Ask(`{"text":"a"}`).Has(`"line":3,"ok":true`)
}

func TestAnInterruptedBatchResumes(t *testing.T) {
	t.Parallel()
	skipOnWindows(t, "there is no interrupt signal to send")
	s := newSandbox(t)
	s.write("in.jsonl", `{"text":"a"}`+"\n"+`{"text":"b"}`+"\n"+`{"text":"c"}`)
	s.write("answers", "hang\n"+`{"category":"bug"}`)
	args := []string{"run", "categorize", "--batch", "in.jsonl", "--set", "categories=bug"}
	first := s.command("conductor", args...)
	s.begin(first)
	s.awaitCount("home/telemetry.jsonl", "\n", 2)
	s.awaitChild()
	expect.NoError(t, first.Process.Signal(os.Interrupt))
	s.awaitDeath()

	results := s.run(append(args, "--resume")...)
	expect.Count(t, results, `"ok":true,"output"`, 3)
	expect.Count(t, results, `"resumed":true`, 2)
	expect.Equal(t, "the model calls of both runs", s.modelCalls(), 4)
}
