package operators

import (
	"errors"
	"fmt"

	"github.com/cockroachdb/apd/v3"

	"github.com/conductor/conductor/runtime/internal/expr/budget"
	"github.com/conductor/conductor/runtime/value"
)

var (
	// exact refuses to round: a result that does not fit is an overflow.
	exact = apd.Context{
		Precision: value.MaxDigits, MaxExponent: value.MaxDigits, MinExponent: -value.MaxDigits,
		Traps: apd.DefaultTraps | apd.Inexact,
	}
	// rounded is for results that have no end, such as 1/3.
	rounded = apd.Context{
		Precision: 34, MaxExponent: value.MaxDigits, MinExponent: -value.MaxDigits,
		Traps: apd.DefaultTraps, Rounding: apd.RoundHalfEven,
	}

	// ErrOverflow is the error for a number with too many digits.
	ErrOverflow = fmt.Errorf("overflow: the result needs more than %d digits", value.MaxDigits)
	errZero     = errors.New("division by zero")
)

// Calculate applies +, -, *, /, % or ** to two numbers, or + to two strings.
func Calculate(limits *budget.Budget, sign string, a, b value.Value) (value.Value, error) {
	switch a := a.(type) {
	case string:
		if b, ok := b.(string); ok && sign == "+" {
			if err := limits.Charge(len(a) + len(b)); err != nil {
				return nil, err
			}
			return a + b, nil
		}
	case int:
		if b, ok := b.(int); ok {
			if result, ok := smallArithmetic(sign, a, b); ok {
				return result, nil
			}
		}
	}
	x, okX := value.Decimal(a)
	y, okY := value.Decimal(b)
	if !okX || !okY {
		return nil, Mismatch(sign, a, b)
	}
	result, err := decimalArithmetic(sign, x, y)
	if err != nil {
		return nil, err
	}
	return value.FromDecimal(result), nil
}

// smallArithmetic is the fast path, for operands too small to overflow an int.
func smallArithmetic(sign string, a, b int) (int, bool) {
	const limit = 1<<31 - 1
	if a > limit || a < -limit || b > limit || b < -limit {
		return 0, false
	}
	switch {
	case sign == "+":
		return a + b, true
	case sign == "-":
		return a - b, true
	case sign == "*":
		return a * b, true
	case sign == "%" && b != 0:
		return a % b, true
	}
	return 0, false
}

func decimalArithmetic(sign string, x, y *apd.Decimal) (*apd.Decimal, error) {
	if y.IsZero() && (sign == "/" || sign == "%") {
		return nil, errZero
	}
	var err error
	result := new(apd.Decimal)
	switch sign {
	case "+":
		_, err = exact.Add(result, x, y)
	case "-":
		_, err = exact.Sub(result, x, y)
	case "*":
		_, err = exact.Mul(result, x, y)
	case "%":
		_, err = exact.Rem(result, x, y)
	case "/":
		return divide(x, y)
	default:
		return power(x, y)
	}
	if err != nil {
		return nil, ErrOverflow
	}
	return result, nil
}

func divide(x, y *apd.Decimal) (*apd.Decimal, error) {
	result := new(apd.Decimal)
	// A quotient that ends has at most this many digits.
	ending := exact.WithPrecision(uint32(min(value.MaxDigits, x.NumDigits()+4*y.NumDigits())))
	if _, err := ending.Quo(result, x, y); err == nil {
		return result, nil
	}
	if _, err := rounded.Quo(result, x, y); err != nil {
		return nil, ErrOverflow
	}
	return result, nil
}

func power(x, y *apd.Decimal) (*apd.Decimal, error) {
	if x.IsZero() && y.Negative {
		return nil, errZero
	}
	if n, err := y.Int64(); err == nil {
		return wholePower(x, n)
	}
	if x.Negative {
		return nil, errors.New("a negative number has no fractional power")
	}
	result := new(apd.Decimal)
	if _, err := rounded.Pow(result, x, y); err != nil {
		return nil, ErrOverflow
	}
	return result, nil
}

// wholePower squares and multiplies, which keeps the result exact.
func wholePower(x *apd.Decimal, n int64) (*apd.Decimal, error) {
	result := apd.New(1, 0)
	square := new(apd.Decimal).Set(x)
	for rest := n; rest != 0; {
		if rest%2 != 0 {
			if _, err := exact.Mul(result, result, square); err != nil {
				return nil, ErrOverflow
			}
		}
		rest /= 2
		if rest != 0 {
			if _, err := exact.Mul(square, square, square); err != nil {
				return nil, ErrOverflow
			}
		}
	}
	if n < 0 {
		return divide(apd.New(1, 0), result)
	}
	return result, nil
}

// Sum adds up the elements of a list.
func Sum(limits *budget.Budget, list []value.Value) (value.Value, error) {
	sum := value.Value(0)
	for _, item := range list {
		next, err := Calculate(limits, "+", sum, item)
		if err != nil {
			return nil, err
		}
		sum = next
	}
	return sum, nil
}
