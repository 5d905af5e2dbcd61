// Package syntax reads expressions and templates into expr's syntax trees, and answers questions about their nodes.
// Start with Parser.Parse.
package syntax

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// The longest expression, in syntax nodes.
const maxNodes = 10_000

// Problem is a fault in an expression.
type Problem struct {
	Offset  int // in code points
	Code    string
	Message string
}

// Parser reads expressions.
type Parser struct {
	config *conf.Config
}

// NewParser returns a parser that reads each of ownFunctions as an ordinary function, even if expr has a special
// form of that name, as it has for `count`.
func NewParser(ownFunctions []string) Parser {
	config := conf.CreateNew()
	for _, name := range ownFunctions {
		config.Functions[name] = &builtin.Function{Name: name}
	}
	return Parser{config}
}

// Parse returns the tree of an expression, or what is wrong with it.
func (p Parser) Parse(source string) (*parser.Tree, *Problem) {
	if strings.TrimSpace(source) == "" {
		return nil, &Problem{Code: "expr-syntax", Message: "the expression is empty"}
	}
	tree, err := parser.ParseWithConfig(source, p.config)
	fault, located := errors.AsType[*file.Error](err)
	if located && !strings.Contains(fault.Message, "maximum allowed nodes") {
		return nil, &Problem{Offset: fault.From, Code: "expr-syntax", Message: reword(fault.Message)}
	}
	if err != nil || !smallEnough(tree.Node) {
		message := fmt.Sprintf("the expression has more than %d parts; split it", maxNodes)
		return nil, &Problem{Code: "limit", Message: message}
	}
	return tree, nil
}

// smallEnough counts a shared node each time: `a < b < c` uses b twice.
func smallEnough(root ast.Node) bool {
	nodes := 0
	var count func(node ast.Node)
	count = func(node ast.Node) {
		nodes++
		if nodes > maxNodes {
			return
		}
		for _, child := range Children(node) {
			count(child)
		}
	}
	count(root)
	return nodes <= maxNodes
}

// reword turns a message of expr's parser into advice for an author.
func reword(message string) string {
	switch {
	case strings.Contains(message, "token EOF"):
		return "the expression ends too early"
	case strings.Contains(message, "escape"):
		return message + "; write a pattern between backticks, where a backslash stands for itself"
	case strings.Contains(message, `Operator("=")`):
		return `unexpected "="; compare with == and !=`
	case strings.Contains(message, `Operator("#")`):
		return `unexpected "#", which is the element within a predicate; write a comment as /* ... */`
	case strings.Contains(message, "invalid integer literal"):
		return "the integer does not fit 64 bits; write it with .0 at its end, which keeps it exact"
	}
	return regexp.MustCompile(`token \w+\((".*")\)`).ReplaceAllString(message, "$1")
}

// Inline parses an expression and writes the value of each leading let where its name is used.
// It returns nil if the expression does not parse, or grows too large.
func (p Parser) Inline(source string) ast.Node {
	tree, problem := p.Parse(source)
	if problem != nil {
		return nil
	}
	root := tree.Node
	lets := substitution{}
	for {
		let, isLet := root.(*ast.VariableDeclaratorNode)
		if !isLet {
			break
		}
		ast.Walk(&let.Value, lets)
		lets[let.Name] = let.Value
		root = let.Expr
	}
	ast.Walk(&root, lets)
	if !smallEnough(root) {
		return nil
	}
	return root
}

// substitution is a visitor that replaces names with nodes.
type substitution map[string]ast.Node

func (s substitution) Visit(node *ast.Node) {
	if name, ok := (*node).(*ast.IdentifierNode); ok && s[name.Value] != nil {
		*node = s[name.Value]
	}
}
