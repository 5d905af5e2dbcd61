package dataflow

import (
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/expr/syntax"
)

// Repeats returns the parts of the output that a rule only compares with the body's own expression for them, or with
// the command's own answer. It gives nil if the rule says anything else too.
func Repeats(parser syntax.Parser, rule, body, command string) (paths []string, verbatim bool) {
	ruleRoot, bodyRoot := parser.Inline(rule), parser.Inline(body)
	if ruleRoot == nil || bodyRoot == nil {
		return nil, false
	}
	inBody := map[string]string{"output": bodyRoot.String()}
	members, _ := syntax.Members(bodyRoot)
	for _, m := range members {
		inBody["output."+m.Key] = m.Value.String()
	}
	ownAnswer := `recompute("` + command + `", input)`

	for pending := []ast.Node{ruleRoot}; len(pending) > 0; pending = pending[1:] {
		n, isBinary := pending[0].(*ast.BinaryNode)
		if isBinary && syntax.IsAnd(n.Operator) {
			pending = append(pending, n.Left, n.Right)
			continue
		}
		if !isBinary || n.Operator != "==" {
			return nil, false
		}
		field, other := n.Left, n.Right
		if !strings.HasPrefix(syntax.ShortPath(field), "output") {
			field, other = other, field
		}
		path := syntax.ShortPath(field)
		switch {
		case inBody[path] == other.String():
			verbatim = true
		case path == "" || !strings.HasPrefix(other.String(), ownAnswer):
			return nil, false
		}
		paths = append(paths, path)
	}
	return paths, verbatim
}
