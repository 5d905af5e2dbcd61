// Package define reads the keys of definitions into commands and gates. Start at Read, and then command.go.
// keys.go lists the keys of each part, and dropped.go finds those that CUE or YAML left out without a word.
package define

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler/internal/convert"
	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
)

// Definition is a command with the places that later faults will point at.
// After a fault its schemas may be nil and its other parts missing.
type Definition struct {
	*registry.Command
	Pos       diag.Pos
	OutputPos diag.Pos
	// FieldPos has the places of the output's own fields, where they are known.
	FieldPos    map[string]diag.Pos
	Expressions []Expression
	// Pipelines has the body's steps and those of inline fallbacks, whose expressions are not among Expressions.
	Pipelines []*Pipeline
	Wrappers  []*Wrapper
	// HarmlessAt is where it says effectful: false.
	HarmlessAt   *diag.Pos
	FallbackPos  []diag.Pos
	ExampleNodes []*load.Node
	// Faulty is set if it, or a command that it refers to, has an error.
	Faulty bool
}

// Role is what an expression is for.
type Role int

// The roles.
const (
	Body Role = iota
	Rule
	Template
	// List and StepInput are a step's each and input.
	List
	StepInput
	// Value is a supported rule's statements or source, which may have any type.
	Value
)

// Expression is a text that the rule checker has yet to see.
type Expression struct {
	Node       *load.Node
	Source     string
	Role       Role
	SeesOutput bool
	// SeesReply is set for the result beside a model.
	SeesReply bool
	// Name is that of the rule, for a rule.
	Name string
}

type reader struct {
	diags   *diag.List
	schemas *convert.Converter
	def     *Definition
	// replacedSets has each verify, require and gates that a merge key brought, and another replaced.
	replacedSets []load.Member
}

// Declared is all that some documents declare.
type Declared struct {
	// Commands is by name.
	Commands []*Definition
	Gates    []*Gate
	Messages map[string]*schema.Schema
}

// Read returns what the documents declare.
func Read(roots []*load.Node, starting func(path string), diags *diag.List) (all Declared) {
	r := &reader{diags: diags, schemas: convert.New(diags)}
	var defs []*Definition
	first := map[string]diag.Pos{}
	for _, root := range roots {
		for _, m := range r.commands(root) {
			if earlier, repeated := first[m.Key]; repeated {
				diags.Errorf(m.Pos, "repeated-command",
					"the command %s is declared twice; it was first declared at %s", m.Key, earlier)
				continue
			}
			first[m.Key] = m.Pos
			starting(m.Pos.File.Path)
			mark := diags.Mark()
			d := r.command(m)
			d.Faulty = m.IsBroken() || d.Input == nil || d.Output == nil || diags.ErrorsSince(mark)
			defs = append(defs, d)
		}
		r.supervision(root, &all)
	}
	slices.SortFunc(defs, func(a, b *Definition) int { return strings.Compare(a.Name, b.Name) })
	all.Commands = defs
	r.refuseUnusedSets(all)
	return all
}

// commands checks a document's top-level keys, and returns what stands under commands.
func (r *reader) commands(root *load.Node) []load.Member {
	if root.Kind == load.Broken {
		return nil
	}
	if reason := whySkipped(root); reason != "" {
		r.diags.Warnf(diag.Whole(root.Pos.File.Path), "nothing-declared", "skipped, as %s", reason)
		return nil
	}
	r.refuseDroppedKeys(root, topKeys)
	for _, m := range root.Members {
		r.checkTopKey(m, root.Package != nil)
	}
	commands := root.Get("commands")
	if commands == nil || commands.IsNull() || !r.isMap(commands, "commands") {
		return nil
	}
	r.refuseDroppedNames(commands)
	return commands.Members
}

// whySkipped says why a document is taken for something other than definitions, or returns "".
func whySkipped(root *load.Node) string {
	if root.Package == nil && root.Get("commands") == nil && !slices.ContainsFunc(root.Members, looksLikeDefinition) {
		return "it has no `commands` key; a name that starts with _ or . is passed over quietly"
	}
	if format := root.Get("format"); format != nil && format.Value == registry.Format {
		return "it is a built registry; to load it, give its own path to --defs"
	}
	return ""
}

func looksLikeDefinition(m load.Member) bool {
	switch {
	case m.Key == "verify", m.Key == "gates", m.Key == "messages" && m.Get("verdict") != nil:
		return true
	case m.Get("verify") != nil, m.Get("run") != nil && m.Get("input") != nil: // a command at the top level
		return true
	}
	misspelt := registry.Nearest(m.Key, []string{"commands"}) != "" && m.Key != "comments"
	return m.Kind == load.Map && misspelt
}

func (r *reader) checkTopKey(m load.Member, inCUE bool) {
	holdsAnchors := strings.HasPrefix(m.Key, "x-") || strings.IndexAny(m.Key, "_.") == 0
	switch {
	case slices.Contains(topKeys, m.Key), m.Key == "$schema":
	case holdsAnchors && !inCUE:
	case m.Get("run") != nil || m.Get("verify") != nil:
		r.diags.Errorf(m.Pos, "misplaced-key", "the command %s belongs under `commands`", m.Key)
	case homeOf(m.Key) != "" || registry.Nearest(m.Key, topKeys) != "":
		r.unknownKey(m, topKeys)
	case inCUE:
		r.diags.Errorf(m.Pos, "unknown-key", "unknown key %q; name a shared value _%[1]s or #%[1]s", m.Key)
	default:
		r.diags.Errorf(m.Pos, "unknown-key", "unknown key %q; name a key that only holds anchors x-%[1]s", m.Key)
	}
}
