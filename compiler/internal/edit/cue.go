package edit

import (
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"

	"github.com/conductor/conductor/runtime/value"
)

func inCUE(text, command string, example *value.Object) (change, error) {
	file, err := parser.ParseFile("", text)
	if err != nil {
		return change{}, err
	}
	commands := cueValues([]ast.Expr{&ast.StructLit{Elts: file.Decls}}, "commands")
	definitions := cueValues(commands, command)
	entry := "{" + fields(example, ", ") + "}"
	if examples := cueValues(definitions, "examples"); examples != nil {
		list, isList := examples[0].(*ast.ListLit)
		if !isList {
			return change{}, errNotAList
		}
		b := cueBrackets(text, list.Elts, list.Rbrack)
		b.needsComma = true
		return change{b.add(text, entry), true}, nil
	}
	for _, definition := range definitions {
		if s, isStruct := definition.(*ast.StructLit); isStruct && s.Rbrace.IsValid() {
			return change{insertions: cueBrackets(text, s.Elts, s.Rbrace).add(text, "examples: ["+entry+"]")}, nil
		}
	}
	return change{}, nil
}

// cueValues returns all that some structs say of one field.
func cueValues(structs []ast.Expr, name string) (values []ast.Expr) {
	for _, expr := range structs {
		s, isStruct := expr.(*ast.StructLit)
		if !isStruct {
			continue
		}
		for _, declaration := range s.Elts {
			switch d := declaration.(type) {
			case *ast.EmbedDecl:
				values = append(values, cueValues(conjuncts(d.Expr), name)...)
			case *ast.Field:
				if label, _, _ := ast.LabelName(d.Label); label == name {
					values = append(values, conjuncts(d.Value)...)
				}
			}
		}
	}
	return values
}

// conjuncts splits a & b into its parts.
func conjuncts(expr ast.Expr) []ast.Expr {
	if both, isBinary := expr.(*ast.BinaryExpr); isBinary && both.Op == token.AND {
		return append(conjuncts(both.X), conjuncts(both.Y)...)
	}
	return []ast.Expr{expr}
}

func cueBrackets[N ast.Node](text string, entries []N, closer token.Pos) brackets {
	b := brackets{closer: closer.Offset()}
	if len(entries) > 0 {
		last := entries[len(entries)-1]
		b.lastStart, b.lastEnd = last.Pos().Offset(), last.End().Offset()
		b.hasComma = strings.HasPrefix(strings.TrimSpace(text[b.lastEnd:]), ",")
	}
	return b
}
