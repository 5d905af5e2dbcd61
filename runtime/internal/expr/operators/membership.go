package operators

import (
	"slices"

	"github.com/conductor/conductor/runtime/internal/expr/budget"
	"github.com/conductor/conductor/runtime/value"
)

// listID tells lists apart by where they are in memory.
type listID struct {
	first  *value.Value
	length int
}

func (s *State) isIn(needle, haystack value.Value) (bool, error) {
	switch haystack := haystack.(type) {
	case *value.Object:
		if key, ok := needle.(string); ok {
			return haystack.Has(key), nil
		}
	case []value.Value:
		return s.isInList(needle, haystack)
	}
	return false, Mismatch("in", needle, haystack)
}

func (s *State) isInList(needle value.Value, list []value.Value) (bool, error) {
	if err := s.Budget.Walk(needle); err != nil {
		return false, err
	}
	set, err := s.setFor(list)
	if err != nil {
		return false, err
	}
	if set != nil {
		return set.Has(needle), nil
	}
	return slices.ContainsFunc(list, func(item value.Value) bool { return value.Equal(needle, item) }), nil
}

// setFor returns a set for a long list from its second search on, so that `in` within a loop stays linear.
// Before that it returns nil.
func (s *State) setFor(list []value.Value) (*value.Set, error) {
	const short = 16
	if len(list) <= short {
		return nil, nil
	}
	if s.sets == nil {
		s.sets = map[listID]*value.Set{}
	}
	id := listID{&list[0], len(list)}
	set, searched := s.sets[id]
	var err error
	if searched && set == nil {
		set, err = SetOf(s.Budget, list)
	}
	s.sets[id] = set
	return set, err
}

// SetOf returns the elements of a list as a set.
func SetOf(limits *budget.Budget, list []value.Value) (*value.Set, error) {
	if err := limits.Walk(list); err != nil {
		return nil, err
	}
	set := &value.Set{}
	for _, item := range list {
		set.Add(item)
	}
	return set, nil
}
