package load

import (
	"maps"
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/ast/astutil"
	"cuelang.org/go/cue/token"
)

// DocumentPattern stands for the type document, which CUE does not have. Every string matches it.
const DocumentPattern = "(?:a document)?"

const documentType = "document"

// replaceDocumentType gives the name its meaning, unless the definitions have their own. In `document: document`,
// CUE would take it for the field itself.
func (p *Package) replaceDocumentType(file *ast.File, declared bool) {
	var names []*ast.Ident
	labels := map[ast.Node]bool{}
	// isType has what a name may refer to, and still be the type.
	isType := map[ast.Node]bool{}
	ast.Walk(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Field:
			labels[n.Label] = true
		case *ast.Ident:
			if n.Name == documentType && !labels[n] {
				names = append(names, n)
				isType[n.Node] = isType[n.Node] || refersToItself(n)
			}
		}
		return true
	}, nil)
	names = slices.DeleteFunc(names, func(n *ast.Ident) bool {
		return !isType[n.Node] && (declared || !slices.Contains(file.Unresolved, n))
	})
	if len(names) == 0 {
		return
	}
	file.Unresolved = slices.DeleteFunc(file.Unresolved, func(n *ast.Ident) bool { return slices.Contains(names, n) })
	maps.DeleteFunc(p.referred, func(_ ast.Node, n *ast.Ident) bool { return slices.Contains(names, n) })
	astutil.Apply(file, nil, func(c astutil.Cursor) bool {
		if n, isName := c.Node().(*ast.Ident); isName && slices.Contains(names, n) {
			c.Replace(&ast.UnaryExpr{OpPos: n.Pos(), Op: token.MAT, X: ast.NewString(DocumentPattern)})
		}
		return true
	})
}

// refersToItself reports whether a name stands within the value that it refers to. A struct may well do that.
func refersToItself(n *ast.Ident) bool {
	if _, isStruct := n.Node.(*ast.StructLit); isStruct || n.Node == nil {
		return false
	}
	return n.Node.Pos().Offset() <= n.Pos().Offset() && n.Pos().Offset() < n.Node.End().Offset()
}
