package runtime

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/registry"
)

// Fingerprint stands for all that makes and checks a command's answers: its definition, those of the commands
// that it draws on, and the model's settings. It is "" for an unknown command.
func (rt *Runtime) Fingerprint(name string) string {
	c := rt.commands[name]
	if c == nil {
		return ""
	}
	var parts []string
	if configured, ok := rt.options.Model.(model.Configured); ok && c.calls().Most > 0 {
		parts = append(parts, configured.Fingerprint(), rt.options.ModelName, rt.options.Checker)
	}
	reached := []*command{c}
	for i := 0; i < len(reached); i++ {
		definition := reached[i].essence()
		parts = append(parts, definition)
		for _, other := range reached[i].drawsOn(definition) {
			if !slices.Contains(reached, other) {
				reached = append(reached, other)
			}
		}
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// essence is the definition without what only people and `conductor check` read.
func (c *command) essence() string {
	d := *c.Command
	d.Trust = ""
	d.Examples = slices.DeleteFunc(slices.Clone(d.Examples), func(e registry.Example) bool { return !e.Shot })
	d.Require, d.Verify = slices.Clone(d.Require), slices.Clone(d.Verify)
	for _, rules := range [][]registry.Rule{d.Require, d.Verify} {
		for i := range rules {
			rules[i].Description = ""
		}
	}
	data, _ := json.Marshal(d) // it was read from JSON
	return string(data)
}

// drawsOn returns the commands whose names stand in quotes in a definition, as those of steps and fallbacks do,
// and those that recompute and satisfies are given. A field of the same name counts too, which costs only a rerun.
func (c *command) drawsOn(definition string) []*command {
	quoted := strings.FieldsFunc(definition, func(r rune) bool { return strings.ContainsRune("\"'`\\", r) })
	var others []*command
	for _, name := range slices.Sorted(maps.Keys(c.scope)) {
		if slices.Contains(quoted, name) {
			others = append(others, c.scope[name])
		}
	}
	return others
}
