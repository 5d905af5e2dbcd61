package functions

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/conductor/conductor/runtime/internal/expr/operators"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/value"
)

func numberFunctions() []*Function {
	const ordered = types.Number | types.String | types.List
	return []*Function{
		define("abs(x)", abs, "x without its sign."),
		define("floor(x)", floor, "The greatest whole number not above x."),
		define("ceil(x)", ceil, "The least whole number not below x."),
		define("round(x, places?)", round, "x rounded to that many decimal places, with halves away from zero."),
		define("toFixed(x, places)", toFixed, "x as text, rounded to exactly that many decimal places."),
		define("float(x)", toNumber, "The exact number that a string such as `\"12.50\"` holds.").
			taking(types.Number | types.String),
		define("int(x)", wholePart, "The whole part of a number, or of the number that a string holds.").
			taking(types.Number | types.String),
		define("min(values...)", least, "The least of its arguments, or of a list.").
			taking(ordered).giving(extremeType),
		define("max(values...)", greatest, "The greatest of its arguments, or of a list.").
			taking(ordered).giving(extremeType),
		define("mean(values...)", mean, "The average of its arguments, or of a list.").
			taking(types.Number | types.List).giving(always(numberType)),
		define("median(values...)", median, "The middle of its arguments, or of a list.").
			taking(types.Number | types.List).giving(always(numberType)),
	}
}

func abs(x *apd.Decimal) *apd.Decimal { return x.Abs(x) }

func floor(x *apd.Decimal) (*apd.Decimal, error) { return roundTo(x, 0, apd.RoundFloor) }

func ceil(x *apd.Decimal) (*apd.Decimal, error) { return roundTo(x, 0, apd.RoundCeiling) }

func round(x *apd.Decimal, places ...int) (*apd.Decimal, error) {
	return roundTo(x, optional(places, 0), apd.RoundHalfUp)
}

func roundTo(x *apd.Decimal, places int, mode apd.Rounder) (*apd.Decimal, error) {
	if places > value.MaxDigits || places < -value.MaxDigits {
		return nil, operators.ErrOverflow
	}
	c := apd.BaseContext.WithPrecision(4 * value.MaxDigits)
	c.Rounding = mode
	shifted := new(apd.Decimal).Set(x)
	shifted.Exponent += int32(places)
	var err error
	switch mode {
	case apd.RoundFloor:
		_, err = c.Floor(shifted, shifted)
	case apd.RoundCeiling:
		_, err = c.Ceil(shifted, shifted)
	default:
		_, err = c.RoundToIntegralValue(shifted, shifted)
	}
	shifted.Exponent -= int32(places)
	return shifted, err
}

func toFixed(x *apd.Decimal, places int) (string, error) {
	if places < 0 {
		return "", errors.New("toFixed: the number of places is negative")
	}
	rounded, err := roundTo(x, places, apd.RoundHalfUp)
	if err != nil {
		return "", err
	}
	written := string(value.Marshal(value.FromDecimal(rounded)))
	whole, fraction, _ := strings.Cut(written, ".")
	if places == 0 {
		return whole, nil
	}
	return whole + "." + fraction + strings.Repeat("0", places-len(fraction)), nil
}

func toNumber(v value.Value) (*apd.Decimal, error) {
	if d, ok := value.Decimal(v); ok {
		return d, nil
	}
	written := strings.TrimSpace(v.(string))
	if _, err := value.ParseNumber(written); err == nil {
		if d, _, err := apd.NewFromString(written); err == nil && d.Form == apd.Finite {
			return d, nil
		}
	}
	return nil, fmt.Errorf("%s is not a number", value.Brief(v))
}

func wholePart(v value.Value) (*apd.Decimal, error) {
	x, err := toNumber(v)
	if err != nil {
		return nil, err
	}
	return roundTo(x, 0, apd.RoundDown)
}

// allValues reads arguments that may be single values or lists of them.
func allValues(c *Call, args list) (list, error) {
	all, err := flatten(c, args)
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, errors.New("the list is empty, so it has no least, greatest or middle value")
	}
	return all, nil
}

func least(c *Call, args ...value.Value) (value.Value, error) {
	return extreme(c, args, func(order int) bool { return order < 0 })
}

func greatest(c *Call, args ...value.Value) (value.Value, error) {
	return extreme(c, args, func(order int) bool { return order > 0 })
}

func extreme(c *Call, args list, better func(order int) bool) (value.Value, error) {
	all, err := allValues(c, args)
	if err != nil {
		return nil, err
	}
	best := all[0]
	for _, v := range all {
		order, ok := value.Compare(v, best)
		if !ok {
			return nil, operators.Mismatch("comparing", v, best)
		}
		if better(order) {
			best = v
		}
	}
	return best, nil
}

// extremeType is a string if the first argument is one or a list of them.
func extremeType(args []*types.Type) *types.Type {
	if len(args) == 0 {
		return numberType
	}
	switch t := args[0]; {
	case t.Kinds == types.String, t.Kinds == types.List && t.Item().Kinds == types.String:
		return stringType
	case t.Unknown():
		return types.Any
	}
	return numberType
}

func mean(c *Call, args ...value.Value) (value.Value, error) {
	all, err := allValues(c, args)
	if err != nil {
		return nil, err
	}
	sum, err := operators.Sum(&c.Budget, all)
	if err != nil {
		return nil, err
	}
	return operators.Calculate(&c.Budget, "/", sum, len(all))
}

func median(c *Call, args ...value.Value) (value.Value, error) {
	all, err := allValues(c, args)
	if err != nil {
		return nil, err
	}
	all, err = sorted(all)
	if err != nil {
		return nil, err
	}
	return mean(c, all[(len(all)-1)/2], all[len(all)/2])
}
