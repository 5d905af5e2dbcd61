package workspace

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
)

const wrapper = `commands:
  look_up:
    description: Look a word up.
    input: {word: string}
    output: {text: string}
    effectful: false
    run: {tool: api__get, result: '{text: reply.text}'}
    verify: {some: output.text != ""}
`

func TestTheFingerprintFollowsAProvidersOwnKeys(t *testing.T) {
	t.Setenv("CONDUCTOR_HOME", t.TempDir())
	compiled, diags := compiler.Compile([]compiler.File{{Path: "a.yaml", Data: []byte(wrapper)}}, compiler.Options{})
	if compiled == nil {
		t.Fatal(diags)
	}
	rt, err := runtime.New(runtime.Options{Registries: []*registry.Registry{compiled}})
	if err != nil {
		t.Fatal(err)
	}
	fingerprintWith := func(keys string) string {
		w := &Workspace{ConfigFile: filepath.Join(t.TempDir(), "config.yaml")}
		config := "providers: [{name: api, type: mcp, " + keys + "}]"
		if err := os.WriteFile(w.ConfigFile, []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		fingerprint, err := w.Fingerprint(t.Context(), rt, "look_up")
		if err != nil {
			t.Fatal(err)
		}
		return fingerprint
	}
	first := fingerprintWith("transport: http, url: 'http://127.0.0.1/a'")
	if fingerprintWith("url: 'http://127.0.0.1/a', transport: http") != first {
		t.Error("another order of the keys gives another fingerprint")
	}
	if fingerprintWith("transport: http, url: 'http://127.0.0.1/b'") == first {
		t.Error("another address gives the same fingerprint")
	}
}
