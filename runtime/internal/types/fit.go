package types

import (
	"fmt"
	"slices"

	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// Misfits returns the reasons, plain from the types alone, why a value of type
// got at path cannot serve as a want. What only the value can tell is left to run time.
func Misfits(path string, got, want *Type) []string {
	switch {
	case got.Unknown() || want.Unknown() || got.Kinds == 0:
		return nil
	case got.Nullable() && got.Kinds&want.Kinds&^Null == 0, !got.May(want.Kinds):
		return []string{fmt.Sprintf("%s is %s, but must be %s", path, got, want)}
	case got.Nullable() && !want.May(Null):
		return []string{fmt.Sprintf("%s may be nil, but must be %s", path, want)}
	}
	var faults []string
	if got.Kinds&^Null == String && got.Enum != nil && want.Enum != nil {
		for _, s := range got.Enum {
			if !slices.Contains(want.Enum, s) {
				faults = append(faults, fmt.Sprintf("%s cannot be %q%s", path, s, registry.Suggest(s, want.Enum)))
			}
		}
	}
	if got.May(List) && want.May(List) && got.Elem != nil && want.Elem != nil {
		faults = append(faults, Misfits(path+"[]", got.Elem, want.Elem)...)
	}
	if got.May(Object) && want.May(Object) {
		faults = append(faults, objectMisfits(path, got, want)...)
	}
	return faults
}

func objectMisfits(path string, got, want *Type) []string {
	var faults []string
	for _, f := range got.Fields {
		at := value.Member(path, f.Name)
		switch target := want.Field(f.Name); {
		case target == nil && want.Rest == nil:
			faults = append(faults, at+" is not in the schema"+registry.Suggest(f.Name, want.Names()))
		case target == nil:
			faults = append(faults, Misfits(at, f.Type, want.Rest)...)
		case f.Optional && target.Required:
			faults = append(faults, at+" may be absent, but is required")
		case target.Required:
			faults = append(faults, Misfits(at, f.Type, target.Type)...)
		default:
			faults = append(faults, Misfits(at, f.Type, target.Type.OrNull())...)
		}
	}
	for _, f := range want.Fields {
		if f.Required && got.Field(f.Name) == nil && got.Rest == nil {
			faults = append(faults, value.Member(path, f.Name)+" is missing")
		}
	}
	return faults
}
