package define

import (
	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime/registry"
)

// rules reads require, or verify, whose rules see the output too.
func (r *reader) rules(key load.Member, seesOutput bool) []registry.Rule {
	if key.IsNull() {
		return nil
	}
	if key.Kind != load.Map {
		r.wrong(key.Node, key.Key, "a mapping from each rule's name to its expression")
		return nil
	}
	r.refuseDroppedNames(key.Node)
	// Either word alone may be a rule's name.
	flat := key.Get("supported") != nil && key.Get("by") != nil && key.Get("by").Kind != load.Map
	var rules []registry.Rule
	for _, m := range key.Members {
		r.refuseHiddenParts(m.Node)
		switch {
		case m.Key == "judge" && m.Kind != load.Map, m.Key == "feedback": // these belong one level deeper
			r.unknownKey(m, nil)
		case flat && (m.Key == "supported" || m.Key == "by"):
			r.unknownKey(m, nil)
		case m.Get("supported") != nil, m.Get("by") != nil:
			rules = append(rules, r.supported(m, seesOutput))
		case m.Get("judge") != nil:
			rules = append(rules, r.judge(m, seesOutput))
		default:
			rules = append(rules, r.rule(m, seesOutput))
		}
	}
	return rules
}

// rule reads an expression, alone or in a mapping with its feedback and description.
func (r *reader) rule(m load.Member, seesOutput bool) registry.Rule {
	rule := registry.Rule{Name: m.Key}
	source := m.Node
	if m.Kind == load.Map {
		r.keys(m.Node, m.Pos, "the rule "+m.Key, ruleKeys, "rule")
		source = m.Get("rule")
		rule.Description = r.description(m.Node)
		feedback := Expression{Node: m.Get("feedback"), Role: Template, SeesOutput: seesOutput}
		rule.Feedback = r.expression(feedback, "feedback")
	}
	rule.Expr = r.expression(Expression{Node: source, Role: Rule, SeesOutput: seesOutput, Name: m.Key}, "a rule")
	return rule
}

func (r *reader) judge(m load.Member, seesOutput bool) registry.Rule {
	r.keys(m.Node, m.Pos, "the rule "+m.Key, judgeKeys)
	if !seesOutput {
		r.diags.Errorf(m.Pos, "misplaced-key",
			"a judge belongs under verify; require is checked before any model is asked")
	}
	criteria := r.expression(Expression{Node: m.Get("judge"), Role: Template, SeesOutput: true, Name: m.Key}, "judge")
	if criteria == "" {
		r.text(m.Get("judge"), "judge") // it reports the blank
	}
	return registry.Rule{
		Name:        m.Key,
		Judge:       criteria,
		Covers:      r.covers(m.Get("covers")),
		Model:       r.modelName(m.Get("model"), registry.SmallModel),
		Description: r.description(m.Node),
	}
}

func (r *reader) supported(m load.Member, seesOutput bool) registry.Rule {
	r.keys(m.Node, m.Pos, "the rule "+m.Key, supportedKeys, "supported", "by")
	if !seesOutput {
		r.diags.Errorf(m.Pos, "misplaced-key",
			"a supported rule belongs under verify; require is checked before any model is asked")
	}
	read := func(key string, role Role) string {
		return r.expression(Expression{Node: m.Get(key), Role: role, SeesOutput: true, Name: m.Key}, key)
	}
	return registry.Rule{
		Name:        m.Key,
		Supported:   read("supported", Value),
		By:          read("by", Value),
		When:        read("when", Rule),
		Feedback:    r.expression(Expression{Node: m.Get("feedback"), Role: Template, SeesOutput: true}, "feedback"),
		Description: r.description(m.Node),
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
