package main

import (
	"os"
	"strings"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/peer"
)

const toolsChanged = "notifications/tools/list_changed"

func greeting(word string) string {
	return `commands: {greet: {description: d, input: {}, output: {s: string},
  run: {expr: '{s: "` + word + `"}'}, verify: {v: 'output.s != ""'}}}`
}

// greeter starts a server on the folder "my defs", whose one command says hello.
func (s *sandbox) greeter() mcpServer {
	s.write("my defs/greet.yaml", greeting("hello"))
	c := s.mcp("--defs", "my defs")
	c.Ask(peer.Initialize("2025-11-25", "{}")).Has(`"listChanged":true`)
	c.Send(peer.Initialized)
	c.greets("hello")
	return c
}

func (m mcpServer) greets(word string) {
	m.t.Helper()
	m.Ask(peer.Call(1, "greet", "{}")).Says(`"s":"` + word + `"`)
}

func TestTheServerReloads(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	c := s.greeter()

	s.write("my defs/.greet.tmp", greeting("hi")) // as editors save
	expect.NoError(t, os.Rename(s.path("my defs/.greet.tmp"), s.path("my defs/greet.yaml")))
	c.Next().Has(toolsChanged)
	c.greets("hi")

	s.write("my defs/greet.yaml", strings.Replace(greeting("hey"), "output.s", "output.z", 1))
	s.awaitText("stderr", "[unknown-field]")
	c.greets("hi")

	expect.NoError(t, os.RemoveAll(s.path("my defs")))
	s.awaitText("stderr", "[unreadable]")
	s.write("my defs/deep/greet.yml", greeting("back"))
	c.Next().Has(toolsChanged)
	c.greets("back")
}

func TestAnEndlessDefinitionHoldsUpNoCall(t *testing.T) {
	t.Parallel()
	expect.Soak(t, "it evaluates a file for the whole of its five seconds")
	s := newSandbox(t)
	c := s.greeter()
	s.write("my defs/new/endless.cue", `_n: list.Range(0, 3000, 1)
_all: [for a in _n for b in _n for c in _n if a+b+c < 0 {a}]
commands: x: description: "\(len(_all))"`)
	c.Ask(peer.Ping).Has(`"id":"p"`)
	s.awaitText("stderr", "endless.cue: error: evaluating this passed the limit")
	c.greets("hello")

	expect.NoError(t, os.Remove(s.path("my defs/new/endless.cue")))
	c.Next().Has(toolsChanged)
}

func TestASubscriberIsToldOfTheHomesNewDefinitions(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	c := s.mcp()
	listen := peer.Stateless("s", "subscriptions/listen", `"notifications":{"toolsListChanged":true}`)
	c.Ask(listen).Has("subscriptions/acknowledged")
	s.write("home/defs/greet.yaml", greeting("hello"))
	c.Next().Has(toolsChanged, `subscriptionId":"s"`)
	c.greets("hello")
	c.end()
}

func TestCheckWatches(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("defs/greet.yaml", "commands: {greet: {}}")
	cmd := s.command("conductor", "check", "--watch")
	cmd.Stdout = s.logTo("out")
	s.begin(cmd)
	s.awaitText("out", "failed: ")
	s.write("defs/greet.yaml", greeting("hello"))
	s.awaitText("out", "ok: 1 command")
}
