package main

import (
	"os"
	"testing"
)

// The files in testdata/released never change; a later format adds a folder.
func TestWhatTheFirstReleaseStoredOpens(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	if err := os.CopyFS(s.dir, os.DirFS(repository("testdata", "released", "1"))); err != nil {
		t.Fatal(err)
	}
	mustHold(t, s.output("conductor", "log"), "initials", "not_empty", `{"text":"kept"}`, `{"code":"pending"}`)
	mustHold(t, s.output("conductor", "approvals", "--all")+s.output("conductor", "status", "--run", "ec8b"), "publish", "used     ada", "conductor:auditor  finished  task A")
	mustHold(t, s.output("conductor", "status"), "T1 worker  done  verified", "(3 refusals)", "asks: Which version?", "Which database?  → PostgreSQL")
	mustHold(t, s.output("conductor", "why", "T1/C1"), "go test ./auth  exit 0", "They do.")
	mustHold(t, s.output("conductor", "learn", "gwpru4aoyb", "--dir", "learned")+s.output("conductor", "check", "learned"), "slug_it: 1 example")
	for _, defs := range []string{"registry.json", "defs"} {
		mustHold(t, s.output("conductor", "run", "--defs", defs, "initials", `{"name":"grace hopper"}`), `"initials":"GH"`)
	}
	s.write("conductor.yaml", "providers:"+child("api", "older"))
	mustHold(t, s.attempt("lock", "--check", "--config", "conductor.yaml"), `-  "description": "Gives its text back."`)
}
