package define

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime/registry"
)

// The keys of each part of a definition.
var (
	topKeys     = []string{"commands", "gates", "messages"}
	commandKeys = []string{
		"description", "input", "output", "run", "verify", "require",
		"fallbacks", "examples", "unchecked", "trust", "effectful",
	}
	runKeys   = []string{"expr", "model", "steps", "tool", "input", "result"}
	modelKeys = []string{
		"prompt", "system", "name", "maxAttempts", "timeout", "images", "temperature", "seed", "effort",
	}
	ruleKeys      = []string{"rule", "feedback", "description"}
	judgeKeys     = []string{"judge", "covers", "model", "description"}
	supportedKeys = []string{"supported", "by", "when", "feedback", "description"}
	stepKeys      = []string{"as", "command", "input", "when", "each", "optional"}
	exampleKeys   = []string{"input", "output", "rejects", "fails", "shot", "reply"}

	gateKeys        = []string{"on", "rule", "feedback", "description", "examples"}
	gateExampleKeys = []string{"facts", "passes"}
)

// homeOf says where a key belongs, or "" if nowhere.
func homeOf(key string) string {
	for _, home := range []struct {
		keys  []string
		place string
	}{
		{commandKeys, "directly under a command's name"},
		{runKeys, "under run"},
		{modelKeys, "under run.model"},
		{slices.Concat(ruleKeys, judgeKeys), "under a rule's name"},
		{stepKeys, "in a step"},
		{supportedKeys, "under a rule's name"},
		{exampleKeys, "in an example"},
	} {
		if slices.Contains(home.keys, key) {
			return home.place
		}
	}
	return ""
}

func (r *reader) unknownKey(m load.Member, valid []string) {
	switch home := homeOf(m.Key); {
	case home != "":
		r.diags.Errorf(m.Pos, "misplaced-key", "%s belongs %s", m.Key, home)
	case m.IsNull() && strings.Contains(m.Key, " "):
		r.diags.Errorf(m.Pos, "changed-by-quoting", "between { and } a comma ends a text, so YAML takes %q for a key; "+
			"put the whole text in single quotes", m.Key)
	default:
		r.diags.Errorf(m.Pos, "unknown-key", "unknown key %q%s", m.Key, registry.Suggest(m.Key, valid))
	}
}

// keys reports the keys of n that are not valid, and the required ones that it
// lacks. A key that is misspelt is not reported as missing too.
func (r *reader) keys(n *load.Node, at diag.Pos, what string, valid []string, required ...string) bool {
	if !r.isMap(n, what) {
		return false
	}
	r.refuseDroppedKeys(n, valid)
	var meant []string
	for _, m := range n.Members {
		if slices.Contains(valid, m.Key) {
			meant = append(meant, m.Key)
		} else {
			r.unknownKey(m, valid)
			meant = append(meant, registry.Nearest(m.Key, valid))
		}
	}
	for _, key := range required {
		switch {
		case slices.Contains(meant, key):
		case key == "verify":
			r.noRule(at)
		default:
			r.diags.Errorf(at, "missing-key", "%s has no %s; add it", what, key)
		}
	}
	return true
}

func (r *reader) noRule(at diag.Pos) {
	r.diags.Errorf(at, "no-rule", "%s has no rule, so nothing would check its answer; add one under verify", r.def.Name)
}

func (r *reader) wrong(n *load.Node, what, wanted string) {
	if n.Kind != load.Broken {
		r.diags.Errorf(n.Pos, "bad-value", "%s must be %s, but is %s", what, wanted, n.Describe())
	}
}

func (r *reader) isMap(n *load.Node, what string) bool {
	if n.Kind != load.Map {
		r.wrong(n, what, "a mapping")
	}
	return n.Kind == load.Map
}

// items returns the elements of an optional list.
func (r *reader) items(n *load.Node, what string) []*load.Node {
	if n == nil || n.IsNull() {
		return nil
	}
	if n.Kind != load.List {
		r.wrong(n, what, "a list")
	}
	return n.Items
}

// text returns a string that is not blank, or "" when n is absent or faulty.
func (r *reader) text(n *load.Node, what string) string {
	if n == nil {
		return ""
	}
	text, ok := n.Text()
	if !ok || strings.TrimSpace(text) == "" {
		r.wrong(n, what, "some text")
		return ""
	}
	n.WarnIfCut(r.diags)
	return text
}

func (r *reader) flag(n *load.Node, what string) bool {
	if n == nil {
		return false
	}
	flag, ok := n.Flag()
	if !ok {
		r.wrong(n, what, "true or false")
	}
	return flag
}
