package rule

import (
	"reflect"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

func (c *checker) call(node ast.Node, known guards) *types.Type {
	name, args, named := callOf(node)
	at := node.Location().From
	f := c.library.functions[name]
	switch {
	case !named:
		return c.report(at, "unknown-function", "values have no methods; write f(x, y) or x | f(y) in place of x.f(y)")
	case f == nil:
		for _, arg := range args {
			c.typeOf(arg, known)
		}
		return c.report(at, "unknown-function", "unknown function %s%s", name, c.instead(name))
	case len(args) < f.least || len(args) > f.most:
		return c.report(at, "type-mismatch", "%s cannot take %d arguments", f.signature(), len(args))
	case f.call == nil:
		return c.iteration(f, args, known)
	}
	given := make([]*types.Type, len(args))
	for i, arg := range args {
		given[i] = c.argument(f, f.param(i), arg, known)
	}
	if f == standard()["recompute"] {
		command := c.reference(f, args, given, c.scope.Command)
		if command == nil {
			return types.Any
		} else if c.scope.traced {
			return types.FromSchema(command.Output).From("steps." + recomputed + command.Name)
		}
		return types.FromSchema(command.Output)
	}
	if f == standard()["satisfies"] {
		c.reference(f, args, given, c.scope.Contract)
	}
	if f == standard()["grounded"] && len(given[0].Origins) == 1 && len(given[1].Origins) == 1 && (Read{given[1].Origins[0], Whole}).Covers(given[0].Origins[0]) && !strings.Contains(given[1].Origins[0], "[]") {
		c.report(start(args[1]), "type-mismatch", "%s is always in %s; look for it in the input", args[0], args[1])
	}
	return f.result(given)
}

func (c *checker) instead(name string) string {
	switch name {
	case "now", "date", "duration", "timezone":
		return "; rules have no clock, and dates are strings such as 2025-03-05, which compare in order"
	case "length", "size":
		return `; did you mean "len"?`
	}
	return registry.Suggest(name, c.library.names())
}

func (c *checker) argument(f *function, p param, arg ast.Node, known guards) *types.Type {
	t := c.typeOf(arg, known)
	if p.goType == reflect.TypeFor[regex]() {
		c.pattern(arg)
	}
	if p.typ.Unknown() {
		return t
	}
	t = c.need(arg, t, p.typ.Kinds, f.signature())
	if t.Kinds == types.List {
		for _, fault := range types.Misfits(arg.String(), t, p.typ) {
			c.report(start(arg), "type-mismatch", "%s: %s", f.signature(), fault)
		}
	}
	return t
}

// reference checks a call that names a command and gives it an input, and perhaps an output.
func (c *checker) reference(f *function, args []ast.Node, given []*types.Type, find func(string) (*registry.Command, error)) *registry.Command {
	name, ok := args[0].(*ast.StringNode)
	if !ok {
		c.report(start(args[0]), "unknown-command", "%s needs the command's name in quotes, so that it can be checked", f.name)
	}
	if !ok || find == nil {
		return nil
	}
	command, err := find(name.Value)
	if err != nil {
		c.report(start(name), "unknown-command", "%v", err)
		return nil
	}
	c.Recomputes = append(c.Recomputes, name.Value)
	for i, wanted := range []*value.Object{command.Input, command.Output}[:len(args)-1] {
		for _, fault := range types.Misfits(f.names[i+1], given[i+1], types.FromSchema(wanted)) {
			c.report(start(args[i+1]), "type-mismatch", "%s cannot take this %s: %s", name.Value, f.names[i+1], fault)
		}
	}
	return command
}

// iteration types a call with a predicate.
func (c *checker) iteration(f *function, args []ast.Node, known guards) *types.Type {
	item := c.operand(args[0], known, types.List, f.signature()).Item()
	if len(args) > 2 {
		c.typeOf(args[2], known)
	}
	defer c.bind("#index", numberType)()
	if f.name == "reduce" {
		defer c.bind("#acc", types.Any)()
	}
	defer c.bind("#", item)()
	var body ast.Node = &ast.PointerNode{}
	body.SetLocation(args[0].Location())
	if len(args) > 1 {
		body = args[1]
		if predicate, ok := body.(*ast.PredicateNode); ok {
			body = predicate.Node
		}
	}
	result := c.typeOf(body, known)
	if wanted := f.params[1].typ; !wanted.Unknown() {
		result = c.need(body, result, wanted.Kinds, "the predicate of "+f.name)
	}
	if result.Kinds == types.Bool && (f.name == "filter" || f.name == "find" || f.name == "findLast") {
		item = narrowed(item, c.lookup("#").key, c.assuming(nil, body, true))
	}
	return f.result([]*types.Type{types.ListOf(item), result})
}
