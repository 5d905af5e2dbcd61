package dataflow

import (
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/expr/syntax"
	"github.com/conductor/conductor/runtime/internal/expr/typecheck"
)

// traceRule marks the fields that a rule leaves to another command which does not check them.
func (t *tracer) traceRule(source string) {
	tree, problem := t.library.Parser.Parse(source)
	if problem != nil {
		return
	}
	root := t.library.Parser.Inline(source)
	if root == nil {
		root = tree.Node
	}
	t.traceSatisfies(root, root)
	t.traceCondition(root)
}

// traceCondition marks the fields that a condition compares with an unchecked value.
func (t *tracer) traceCondition(node ast.Node) {
	n, isBinary := node.(*ast.BinaryNode)
	if isBinary && syntax.IsAnd(n.Operator) {
		t.traceCondition(n.Left)
		t.traceCondition(n.Right)
		return
	}
	if isBinary && n.Operator == "==" {
		if field, ok := outputField(n.Left); ok {
			t.markValue(field, n.Right, n.Right.String())
			return
		}
		if field, ok := outputField(n.Right); ok {
			t.markValue(field, n.Left, n.Left.String())
			return
		}
	}
	if reason := t.reason(node.String()); reason != "" {
		t.markFields(t.fieldsRead(node), reason)
	}
}

// traceSatisfies finds the calls of satisfies within node, which is a part of rule.
func (t *tracer) traceSatisfies(node, rule ast.Node) {
	if command, args := commandCall(node, "satisfies"); len(args) == 2 {
		t.traceAnswer(command, args[1], rule)
	}
	for _, child := range syntax.Children(node) {
		t.traceSatisfies(child, rule)
	}
}

// traceAnswer marks the fields that stand, in the answer that satisfies is given, where command checks nothing.
func (t *tracer) traceAnswer(command string, answer, rule ast.Node) {
	unchecked := t.sources.OfCommand(command)
	members, complete := syntax.Members(answer)
	if !complete {
		members = []syntax.Member{{Key: "", Value: answer}}
	}
	for _, m := range members {
		if field, ok := outputField(m.Value); ok {
			t.markCopy(field, unchecked, m.Key)
			continue
		}
		reason := unchecked[UncheckedAt(unchecked, m.Key)]
		if reason == "" || syntax.IsLiteral(m.Value) {
			continue
		}
		fields := t.fieldsRead(m.Value)
		if len(fields) == 0 { // the value is the element of a loop, or a let
			fields = t.fieldsRead(rule)
		}
		t.markFields(fields, reason)
	}
}

// fieldsRead returns the fields of the output that a part of a rule looks into.
func (t *tracer) fieldsRead(node ast.Node) []string {
	var fields []string
	for _, read := range typecheck.Rule(t.library, node.String(), t.scope).Reads {
		if read.Use != typecheck.Outline {
			fields = append(fields, strings.TrimPrefix(strings.TrimPrefix(read.Path, "output"), "."))
		}
	}
	return fields
}

func (t *tracer) markFields(fields []string, reason string) {
	for _, field := range fields {
		t.markAll(field, reason)
	}
}

// outputField returns "a.b" for the node output.a.b.
func outputField(node ast.Node) (string, bool) {
	path := syntax.Path(node)
	if len(path) == 0 || path[0] != "output" {
		return "", false
	}
	return strings.Join(path[1:], "."), true
}
