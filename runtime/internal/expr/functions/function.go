package functions

import (
	"fmt"
	"strings"

	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/value"
)

// Function is a function of the library, as the type checker and the evaluator see it.
type Function struct {
	Name, Doc, Group string
	// Result returns the type of the result, given those of the arguments.
	Result resultType
	// Run calls the function. It is nil for a loop.
	Run func(c *Call, args []value.Value) (value.Value, error)

	params           []Param
	minArgs, maxArgs int
	position         int // in the manual
	own              bool
}

type resultType func(args []*types.Type) *types.Type

type list = []value.Value

// define declares a standard function. In a signature such as "trim(s, chars?)" or "concat(lists...)", the last
// parameter may be optional or repeat; in Go it is variadic either way.
//
// fn may take a *Call first, and then any of string, bool, int, *apd.Decimal, []string, list, *value.Object,
// value.Value and regex. It returns one of those, and perhaps an error.
func define(signature string, fn any, doc string) *Function {
	name, params := parseSignature(signature)
	f := &Function{Name: name, Doc: doc}
	if err := f.bind(fn, params); err != nil {
		panic(fmt.Sprintf("rule: %s: %v", signature, err))
	}
	return f
}

func parseSignature(signature string) (name string, params []string) {
	name, rest, _ := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
	return name, strings.Fields(strings.ReplaceAll(rest, ",", " "))
}

// giving sets a result type that is more exact than the Go type.
func (f *Function) giving(result resultType) *Function {
	f.Result = result
	return f
}

func always(t *types.Type) resultType {
	return func([]*types.Type) *types.Type { return t }
}

var (
	boolType   = types.Of(types.Bool)
	numberType = types.Of(types.Number)
	stringType = types.Of(types.String)
)

// taking narrows the first parameter of a function that takes any value in Go.
func (f *Function) taking(kinds types.Kind) *Function {
	f.params[0].Type = types.Of(kinds)
	return f
}

// optional returns an optional argument, or otherwise if it was left out.
func optional[T any](given []T, otherwise T) T {
	if len(given) == 0 {
		return otherwise
	}
	return given[0]
}

// IsStandard reports whether f is the standard function of that name, and not a program's own in its place.
func (f *Function) IsStandard(name string) bool { return !f.own && f.Name == name }

// IsLoop reports whether f takes a predicate, as all does. The evaluator runs such a function itself.
func (f *Function) IsLoop() bool { return f.Run == nil }

// Accepts reports whether f can take that many arguments.
func (f *Function) Accepts(count int) bool { return count >= f.minArgs && count <= f.maxArgs }

// Param returns the parameter for argument i. The last one takes all further arguments.
func (f *Function) Param(i int) Param { return f.params[min(i, len(f.params)-1)] }

// Signature returns a text such as "trim(s, chars?)".
func (f *Function) Signature() string {
	names := make([]string, len(f.params))
	for i, p := range f.params {
		names[i] = p.Name
	}
	return f.Name + "(" + strings.Join(names, ", ") + ")"
}

// GeneralResult returns the type of the result when nothing is known of the arguments.
func (f *Function) GeneralResult() *types.Type {
	args := make([]*types.Type, len(f.params))
	for i, p := range f.params {
		args[i] = p.Type
	}
	return f.Result(args)
}
