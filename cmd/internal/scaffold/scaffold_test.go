package scaffold_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/conductor/conductor/cmd/internal/scaffold"
	"github.com/conductor/conductor/compiler"
)

func TestEveryStarterCompiles(t *testing.T) {
	dir := t.TempDir()
	for _, d := range []scaffold.Definition{
		{Name: "pure_yaml", Format: "yaml"},
		{Name: "pure_cue", Format: "cue"},
		{Name: "model_yaml", Format: "yaml", Model: true},
		{Name: "model_cue", Format: "cue", Model: true},
	} {
		if _, err := scaffold.New(dir, d); err != nil {
			t.Fatal(err)
		}
	}
	files, _ := compiler.Read(dir)
	compiled, diags := compiler.Compile(files, compiler.Options{})
	if len(diags) > 0 || len(compiled.Commands) != 4 {
		t.Errorf("%d files gave %v", len(files), diags)
	}
}

func TestInitLeavesAFileThatExists(t *testing.T) {
	dir := t.TempDir()
	settings := filepath.Join(dir, ".mcp.json")
	if err := os.WriteFile(settings, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	project, err := scaffold.Init(dir, "v1.0.0")
	if err != nil || len(project) != 5 {
		t.Fatalf("got %v and %v", project, err)
	}
	for _, f := range project {
		isSettings := f.Path == settings
		if f.Existed != isSettings || (f.MissingServer != "") != isSettings {
			t.Errorf("got %+v", f)
		}
	}
	if data, _ := os.ReadFile(settings); string(data) != "{}" {
		t.Errorf("the settings are now %s", data)
	}
}
