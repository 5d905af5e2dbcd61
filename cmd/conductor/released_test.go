package main

import (
	"os"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
)

// The files in testdata/released never change; a later format adds a folder.
func TestWhatTheFirstReleaseStoredOpens(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	expect.NoError(t, os.CopyFS(s.dir, os.DirFS(repository("testdata", "released", "1"))))
	expect.Has(t, s.run("log"), "initials", "not_empty", `{"text":"kept"}`, `{"code":"pending"}`)
	expect.Has(t, s.run("approvals", "--all"), "publish", "used     ada")
	expect.Has(t, s.run("status", "--run", "ec8b"), "conductor:auditor  finished  task A")
	status := s.run("status")
	expect.Has(t, status, "T1 worker  done  verified", "(3 refusals)")
	expect.Has(t, status, "asks: Which version?", "Which database?  → PostgreSQL")
	expect.Has(t, s.run("why", "T1/C1"), "go test ./auth  exit 0", "They do.")
	s.run("learn", "gwpru4aoyb", "--dir", "learned")
	expect.Has(t, s.run("check", "learned"), "slug_it: 1 example")
	for _, defs := range []string{"registry.json", "defs"} {
		expect.Has(t, s.run("run", "--defs", defs, "initials", `{"name":"grace hopper"}`), `"initials":"GH"`)
	}
	s.write("conductor.yaml", mock.Providers(mock.Child("api", "older")))
	expect.Has(t, s.attempt("lock", "--check", "--config", "conductor.yaml"), `-  "description": "Gives its text back."`)
}
