package operators_test

import (
	"testing"

	"github.com/conductor/conductor/runtime/internal/expr/exprtest"
)

func TestArithmeticIsExact(t *testing.T) {
	exprtest.ExpectValues(t, `
		0.1 + 0.2 == 0.3 => true
		input.price * 3 => 59.97
		input.big + 1 => 9007199254740994
		input.big == 9007199254740992 => false
		9223372036854775807 + 1 => 9223372036854775808
		10 ** 2000 => error
		1 / 0 => error
		7 / 2 => 3.5
		7 % 2 => 1
		-input.price => -19.99`)
}

func TestComparisonsHaveTheMeaningOfJSON(t *testing.T) {
	exprtest.ExpectValues(t, `
		{a: [1]} == {a: [1.0]} => true
		{a: 1, b: 2} == {b: 2, a: 1} => true
		1.0 in [1] && {a: 1} in [{a: 1}] && "big" in input => true
		1 < 2 < 3 => true`)
}

func TestAccess(t *testing.T) {
	exprtest.ExpectValues(t, `
		[input.text[1:3], input.text[-1]] => ["本語","😀"]
		[input.missing, input.none?.a.b, input.none ?? 5, input.missing == null] => [null,null,5,true]
		input.none.a => error: input.none is nil
		input.items[2] => error: input.items[2]: index 2 is out of range
		let t = repeat("é", 30000); all(0..len(t) - 1, t[#] == "é" && t[#:# + 1] == "é") => true`)
}
