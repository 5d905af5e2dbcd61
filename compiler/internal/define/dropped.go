package define

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler/internal/load"
)

// The keys whose absence would pass unseen, and would leave something unchecked or untested.
var decidingKeys = []string{
	"commands", "gates", "verify", "require", "rule", "judge", "when", "each", "steps", "fallbacks", "effectful",
	"examples", "output", "rejects", "fails", "reply", "supported", "by",
}

// refuseDroppedKeys reports the keys that were written in a mapping of fixed keys, and that CUE or YAML left out.
func (r *reader) refuseDroppedKeys(n *load.Node, valid []string) {
	for _, field := range n.Ignored() {
		name := strings.ToLower(field.Name)
		known := slices.Contains(valid, name)
		misspelt := field.Optional && !slices.Contains(valid, field.Name)
		if known && slices.Contains(decidingKeys, name) || misspelt {
			r.refuseIgnored(field)
		}
	}
	for _, lost := range n.Overridden {
		switch lost.Key {
		case "rule", "judge", "supported", "by", "when":
			r.refuseReplaced(lost, n.Get(lost.Key), "merge a mapping that has no "+lost.Key+", or join the two")
		case "verify", "require", "gates":
			r.replacedSets = append(r.replacedSets, lost)
		}
	}
}

// refuseUnusedSets reports the rules of a merged verify, require or gates that was replaced as a whole.
// That is a way to derive one command from another, so it is a fault only if they then run nowhere.
func (r *reader) refuseUnusedSets(all Declared) {
	holders := slices.Clone(all.Commands)
	for _, g := range all.Gates {
		holders = append(holders, g.Holder)
	}
	running := map[string]bool{}
	for _, d := range holders {
		for _, e := range d.Expressions {
			running[strings.TrimSpace(e.Source)] = true
		}
	}
	for _, set := range r.replacedSets {
		for _, m := range set.Members {
			if !running[condition(m.Node)] {
				r.diags.Errorf(m.Pos, "never-runs", "%s never runs, as another %s replaces the one that << merges; "+
					"give the shared %[2]s an anchor of its own, and merge that within the other", m.Key, set.Key)
			}
		}
	}
}

// refuseDroppedNames does so for a mapping from names to rules, gates or commands.
func (r *reader) refuseDroppedNames(n *load.Node) {
	for _, field := range n.Ignored() {
		r.refuseIgnored(field)
	}
	for _, at := range n.IdlePatterns() {
		r.diags.Errorf(at, "never-runs",
			"this pattern selects no field, so its rule never runs; write the rule's name without [ and ]")
	}
	for _, lost := range n.Overridden {
		r.refuseReplaced(lost, n.Get(lost.Key), "rename one of the two")
	}
}

// refuseHiddenParts reports what a rule holds beside its keys and does not use, such as a misspelt parameter.
func (r *reader) refuseHiddenParts(rule *load.Node) {
	for _, field := range rule.Ignored() {
		if !field.Optional {
			r.refuseIgnored(field)
		}
	}
}

func (r *reader) refuseIgnored(field load.Ignored) {
	if field.Optional {
		r.diags.Errorf(field.Pos, "never-runs",
			"CUE leaves out a field that is marked optional, so %s never takes effect; remove the ?", field.Label)
		return
	}
	r.diags.Errorf(field.Pos, "never-runs",
		"CUE leaves out a field that starts with _ or #, and nothing refers to %s, so it never takes effect; "+
			"name it %s, refer to it, or remove it", field.Label, field.Name)
}

// refuseReplaced reports a merged condition, unless the one that stands in its place says the same.
func (r *reader) refuseReplaced(lost load.Member, kept *load.Node, remedy string) {
	if condition(kept) != condition(lost.Node) {
		r.diags.Errorf(lost.Pos, "never-runs", "%s is replaced where << merges it, so it never runs there; %s",
			lost.Key, remedy)
	}
}

// condition returns the text of a rule, however it is written. For a command it is the place, which no other has.
func condition(n *load.Node) string {
	for _, key := range []string{"rule", "judge", "supported"} {
		if inner := n.Get(key); inner != nil {
			return condition(inner)
		}
	}
	if text, ok := n.Text(); ok {
		return strings.TrimSpace(text)
	}
	return n.Pos.String()
}
