package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/registry"
)

// Fault is something wrong with a config, at a path such as users.0.name.
type Fault struct {
	Path, Code, Message string
	Warning             bool
}

// Faults collects all that is wrong, so that one run names it all.
type Faults []Fault

// Path returns the path of a key or an index below another path.
func Path(parent string, steps ...any) string {
	for _, step := range steps {
		parent += "." + fmt.Sprint(step)
	}
	return strings.TrimPrefix(parent, ".")
}

// Add adds an error. Its message must not show a value that may be a secret.
func (f *Faults) Add(path, code, format string, args ...any) {
	*f = append(*f, Fault{Path: path, Code: code, Message: fmt.Sprintf(format, args...)})
}

// Warn adds a warning, with which the config can still be used.
func (f *Faults) Warn(path, format string, args ...any) {
	*f = append(*f, Fault{Path: path, Code: "doubtful-setting", Message: fmt.Sprintf(format, args...), Warning: true})
}

// Missing adds the error for an object that lacks a key.
func (f *Faults) Missing(path, key string) { f.Add(path, "missing-key", "it has no %s; add one", key) }

// Has reports whether there is a fault at the path already.
func (f *Faults) Has(path string) bool {
	return slices.ContainsFunc(*f, func(fault Fault) bool { return fault.Path == path })
}

// Unique adds an error for each entry of a list whose name an earlier entry has. noun says what the entries are.
func (f *Faults) Unique(path, noun string, names []string) {
	seen := map[string]bool{}
	for i, name := range names {
		if seen[name] {
			f.Add(Path(path, i, "name"), "repeated-name", "duplicate %s %q; rename one", noun, name)
		}
		seen[name] = true
	}
}

// Known adds an error for each name in a list that is not among the valid ones.
func (f *Faults) Known(path, noun string, names, valid []string) {
	for i, name := range names {
		if !slices.Contains(valid, name) {
			f.Add(Path(path, i), "unknown-name", "unknown %s %q%s", noun, name, registry.Suggest(name, valid))
		}
	}
}
