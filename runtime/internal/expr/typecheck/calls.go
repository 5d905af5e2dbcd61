package typecheck

import (
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/expr/syntax"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
)

func (c *checker) call(node ast.Node, known guards) *types.Type {
	name, args, named := syntax.Call(node)
	at := node.Location().From
	f := c.library.Find(name)
	switch {
	case !named:
		return c.reportAt(at, "unknown-function", "values have no methods; write f(x, y) or x | f(y) in place of x.f(y)")
	case f == nil:
		for _, arg := range args {
			c.typeOf(arg, known)
		}
		return c.reportAt(at, "unknown-function", "unknown function %s%s", name, c.suggestFunction(name))
	case !f.Accepts(len(args)):
		return c.reportAt(at, "type-mismatch", "%s cannot take %d arguments", f.Signature(), len(args))
	case f.IsLoop():
		return c.loop(f, args, known)
	}
	given := make([]*types.Type, len(args))
	for i, arg := range args {
		given[i] = c.argument(f, f.Param(i), arg, known)
	}
	switch {
	case f.IsStandard("recompute"):
		return c.recomputedType(c.namedCommand(f, args, given, c.scope.Command))
	case f.IsStandard("satisfies"):
		c.namedCommand(f, args, given, c.scope.Contract)
	case f.IsStandard("grounded") && isPartOf(given[0], given[1]):
		c.report(args[1], "type-mismatch", "%s is always in %s; look for it in the input", args[0], args[1])
	}
	return f.Result(given)
}

func (c *checker) suggestFunction(name string) string {
	switch name {
	case "now", "date", "duration", "timezone":
		return "; rules have no clock, and dates are strings such as 2025-03-05, which compare in order"
	case "length", "size":
		return `; did you mean "len"?`
	}
	return registry.Suggest(name, c.library.Names())
}

func (c *checker) argument(f *functions.Function, p functions.Param, arg ast.Node, known guards) *types.Type {
	t := c.typeOf(arg, known)
	if p.IsPattern() {
		c.checkPattern(arg)
	}
	if p.Type.Unknown() {
		return t
	}
	t = c.need(arg, t, p.Type.Kinds, f.Signature())
	if t.Kinds == types.List {
		for _, fault := range types.Misfits(arg.String(), t, p.Type) {
			c.report(arg, "type-mismatch", "%s: %s", f.Signature(), fault)
		}
	}
	return t
}

// isPartOf reports whether a value is known to be copied from within another. Two elements of a list share a path
// and may still differ, so a path with [] shows nothing.
func isPartOf(part, whole *types.Type) bool {
	if len(part.Origins) != 1 || len(whole.Origins) != 1 || strings.Contains(whole.Origins[0], "[]") {
		return false
	}
	return Read{Path: whole.Origins[0], Use: Whole}.Covers(part.Origins[0])
}

// namedCommand checks a call that names a command and gives it an input, and perhaps an output.
// It returns nil if the command is not known.
func (c *checker) namedCommand(
	f *functions.Function, args []ast.Node, given []*types.Type, find FindCommand,
) *registry.Command {
	name, isLiteral := args[0].(*ast.StringNode)
	if !isLiteral {
		c.report(args[0], "unknown-command", "%s needs the command's name in quotes, so that it can be checked", f.Name)
		return nil
	}
	if find == nil {
		return nil
	}
	command, err := find(name.Value)
	if err != nil {
		c.report(name, "unknown-command", "%v", err)
		return nil
	}
	c.Recomputes = append(c.Recomputes, name.Value)
	schemas := []*schema.Schema{command.Input, command.Output}
	for i := 1; i < len(args); i++ {
		param := f.Param(i).Name
		for _, fault := range types.Misfits(param, given[i], types.FromSchema(schemas[i-1])) {
			c.report(args[i], "type-mismatch", "%s cannot take this %s: %s", name.Value, param, fault)
		}
	}
	return command
}

func (c *checker) recomputedType(command *registry.Command) *types.Type {
	if command == nil {
		return types.Any
	}
	t := types.FromSchema(command.Output)
	if c.scope.TraceRecompute {
		return t.From("steps." + RecomputedStep + command.Name)
	}
	return t
}

// loop types a call with a predicate.
func (c *checker) loop(f *functions.Function, args []ast.Node, known guards) *types.Type {
	item := c.operand(args[0], known, types.List, f.Signature()).Item()
	if len(args) > 2 {
		c.typeOf(args[2], known)
	}
	defer c.bind("#index", numberType)()
	if f.Name == "reduce" {
		defer c.bind("#acc", types.Any)()
	}
	defer c.bind("#", item)()

	body := syntax.LoopBody(args)
	result := c.typeOf(body, known)
	if wanted := f.Param(1).Type; !wanted.Unknown() {
		result = c.need(body, result, wanted.Kinds, "the predicate of "+f.Name)
	}
	selects := f.Name == "filter" || f.Name == "find" || f.Name == "findLast"
	if selects && result.Kinds == types.Bool {
		item = narrowed(item, c.lookup("#").key, c.assuming(nil, body, true))
	}
	return f.Result([]*types.Type{types.ListOf(item), result})
}
