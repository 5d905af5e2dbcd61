package registry

import (
	"maps"
	"slices"
	"strings"
)

// JudgeCovers reports whether a judge or a supported rule of the command vouches for a field of the output.
func (c *Command) JudgeCovers(field string) bool {
	return slices.ContainsFunc(c.Verify, func(r Rule) bool {
		return slices.ContainsFunc(r.Covers, func(name string) bool { return Covers(name, field) })
	})
}

// ModelChecks reports whether a rule that needs a model covers a field of the output, or checks a part of it.
func (c *Command) ModelChecks(field string) bool {
	return c.JudgeCovers(field) || slices.ContainsFunc(c.Verify, func(r Rule) bool {
		return slices.ContainsFunc(r.Fields, func(name string) bool { return Covers(name, field) })
	})
}

// Unjudged returns those of the unchecked fields that no judge or supported rule of the command covers.
func (c *Command) Unjudged(unchecked map[string]string) map[string]string {
	left := maps.Clone(unchecked)
	maps.DeleteFunc(left, func(field, _ string) bool { return c.JudgeCovers(field) })
	return left
}

// AllFields stands under Unchecked for the fields of an open output, whose names are not known.
const AllFields = "*"

// Covers reports whether a name under Unchecked stands for a field of the output, or for one above it.
func Covers(name, field string) bool {
	if name == AllFields {
		return true
	}
	rest, below := strings.CutPrefix(withoutBrackets(field), withoutBrackets(name))
	return below && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// withoutBrackets makes items[].note and items.note one name.
func withoutBrackets(field string) string { return strings.ReplaceAll(field, "[]", "") }
