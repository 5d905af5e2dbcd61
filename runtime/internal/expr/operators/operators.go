// Package operators gives the operators of the language their meaning on JSON values: exact arithmetic, deep
// equality, and indexes that count code points. Start with For.
package operators

import (
	"strings"

	"github.com/conductor/conductor/runtime/internal/expr/budget"
	"github.com/conductor/conductor/runtime/internal/text/pattern"
	"github.com/conductor/conductor/runtime/value"
)

// State is what the operators keep during one evaluation.
type State struct {
	Budget *budget.Budget

	// sets has an entry for each long list that `in` has searched, and a set from its second search on.
	sets map[listID]*value.Set
	// text is the long string that was last indexed.
	text indexedText
}

// Binary is an operator with two operands.
type Binary func(s *State, a, b value.Value) (value.Value, error)

// For returns the operator with the given sign. It does not know &&, || and ??, which may skip an operand.
func For(sign string) Binary {
	switch sign {
	case "==", "!=":
		wanted := sign == "=="
		return func(s *State, a, b value.Value) (value.Value, error) {
			same, err := equal(s.Budget, a, b)
			return same == wanted, err
		}
	case "<":
		return ordering(sign, func(order int) bool { return order < 0 })
	case "<=":
		return ordering(sign, func(order int) bool { return order <= 0 })
	case ">":
		return ordering(sign, func(order int) bool { return order > 0 })
	case ">=":
		return ordering(sign, func(order int) bool { return order >= 0 })
	case "in":
		return func(s *State, a, b value.Value) (value.Value, error) { return s.isIn(a, b) }
	case "..":
		return numberRange
	case "contains":
		return textTest(sign, strings.Contains)
	case "startsWith":
		return textTest(sign, strings.HasPrefix)
	case "endsWith":
		return textTest(sign, strings.HasSuffix)
	case "matches":
		return matches
	}
	return func(s *State, a, b value.Value) (value.Value, error) { return Calculate(s.Budget, sign, a, b) }
}

func equal(limits *budget.Budget, a, b value.Value) (bool, error) {
	if KindOf(a) != KindOf(b) {
		return false, nil
	}
	if list, ok := a.([]value.Value); ok && len(list) != len(b.([]value.Value)) {
		return false, nil
	}
	if err := limits.Walk(a); err != nil {
		return false, err
	}
	return value.Equal(a, b), nil
}

func ordering(sign string, holds func(order int) bool) Binary {
	return func(_ *State, a, b value.Value) (value.Value, error) {
		order, ok := value.Compare(a, b)
		if !ok {
			return nil, Mismatch(sign, a, b)
		}
		return holds(order), nil
	}
}

func bothStrings(sign string, a, b value.Value) (string, string, error) {
	left, leftOK := a.(string)
	right, rightOK := b.(string)
	if !leftOK || !rightOK {
		return "", "", Mismatch(sign, a, b)
	}
	return left, right, nil
}

func textTest(sign string, test func(s, part string) bool) Binary {
	return func(_ *State, a, b value.Value) (value.Value, error) {
		s, part, err := bothStrings(sign, a, b)
		if err != nil {
			return nil, err
		}
		return test(s, part), nil
	}
}

func matches(s *State, a, b value.Value) (value.Value, error) {
	text, source, err := bothStrings("matches", a, b)
	if err != nil {
		return nil, err
	}
	if err := s.Budget.CheckTime(); err != nil {
		return nil, err
	}
	return pattern.Match(source, text)
}

func numberRange(s *State, a, b value.Value) (value.Value, error) {
	from, fromOK := value.Int(a)
	to, toOK := value.Int(b)
	if !fromOK || !toOK {
		return nil, Mismatch("..", a, b)
	}
	if to < from {
		return []value.Value{}, nil
	}
	overflows := to-from < 0
	if overflows || s.Budget.CheckRoom(to-from, 2*budget.SlotBytes) != nil {
		return nil, budget.ErrMemory
	}
	list := make([]value.Value, to-from+1)
	for i := range list {
		list[i] = from + i
	}
	return list, s.Budget.Charge(budget.SlotBytes * len(list))
}
