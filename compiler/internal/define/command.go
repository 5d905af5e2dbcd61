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
	"github.com/conductor/conductor/runtime/value"
)

var (
	trustLevels  = []string{"unverified", "auto-verified", "human-approved", "human-verified"}
	singleBraces = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[^{])\{ ?((?:in|out)put\.[\w.]+) ?\}(?:[^}]|$)`)
	})
	validName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`) })
)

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
		if snake = regexp.MustCompile(`[-. ]+`).ReplaceAllString(strings.ToLower(snake), "_"); validName().MatchString(snake) {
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
	d.Description = strings.TrimSpace(r.text(m.Get("description"), "description"))
	if d.Trust = cmp.Or(r.text(m.Get("trust"), "trust"), trustLevels[0]); !slices.Contains(trustLevels, d.Trust) {
		r.diags.Errorf(m.Get("trust").Pos, "bad-value", "unknown trust %q%s", d.Trust, registry.Suggest(d.Trust, trustLevels))
	}
	for _, key := range m.Members {
		switch key.Key {
		case "input":
			d.Input = r.schemas.Convert(key.Node, key.Key)
		case "output":
			d.Output, d.OutputPos, d.FieldPos = r.schemas.Convert(key.Node, key.Key), key.Pos, key.FieldPlaces()
		}
	}
	for _, key := range m.Members { // after the schemas, wherever those stand
		switch key.Key {
		case "run":
			r.body(key.Node, &d.Run)
		case "require":
			d.Require = r.rules(key, false)
		case "verify":
			if d.Verify = r.rules(key, true); key.IsNull() || key.Kind == load.Map && len(key.Members) == 0 {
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

func (r *reader) rules(key load.Member, seesOutput bool) []registry.Rule {
	if key.IsNull() {
		return nil
	}
	if key.Kind != load.Map {
		r.wrong(key.Node, key.Key, "a mapping from each rule's name to its expression")
		return nil
	}
	r.refuseDroppedNames(key.Node)
	var rules []registry.Rule
	for _, m := range key.Members {
		r.refuseHiddenParts(m.Node)
		rule := registry.Rule{Name: m.Key}
		source := m.Node
		switch {
		case m.Key == "judge" && m.Kind != load.Map, m.Key == "feedback":
			r.keys(&load.Node{Kind: load.Map, Members: []load.Member{m}}, m.Pos, key.Key, nil)
			continue
		case m.Get("judge") != nil:
			if r.keys(m.Node, m.Pos, "the rule "+m.Key, judgeKeys); !seesOutput {
				r.diags.Errorf(m.Pos, "misplaced-key", "a judge belongs under verify; require is checked before any model is asked")
			}
			rule.Judge = r.expression(Expression{Node: m.Get("judge"), Role: Template, SeesOutput: true, Name: m.Key}, "judge")
			if rule.Judge == "" {
				r.text(m.Get("judge"), "judge")
			}
			rule.Covers = r.covers(m.Get("covers"))
			rule.Model, rule.Description = r.modelName(m.Get("model"), registry.SmallModel), strings.TrimSpace(r.text(m.Get("description"), "description"))
			rules = append(rules, rule)
			continue
		case m.Kind == load.Map:
			if !r.keys(m.Node, m.Pos, "the rule "+m.Key, ruleKeys, "rule") {
				continue
			}
			source, rule.Description = m.Get("rule"), strings.TrimSpace(r.text(m.Get("description"), "description"))
			rule.Feedback = r.expression(Expression{Node: m.Get("feedback"), Role: Template, SeesOutput: seesOutput}, "feedback")
		}
		rule.Expr = r.expression(Expression{Node: source, Role: Rule, SeesOutput: seesOutput, Name: m.Key}, "a rule")
		rules = append(rules, rule)
	}
	return rules
}

// expression notes a text for the rule checker, and returns it.
func (r *reader) expression(e Expression, what string) string {
	n := e.Node
	if n == nil {
		return ""
	}
	var ok bool
	if e.Source, ok = n.Text(); n.Value == true || n.Value == false {
		e.Source, ok = value.Brief(n.Value), true
	}
	switch opening := n.Pos.Rest(); {
	case !ok && n.Kind != load.Broken && strings.IndexAny(opening, "{[") == 0 && !strings.HasSuffix(strings.ToLower(n.Pos.File.Path), ".cue"):
		r.diags.Errorf(n.Pos, "changed-by-quoting", "%s is text, but this is read as %s; %s", what, n.Describe(), n.Quoted())
	case !ok:
		r.wrong(n, what, "some text")
	default:
		if e.Role == Template {
			r.checkCut(e)
			if m := singleBraces().FindStringSubmatch(e.Source); m != nil {
				r.diags.Warnf(n.Pos, "expr-syntax", "{%s} stays as it is; to fill it in, write {{ %[1]s }}", m[1])
			}
		}
		r.def.Expressions = append(r.def.Expressions, e)
	}
	return strings.TrimSpace(e.Source)
}

// checkCut reports a text that YAML ended at a #. A judge's criteria are a condition, so there it is an error.
func (r *reader) checkCut(e Expression) {
	if e.Name != "" && e.Node.IsCut() {
		r.diags.Errorf(e.Node.Pos, "changed-by-quoting", "%s", e.Node.CutMessage())
		return
	}
	e.Node.WarnIfCut(r.diags)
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

// covers reads the fields that a judge vouches for.
func (r *reader) covers(n *load.Node) []string {
	var fields []string
	for _, item := range r.items(n, "covers") {
		if field := r.text(item, "a field under covers"); field != "" {
			r.checkField(field, item.Pos)
			fields = append(fields, field)
		}
	}
	return fields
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
