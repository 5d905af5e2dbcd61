package define

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/conductor/conductor/compiler/internal/load"
)

// expression notes a text for the rule checker, and returns it. e.Node may be nil.
func (r *reader) expression(e Expression, what string) string {
	if !r.readSource(&e, what) {
		return ""
	}
	r.def.Expressions = append(r.def.Expressions, e)
	return strings.TrimSpace(e.Source)
}

// bodyExpression reads an expression of a pipeline or of a tool's call. It is checked with that body, and so is
// returned and not noted.
func (r *reader) bodyExpression(n *load.Node, role Role, what string) (string, *Expression) {
	e := &Expression{Node: n, Role: role}
	if !r.readSource(e, what) {
		return "", nil
	}
	return strings.TrimSpace(e.Source), e
}

// readSource fills in e.Source, and reports whether there is one.
func (r *reader) readSource(e *Expression, what string) bool {
	n := e.Node
	if n == nil {
		return false
	}
	source, isText := n.Text()
	if flag, isFlag := n.Value.(bool); isFlag {
		source, isText = strconv.FormatBool(flag), true
	}
	if !isText {
		r.refuseNoText(n, what)
		return false
	}
	e.Source = source
	if e.Role == Template {
		r.checkTemplate(e)
	}
	return true
}

func (r *reader) refuseNoText(n *load.Node, what string) {
	opensWithBracket := strings.IndexAny(n.Pos.Rest(), "{[") == 0
	inCUE := strings.HasSuffix(strings.ToLower(n.Pos.File.Path), ".cue")
	if n.Kind == load.Broken || !opensWithBracket || inCUE {
		r.wrong(n, what, "some text")
		return
	}
	r.diags.Errorf(n.Pos, "changed-by-quoting",
		"%s is text, but this is read as %s; %s", what, n.Describe(), n.Quoted())
}

var singleBraces = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^{])\{ ?((?:in|out)put\.[\w.]+) ?\}(?:[^}]|$)`)
})

// checkTemplate reports a text that YAML ended at a #, and a hole with single braces.
func (r *reader) checkTemplate(e *Expression) {
	n := e.Node
	if isJudge := e.Name != ""; isJudge && n.IsCut() { // its criteria are a condition, so this is an error
		r.diags.Errorf(n.Pos, "changed-by-quoting", "%s", n.CutMessage())
	} else {
		n.WarnIfCut(r.diags)
	}
	if m := singleBraces().FindStringSubmatch(e.Source); m != nil {
		r.diags.Warnf(n.Pos, "expr-syntax", "{%s} stays as it is; to fill it in, write {{ %[1]s }}", m[1])
	}
}
