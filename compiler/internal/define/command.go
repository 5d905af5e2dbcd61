package define

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime/registry"
)

var trustLevels = []string{"unverified", "auto-verified", "human-approved", "human-verified"}

var validName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`) })

// NameFault returns the code and the reason why name cannot be a command's, or "".
func NameFault(name string) (code, reason string) {
	switch {
	case name == registry.Freeform || name == "conductor":
		return "reserved-name", "the name " + name + " is reserved; choose another"
	case strings.Contains(name, "__"):
		return "reserved-name", "a name cannot hold __, which parts a provider from its tool; use one underscore"
	case !validName().MatchString(name):
		reason = "a command's name is up to 64 lower-case letters, digits and underscores, and starts with a letter"
		snake := regexp.MustCompile(`([a-z0-9])([A-Z])`).ReplaceAllString(name, "${1}_$2")
		snake = regexp.MustCompile(`[-. ]+`).ReplaceAllString(strings.ToLower(snake), "_")
		if validName().MatchString(snake) {
			reason += `; did you mean "` + snake + `"?`
		}
		return "invalid-name", reason
	}
	return "", ""
}

func (r *reader) command(m load.Member) *Definition {
	d := &Definition{Command: &registry.Command{Name: m.Key}, Pos: m.Pos, OutputPos: m.Pos}
	r.def = d
	if code, reason := NameFault(m.Key); code != "" {
		r.diags.Errorf(m.Pos, code, "%s", reason)
	}
	if !r.keys(m.Node, m.Pos, m.Key, commandKeys, "description", "input", "output", "run", "verify") {
		return d
	}
	d.Description = r.description(m.Node)
	d.Trust = r.trust(m.Get("trust"))
	for _, key := range m.Members {
		switch key.Key {
		case "input":
			d.Input = r.schemas.Convert(key.Node, key.Key)
		case "output":
			d.Output = r.schemas.Convert(key.Node, key.Key)
			d.OutputPos = key.Pos
			d.FieldPos = key.FieldPlaces()
		}
	}
	for _, key := range m.Members { // after the schemas, wherever those stand
		switch key.Key {
		case "run":
			r.body(key.Node, &d.Run)
		case "require":
			d.Require = r.rules(key, false)
		case "verify":
			d.Verify = r.rules(key, true)
			if key.IsNull() || key.Kind == load.Map && len(key.Members) == 0 {
				r.noRule(key.Pos)
			}
		}
	}
	r.fallbacks(m.Get("fallbacks"))
	r.effectful(m.Get("effectful"))
	r.unchecked(m.Get("unchecked"))
	for _, example := range r.items(m.Get("examples"), "examples") {
		r.example(example)
	}
	return d
}

func (r *reader) trust(n *load.Node) string {
	trust := cmp.Or(r.text(n, "trust"), trustLevels[0])
	if !slices.Contains(trustLevels, trust) {
		r.diags.Errorf(n.Pos, "bad-value", "unknown trust %q%s", trust, registry.Suggest(trust, trustLevels))
	}
	return trust
}

// description reads the key of that name in a mapping.
func (r *reader) description(n *load.Node) string {
	return strings.TrimSpace(r.text(n.Get("description"), "description"))
}

func (r *reader) unchecked(n *load.Node) {
	if n == nil || n.IsNull() {
		return
	}
	if n.Kind != load.Map {
		r.wrong(n, "unchecked", "a mapping from each output field to the reason why code cannot check it")
		return
	}
	r.def.Unchecked = map[string]string{}
	for _, m := range n.Members {
		r.def.Unchecked[m.Key] = r.text(m.Node, "the reason")
		r.checkField(m.Key, m.Pos)
	}
}

// checkField follows a path such as items[].note through the output schema.
func (r *reader) checkField(path string, at diag.Pos) {
	s := r.def.Output
	if s == nil || s.Declares(path) {
		return
	}
	for step := range strings.SplitSeq(strings.ReplaceAll(path, "[]", ""), ".") {
		for s.Has("items") {
			s = s.Items()
		}
		if !s.Declares(step) && s.Closed() {
			r.diags.Errorf(at, "unknown-field", "the output has no field %q%s", step, registry.Suggest(step, s.Names()))
		}
		s = s.Property(step)
	}
}
