package rule

import (
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/schema"
)

// Misfits returns the reasons why values of one schema cannot serve under
// another. Each names a path below root.
func Misfits(root string, given, wanted *schema.Schema) []string {
	return types.Misfits(root, types.FromSchema(given), types.FromSchema(wanted))
}
