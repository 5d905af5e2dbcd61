package operators

import (
	"fmt"
	"slices"

	"github.com/conductor/conductor/runtime/value"
)

// Sort orders a list in place by each element's key. Equal elements keep their order. order is "asc" or "desc".
func Sort(list []value.Value, order value.Value, key func(value.Value) value.Value) error {
	var direction int
	switch order {
	case "asc":
		direction = 1
	case "desc":
		direction = -1
	default:
		return fmt.Errorf(`the order is %s, want "asc" or "desc"`, value.Brief(order))
	}
	var err error
	slices.SortStableFunc(list, func(a, b value.Value) int {
		n, ok := value.Compare(key(a), key(b))
		if !ok && err == nil {
			err = Mismatch("sorting", key(a), key(b))
		}
		return direction * n
	})
	return err
}
