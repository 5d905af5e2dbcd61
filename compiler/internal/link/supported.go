package link

import (
	"cmp"
	"slices"

	"github.com/conductor/conductor/compiler/internal/define"
	"github.com/conductor/conductor/runtime/registry"
)

// supportedRules notes which fields of the output each supported rule checks.
func (l *linker) supportedRules(d *define.Definition) {
	for i := range d.Verify {
		r := &d.Verify[i]
		if r.Supported == "" {
			continue
		}
		var whole bool
		r.Fields, whole = l.library.FieldsIn(r.Supported, d.Command)
		if whole && r.When == "" {
			r.Covers = r.Fields
		}
		if r.Fields == nil { // the output is the source, as when a translation must say all that the text does
			r.Fields, _ = l.library.FieldsIn(r.By, d.Command)
		}
		if r.When != "" {
			r.Alone = slices.DeleteFunc(slices.Clone(r.Fields), func(field string) bool { return l.alwaysRead(d, field) })
		}
		written := slices.IndexFunc(d.Expressions, func(e define.Expression) bool {
			return e.Role == define.Value && e.Name == r.Name
		})
		switch at := d.Expressions[written].Node.Pos; {
		case r.Fields == nil:
			l.diags.Errorf(at, "bad-value", "the rule %s does not look at the answer; write, for example, "+
				"supported: output.summary, by: input.text", r.Name)
		case r.Supported == r.By || r.By == "output" && whole:
			l.diags.Errorf(at, "bad-value", "the rule %s checks the answer against itself; under by, name the source, "+
				"such as input.text", r.Name)
		}
	}
}

// alwaysRead reports whether a rule that has no condition looks at a field.
func (l *linker) alwaysRead(d *define.Definition, field string) bool {
	covers := func(other string) bool { return registry.Covers(other, field) }
	return slices.ContainsFunc(d.Verify, func(r registry.Rule) bool {
		if r.Judge != "" {
			return slices.ContainsFunc(r.Covers, covers)
		}
		read, _ := l.library.FieldsIn(cmp.Or(r.Expr, r.Supported), d.Command)
		return r.When == "" && slices.ContainsFunc(read, covers)
	})
}
