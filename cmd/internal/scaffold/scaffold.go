// Package scaffold writes files for an author to go on from: a starter project (Init), one definition (New), and a plan
// that a model composed (Learn). It never writes over a file. The starters are in templates/.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/conductor/conductor/cmd/internal/files"
	"github.com/conductor/conductor/compiler"
)

//go:embed templates
var templates embed.FS

const (
	editorSchema = "conductor.schema.json"
	mcpSettings  = ".mcp.json"
)

// template returns a file of templates/, with each old text of the pairs replaced by the new one after it.
func template(file string, pairs ...string) string {
	data, _ := templates.ReadFile("templates/" + file) // the tests read each one
	return strings.NewReplacer(pairs...).Replace(string(data))
}

// Definition describes a starter definition.
type Definition struct {
	Name string
	// Format is yaml or cue.
	Format string
	// Model has a model give the answer, and not an expression.
	Model bool
}

// text points an editor at the project's schema, if there is one.
func (d Definition) text(hasSchema bool) string {
	name := d.Name
	if d.Format == "cue" && compiler.NeedsQuotes(name) {
		name = `"` + name + `"`
	}
	kind := "pure"
	if d.Model {
		kind = "model"
	}
	text := template(kind+"."+d.Format, "NAME", name)
	if d.Format == "yaml" && hasSchema {
		text = "# yaml-language-server: $schema=../" + editorSchema + "\n" + text
	}
	return text
}

// New writes a definition into dir, and returns its path.
func New(dir string, d Definition) (string, error) {
	existing, _ := compiler.Read(dir, "defs")
	for _, f := range existing {
		if strings.TrimSuffix(filepath.Base(f.Path), filepath.Ext(f.Path)) == d.Name {
			return "", fmt.Errorf("%s exists, and is left as it is; choose another name", f.Path)
		}
	}
	_, err := os.Stat(filepath.Join(dir, "..", editorSchema))
	hasSchema := err == nil
	path := filepath.Join(dir, d.Name+"."+d.Format)
	return path, files.Create(path, []byte(d.text(hasSchema)))
}

// File is one file of a starter project.
type File struct {
	Path string
	// Existed is set if the file was left as it is.
	Existed bool
	// MissingServer is what the user must add to an MCP client's settings that existed.
	MissingServer string
}

// Init writes a starter project into dir, whose CI installs this version of Conductor. Beside an error, it returns the
// files that it had come to by then.
func Init(dir, version string) ([]File, error) {
	starters := []struct{ name, text string }{
		{"defs/list_hashtags.yaml", Definition{Name: "list_hashtags", Format: "yaml"}.text(true)},
		{"defs/read_order.cue", Definition{Name: "read_order", Format: "cue", Model: true}.text(true)},
		{editorSchema, compiler.JSONSchema},
		{".github/workflows/conductor.yml", template("workflow.yml", "VERSION", installable(version))},
		{mcpSettings, template("mcp.json")},
	}
	var done []File
	for _, starter := range starters {
		path := filepath.Join(dir, filepath.FromSlash(starter.name))
		err := files.Create(path, []byte(starter.text))
		f := File{Path: path, Existed: errors.Is(err, fs.ErrExist)}
		if err != nil && !f.Existed {
			return done, err
		}
		if f.Existed && starter.name == mcpSettings && !mentionsConductor(path) {
			f.MissingServer = starter.text
		}
		done = append(done, f)
	}
	return done, nil
}

// installable returns a version that Go can install: a tag or a commit, but not a build with changes of its own.
func installable(version string) string {
	if strings.HasSuffix(version, "-devel") || strings.Contains(version, "+") {
		return "latest"
	}
	return version
}

func mentionsConductor(path string) bool {
	data, _ := os.ReadFile(path)
	return strings.Contains(string(data), "conductor")
}
