package functions

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/conductor/conductor/runtime/internal/expr/operators"
	"github.com/conductor/conductor/runtime/value"
)

// bind makes a Go function callable as f. A standard function sees values as they are. A program's own sees plain Go
// values, as encoding/json makes them.
func (f *Function) bind(fn any, paramNames []string) error {
	callee := reflect.ValueOf(fn)
	if callee.Kind() != reflect.Func || callee.IsNil() {
		return errors.New("its Func is not a Go function")
	}
	t := callee.Type()
	errorType := reflect.TypeFor[error]()
	canFail := t.NumOut() == 2 && t.Out(1) == errorType
	if t.NumOut() != 1 && !canFail || t.Out(0) == errorType {
		return errors.New("it must return a value, or a value and an error")
	}
	takesCall := t.NumIn() > 0 && t.In(0) == reflect.TypeFor[*Call]()
	if err := f.bindParams(t, takesCall, paramNames); err != nil {
		return err
	}
	result, err := typeOf(t.Out(0), nil)
	if err != nil {
		return err
	}
	f.Result = always(result)
	f.Run = func(c *Call, args []value.Value) (value.Value, error) {
		in := make([]reflect.Value, 0, len(args)+1)
		if takesCall {
			in = append(in, reflect.ValueOf(c))
		}
		in, err := f.appendArguments(in, args)
		if err != nil {
			return nil, err
		}
		out := callee.Call(in)
		if canFail && !out[1].IsNil() {
			return nil, out[1].Interface().(error)
		}
		return f.resultValue(c, out[0])
	}
	return nil
}

func (f *Function) bindParams(t reflect.Type, takesCall bool, names []string) error {
	for i := range t.NumIn() {
		if i == 0 && takesCall {
			continue
		}
		goType := t.In(i)
		if t.IsVariadic() && i == t.NumIn()-1 {
			goType = goType.Elem()
		}
		p, err := newParam(goType, f.own)
		if err != nil {
			return err
		}
		f.params = append(f.params, p)
	}
	if len(names) > 0 && len(names) != len(f.params) {
		return fmt.Errorf("it has %d parameters, but Params names %d", len(f.params), len(names))
	}
	for i := range f.params {
		if len(names) > 0 {
			f.params[i].Name = names[i]
		} else {
			f.params[i].Name = f.params[i].wants()
		}
	}
	f.minArgs = len(f.params)
	f.maxArgs = len(f.params)
	if t.IsVariadic() {
		f.minArgs--
		if last := f.params[len(f.params)-1]; !strings.HasSuffix(last.Name, "?") {
			f.maxArgs = math.MaxInt
		}
	}
	return nil
}

func (f *Function) appendArguments(in []reflect.Value, args []value.Value) ([]reflect.Value, error) {
	for i, arg := range args {
		p := f.Param(i)
		converted, ok := p.convert(arg)
		if !ok || !p.Type.May(operators.KindOf(arg)) {
			return nil, fmt.Errorf("%s: argument %d is %s, want %s", f.Signature(), i+1, operators.Describe(arg), p.wants())
		}
		in = append(in, converted)
	}
	return in, nil
}
