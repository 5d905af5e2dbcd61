package rule

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// Sources says what the commands that a definition draws on leave unchecked, as fields with their reasons.
type Sources struct {
	Find   func(name string) *registry.Command
	OfStep func(s registry.Step) map[string]string
	// OfCommand is for a name that recompute or satisfies is given.
	OfCommand func(name string) map[string]string
}

// recomputed starts the name under which the value of a recompute is traced, as if it were a step's.
const recomputed = "#"

// Inherited returns the fields of c's output that rest on what another command leaves unchecked, when body gives
// the answer. Those that a judge of c covers are left out.
func (l *Library) Inherited(c *registry.Command, body *registry.Body, from Sources) map[string]string {
	t := &tracer{library: l, command: c, from: from, marks: map[string]string{}, fed: map[string]string{}, gated: map[string]string{}}
	t.scope = Scope{Vars: map[string]*value.Object{"input": c.Input, "output": c.Output, "reply": nil}, traced: true}
	t.scope.Command = func(name string) (*registry.Command, error) {
		if other := from.Find(name); other != nil {
			return other, nil
		}
		return nil, errors.New("unknown command")
	}
	t.traceSteps(body.Steps)
	if reason := t.reason(body.Input); reason != "" { // a tool's whole reply rests on its arguments
		t.markAll("", reason)
	}
	if source := body.Expr + body.Result; source != "" {
		t.markValue("", l.inlined(source), source)
	}
	for _, r := range c.Verify {
		if strings.Contains(r.Expr, "recompute") || strings.Contains(r.Expr, "satisfies") {
			t.traceRule(r.Expr)
		}
	}
	return c.Unjudged(t.marks)
}

// tracer follows unchecked values through one definition. Each of its maps holds reasons.
type tracer struct {
	library *Library
	command *registry.Command
	from    Sources
	scope   Scope
	marks   map[string]string
	// All the output of a fed step rests on such a value, and of a gated one even whether and how often it ran.
	fed, gated map[string]string
}

func (t *tracer) traceSteps(steps []registry.Step) {
	for _, s := range steps {
		other := cmp.Or(t.from.Find(s.Command), &registry.Command{})
		t.scope.Steps = append(t.scope.Steps, Step{Step: s, Output: other.Output})
	}
	for _, s := range steps { // each comes after those that it needs
		list := t.reason(s.Each)
		t.scope.Each = s.Each
		t.gated[s.As], t.fed[s.As] = cmp.Or(t.reason(s.When), list), t.reason(s.Input)
		t.scope.Each = ""
		if s.Optional {
			t.gated[s.As] = cmp.Or(t.gated[s.As], t.fed[s.As])
		}
	}
}

// markValue marks what is unchecked in the value of an expression that stands at a field, or at "" for the whole.
// Its node is nil if the expression is too large to be taken apart.
func (t *tracer) markValue(field string, node ast.Node, source string) {
	reason := t.reason(source)
	if reason == "" {
		return
	}
	if members, fixed := membersOf(node); fixed && field == "" {
		for name, member := range members {
			t.markValue(name, member, member.String())
		}
	} else if !t.markCopy(field, node) {
		t.markAll(field, reason)
	}
}

func membersOf(node ast.Node) (members map[string]ast.Node, fixed bool) {
	object, isObject := node.(*ast.MapNode)
	if !isObject {
		return nil, false
	}
	members = map[string]ast.Node{}
	for _, pair := range object.Pairs {
		key, isText := pair.(*ast.PairNode).Key.(*ast.StringNode)
		if !isText {
			return nil, false
		}
		members[key.Value] = pair.(*ast.PairNode).Value
	}
	return members, true
}

func (t *tracer) markAll(field, reason string) {
	output := t.command.Output
	switch {
	case field != "":
		t.marks[field] = reason
	case output.Get("additionalProperties") != false || output.Has("patternProperties"):
		t.marks[registry.AllFields] = reason
	default:
		for _, name := range output.Object("properties").Keys() {
			t.marks[name] = reason
		}
	}
}

// markCopy marks only the unchecked parts of a value that is copied from another command, and reports whether it is one.
func (t *tracer) markCopy(field string, node ast.Node) bool {
	source, path := t.copied(node)
	if source == "" {
		return false
	}
	t.markParts(field, t.uncheckedOf(source), strings.Join(path, "."))
	return true
}

// markParts takes field for a copy of what stands at path in an output that has those unchecked fields.
func (t *tracer) markParts(field string, unchecked map[string]string, path string) {
	for name, reason := range unchecked {
		rest, below := strings.CutPrefix(name, path)
		switch {
		case registry.Covers(name, path):
			t.markAll(field, reason)
		case path == "":
			t.marks[strings.TrimPrefix(field+"."+name, ".")] = reason
		case below && strings.ContainsAny(rest[:1], ".["):
			t.marks[strings.TrimPrefix(field+rest, ".")] = reason
		}
	}
}

// copied returns the step or recompute whose output node is a part of, or "" if that ran on something unchecked.
func (t *tracer) copied(node ast.Node) (source string, path []string) {
	if from := pathOf(node); len(from) > 1 && from[0] == "steps" {
		if t.fed[from[1]] != "" || t.gated[from[1]] != "" || t.step(from[1]).Each != "" {
			return "", nil
		}
		return from[1], from[2:]
	}
	if member, isMember := node.(*ast.MemberNode); isMember {
		if key, fixed := member.Property.(*ast.StringNode); fixed {
			source, path = t.copied(member.Node)
			return source, append(path, key.Value)
		}
	}
	if name, args := t.referredTo(node, "recompute"); name != "" && t.reason(args[0].String()) == "" {
		return recomputed + name, nil
	}
	return "", nil
}

