package rule

import (
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule/internal/dataflow"
	"github.com/conductor/conductor/runtime/rule/internal/syntax"
)

// Comment is a // comment, from its slashes to the end of its line.
type Comment struct {
	Offset int // in code points
	Text   string
}

// Comments returns the // comments of an expression.
func Comments(source string) []Comment {
	return convertEach(syntax.Comments(source), func(c syntax.Comment) Comment { return Comment(c) })
}

// TemplateComments returns the // comments within the {{ }} holes of a text.
func TemplateComments(source string) []Comment {
	return convertEach(syntax.TemplateComments(source), func(c syntax.Comment) Comment { return Comment(c) })
}

// Copy is a field of an object that an expression builds.
type Copy struct {
	Field string
	// From is the path that the field is copied from unchanged, or nil if it is computed.
	From []string
	// Source is the field's expression.
	Source string
	// Rewrites is set if that expression may give text that is not in what it reads: words of its own, or parts and
	// changes of others.
	Rewrites bool
}

// Copies returns the fields of an expression that is an object with fixed keys, or false.
func (l *Library) Copies(source string) ([]Copy, bool) {
	copies, ok := dataflow.Copies(l.functions.Parser, source)
	return convertEach(copies, func(c dataflow.Copy) Copy { return Copy(c) }), ok
}

// Repeats returns the parts of the output that a rule only compares with the body's own expression for them, or with
// the command's own answer. It gives nil if the rule says anything else too. verbatim is set in the first case.
func (l *Library) Repeats(source, body, command string) (paths []string, verbatim bool) {
	return dataflow.Repeats(l.functions.Parser, source, body, command)
}

// Sources says what the commands that a definition draws on leave unchecked, as fields with their reasons.
type Sources struct {
	Find   func(name string) *registry.Command
	OfStep func(s registry.Step) map[string]string
	// OfCommand is for a name that recompute or satisfies is given.
	OfCommand func(name string) map[string]string
}

// Inherited returns the fields of c's output that rest on what another command leaves unchecked, when body gives
// the answer. Those that a judge of c covers are left out.
func (l *Library) Inherited(c *registry.Command, body *registry.Body, from Sources) map[string]string {
	return c.Unjudged(dataflow.Unchecked(l.functions, c, body, dataflow.Sources(from)))
}
