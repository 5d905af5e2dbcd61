package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text/pattern"
	"github.com/conductor/conductor/runtime/value"
)

type binaryOp func(r *run, a, b value.Value) (value.Value, error)

func binary(op binaryOp) operation {
	return func(r *run, args []value.Value) (value.Value, error) { return op(r, args[0], args[1]) }
}

func operator(sign string) binaryOp {
	switch sign {
	case "==", "!=":
		return func(r *run, a, b value.Value) (value.Value, error) {
			same, err := r.equal(a, b)
			return same == (sign == "=="), err
		}
	case "<", "<=", ">", ">=":
		return ordering(sign)
	case "in":
		return func(r *run, a, b value.Value) (value.Value, error) { return r.isIn(a, b) }
	case "..":
		return numberRange
	case "contains", "startsWith", "endsWith", "matches":
		return textTest(sign)
	}
	return arithmetic(sign)
}

func mismatch(sign string, a, b value.Value) error {
	return fmt.Errorf("%s cannot take %s and %s", sign, describe(a), describe(b))
}

func (r *run) equal(a, b value.Value) (bool, error) {
	if kindOf(a) != kindOf(b) {
		return false, nil
	}
	if list, ok := a.([]value.Value); ok && len(list) != len(b.([]value.Value)) {
		return false, nil
	}
	if err := r.weigh(a); err != nil {
		return false, err
	}
	return value.Equal(a, b), nil
}

func ordering(sign string) binaryOp {
	below, equal := sign[0] == '<', len(sign) == 2
	return func(_ *run, a, b value.Value) (value.Value, error) {
		order, ok := value.Compare(a, b)
		if !ok {
			return nil, mismatch(sign, a, b)
		}
		if order == 0 {
			return equal, nil
		}
		return order < 0 == below, nil
	}
}

func textTest(sign string) binaryOp {
	test := map[string]func(string, string) bool{
		"contains": strings.Contains, "startsWith": strings.HasPrefix, "endsWith": strings.HasSuffix,
	}[sign]
	return func(r *run, a, b value.Value) (value.Value, error) {
		s, okS := a.(string)
		part, okPart := b.(string)
		if !okS || !okPart {
			return nil, mismatch(sign, a, b)
		}
		if test != nil {
			return test(s, part), nil
		}
		if err := r.inTime(); err != nil {
			return nil, err
		}
		return pattern.Match(part, s)
	}
}

type listID struct {
	first  *value.Value
	length int
}

func (r *run) isIn(needle, haystack value.Value) (bool, error) {
	switch haystack := haystack.(type) {
	case *value.Object:
		if key, ok := needle.(string); ok {
			return haystack.Has(key), nil
		}
	case []value.Value:
		if err := r.weigh(needle); err != nil {
			return false, err
		}
		if set, err := r.index(haystack); set != nil || err != nil {
			return err == nil && set.Has(needle), err
		}
		return slices.ContainsFunc(haystack, func(item value.Value) bool { return value.Equal(needle, item) }), nil
	}
	return false, mismatch("in", needle, haystack)
}

// index returns a set for a long list from its second search on, so that `in`
// within a loop stays linear.
func (r *run) index(list []value.Value) (*value.Set, error) {
	const short = 16
	if len(list) <= short {
		return nil, nil
	}
	id := listID{&list[0], len(list)}
	set, searched := r.sets[id]
	if r.sets == nil {
		r.sets = map[listID]*value.Set{}
	}
	var err error
	if searched && set == nil {
		set, err = r.setOf(list)
	}
	r.sets[id] = set
	return set, err
}

func (r *run) setOf(list []value.Value) (*value.Set, error) {
	if err := r.weigh(list); err != nil {
		return nil, err
	}
	set := &value.Set{}
	for _, item := range list {
		set.Add(item)
	}
	return set, nil
}

func numberRange(r *run, a, b value.Value) (value.Value, error) {
	from, okFrom := value.Int(a)
	to, okTo := value.Int(b)
	switch {
	case !okFrom || !okTo:
		return nil, mismatch("..", a, b)
	case to < from:
		return []value.Value{}, nil
	case to-from < 0 || r.room(to-from, 2*slotBytes) != nil:
		return nil, errMemory
	}
	list := make([]value.Value, to-from+1)
	for i := range list {
		list[i] = from + i
	}
	return list, r.charge(slotBytes * len(list))
}