// referredTo returns the command that node, a call of function, names, and the call's other arguments.
func (t *tracer) referredTo(node ast.Node, function string) (string, []ast.Node) {
	if called, args, isCall := callOf(node); isCall && called == function && len(args) > 1 {
		if name, fixed := args[0].(*ast.StringNode); fixed {
			return name.Value, args[1:]
		}
	}
	return "", nil
}

// traceRule marks the fields that a rule leaves to another command which does not check them.
func (t *tracer) traceRule(source string) {
	tree, problem := t.library.parse(source)
	if problem != nil {
		return
	}
	root := cmp.Or(t.library.inlined(source), tree.Node)
	t.traceSatisfies(root, root)
	t.traceCondition(root)
}

// traceCondition marks the fields that a condition holds to an unchecked value.
func (t *tracer) traceCondition(node ast.Node) {
	pair, isBinary := node.(*ast.BinaryNode)
	if isBinary && isAnd(pair.Operator) {
		t.traceCondition(pair.Left)
		t.traceCondition(pair.Right)
		return
	}
	if isBinary && pair.Operator == "==" {
		for _, sides := range [][2]ast.Node{{pair.Left, pair.Right}, {pair.Right, pair.Left}} {
			if field, isOutput := outputField(sides[0]); isOutput {
				t.markValue(field, sides[1], sides[1].String())
				return
			}
		}
	}
	if reason := t.reason(node.String()); reason != "" {
		t.markRead(node, reason)
	}
}

// markRead marks the output fields that a part of a rule looks into, and reports whether there are any.
func (t *tracer) markRead(node ast.Node, reason string) (marked bool) {
	for _, read := range t.library.CheckRule(node.String(), t.scope).Reads {
		if read.Use != Outline {
			t.markAll(strings.TrimPrefix(strings.TrimPrefix(read.Path, "output"), "."), reason)
			marked = true
		}
	}
	return marked
}

func outputField(node ast.Node) (string, bool) {
	path := pathOf(node)
	if len(path) == 0 || path[0] != "output" {
		return "", false
	}
	return strings.Join(path[1:], "."), true
}

// traceSatisfies marks the fields that stand, in a call within rule, where the other command checks nothing.
func (t *tracer) traceSatisfies(node, rule ast.Node) {
	if name, args := t.referredTo(node, "satisfies"); len(args) == 2 {
		other := &registry.Command{Unchecked: t.from.OfCommand(name)}
		members, fixed := membersOf(args[1])
		if !fixed {
			members = map[string]ast.Node{"": args[1]}
		}
		for path, member := range members {
			reason := other.Unchecked[other.UncheckedAt([]string{path})]
			if field, isOutput := outputField(member); isOutput {
				t.markParts(field, other.Unchecked, path)
			} else if reason != "" && !isLiteral(member) && !t.markRead(member, reason) {
				t.markRead(rule, reason) // it is the element of a loop, or a let
			}
		}
	}
	for _, child := range children(node) {
		t.traceSatisfies(child, rule)
	}
}

// reason returns why the value of an expression is unchecked, or "".
func (t *tracer) reason(source string) string {
	if source == "" {
		return ""
	}
	found := t.library.check(source, t.scope, func(c *checker, root ast.Node, _ *types.Type) {
		c.watched = "steps"
		c.reads(root, Whole, false)
	})
	for _, read := range found.Reads {
		path := strings.Split(strings.ReplaceAll(read.Path, "[]", ""), ".")[1:]
		var reason string
		if len(path) > 0 {
			reason = t.reasonAt(path[0], path[1:], read.Use == Outline)
		} else {
			for _, s := range t.scope.Steps {
				reason = cmp.Or(reason, t.reasonAt(s.As, nil, read.Use == Outline))
			}
		}
		if reason != "" {
			return reason
		}
	}
	return ""
}

// reasonAt takes a path into a step's output. To look at a value's outline shows nothing of what is within it.
func (t *tracer) reasonAt(source string, path []string, outline bool) string {
	if t.gated[source] != "" || outline && len(path) == 0 {
		return t.gated[source]
	} else if t.fed[source] != "" {
		return t.fed[source]
	}
	other := &registry.Command{Unchecked: t.uncheckedOf(source)}
	for _, name := range slices.Sorted(maps.Keys(other.Unchecked)) {
		if registry.Covers(name, strings.Join(path, ".")) || !outline && name == other.UncheckedAt(path) {
			return other.Unchecked[name]
		}
	}
	return ""
}

func (t *tracer) uncheckedOf(source string) map[string]string {
	name, isRecomputed := strings.CutPrefix(source, recomputed)
	if !isRecomputed {
		return t.from.OfStep(t.step(source))
	} else if name == t.command.Name { // its own body, which is traced as such
		return nil
	}
	return t.from.OfCommand(name)
}

func (t *tracer) step(name string) registry.Step {
	for _, s := range t.scope.Steps {
		if s.As == name {
			return s.Step
		}
	}
	return registry.Step{}
}
