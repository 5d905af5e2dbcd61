package value

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// MaxDigits bounds both the digits and the exponent of a number. Exact
// comparison costs memory in proportion to each.
const MaxDigits = 1000

// ParseNumber returns the Value of a JSON number's text.
func ParseNumber(text string) (Value, error) {
	if n, err := strconv.Atoi(text); err == nil && text != "-0" {
		return n, nil
	}
	mantissa, exponent := text, 0
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		mantissa = text[:at]
		exponent, _ = strconv.Atoi(text[at+1:]) // out of range gives the largest int
	}
	digits := len(strings.TrimPrefix(mantissa, "-")) - strings.Count(mantissa, ".")
	if digits > MaxDigits || exponent > MaxDigits || exponent < -MaxDigits {
		const format = "the number %s has more than %d digits; pass it as a string"
		return nil, fmt.Errorf(format, Brief(json.Number(text)), MaxDigits)
	}
	return json.Number(text), nil
}

// Decimal returns the number v exactly, or false when v is not a number.
func Decimal(v Value) (*apd.Decimal, bool) {
	switch v := v.(type) {
	case int:
		return apd.New(int64(v), 0), true
	case json.Number:
		d, _, err := apd.NewFromString(string(v))
		return d, err == nil
	}
	return nil, false
}

// FromDecimal returns d in its one shortest plain spelling.
func FromDecimal(d *apd.Decimal) Value {
	var reduced apd.Decimal
	reduced.Reduce(d)
	text := reduced.Text('f')
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return json.Number(text)
}

// Int returns v as an int if it is a whole number that fits one, such as 5.0.
func Int(v Value) (int, bool) {
	if n, ok := v.(json.Number); ok {
		v = canonical(n)
	}
	n, ok := v.(int)
	return n, ok
}

func canonical(n json.Number) Value {
	if d, ok := Decimal(n); ok {
		return FromDecimal(d)
	}
	return n
}

// Compare orders two numbers or two strings. It returns false for other pairs.
func Compare(a, b Value) (int, bool) {
	switch a := a.(type) {
	case string:
		b, ok := b.(string)
		return strings.Compare(a, b), ok
	case int:
		if b, ok := b.(int); ok {
			return cmp.Compare(a, b), true
		}
	}
	x, okX := Decimal(a)
	y, okY := Decimal(b)
	if !okX || !okY {
		return 0, false
	}
	return x.Cmp(y), true
}
