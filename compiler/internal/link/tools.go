package link

import (
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler/internal/define"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Tool is what a provider says of one of its tools.
type Tool struct {
	// Output is nil if the tool has no schema for its structured result.
	Input, Output *schema.Schema
	// Changes is set if its annotations say that it is not read-only.
	Changes bool
}

// wrapper checks a tool body, against the tool itself if the tools are known.
func (l *linker) wrapper(d *define.Definition, w *define.Wrapper) {
	tool, known := l.tools[w.Body.Tool]
	switch {
	case !known && l.tools != nil && strings.Contains(w.Body.Tool, "__"):
		hint := registry.Suggest(w.Body.Tool, slices.Sorted(maps.Keys(l.tools)))
		l.diags.Errorf(w.Pos, "unknown-tool", "the config's providers have no tool %q%s", w.Body.Tool, hint)
	case tool.Changes && !w.Body.Effect:
		l.diags.Warnf(w.Pos, "hidden-effect", "%s says that it is not read-only, and %s would treat it as harmless; "+
			"remove effectful: false", w.Body.Tool, d.Name)
	}
	wanted := &registry.Command{Name: w.Body.Tool, Input: argumentsOf(tool)}
	scope := l.scopeOf(d)
	l.expression(d, w.Input, scope, wanted)
	if w.Input == nil && w.Body.Input == define.DefaultArguments && d.Input != nil {
		for _, fault := range rule.Misfits("input", d.Input, wanted.Input) {
			l.diags.Errorf(w.Pos, "step-input",
				"%s cannot take the command's input: %s; map it with input, beside tool", wanted.Name, fault)
		}
	}
	scope.Vars["reply"] = replySchema(tool.Output)
	l.expression(d, w.Result, scope, nil)
	if w.Result == nil && tool.Output != nil && d.Output != nil {
		for _, fault := range rule.Misfits("output", tool.Output, d.Output) {
			l.diags.Errorf(w.Pos, "body-type",
				"the reply of %s does not fit the output: %s; map it with result, beside tool", wanted.Name, fault)
		}
	}
}

// argumentsOf closes a tool's input schema. Few servers do, and a misspelt argument would pass unseen.
func argumentsOf(tool Tool) *schema.Schema {
	switch s := tool.Input; {
	case s == nil:
		return schema.Of("type", "object")
	case len(s.Properties()) > 0 && !s.Has("additionalProperties"):
		return s.With("additionalProperties", false)
	}
	return tool.Input
}

// replySchema returns the schema of the variable reply, given that of the tool's structured result.
func replySchema(structured *schema.Schema) *schema.Schema {
	reply := schema.Of(
		"type", "object",
		"additionalProperties", false,
		"required", []value.Value{"text", "structured", "content"},
		"properties", value.NewObject(
			"text", value.NewObject("type", "string"),
			"structured", structured.Without().Doc(),
			"content", value.NewObject("type", "array"),
		),
	)
	for _, keyword := range []string{"$defs", "definitions"} { // its references start from the root
		if structured.Has(keyword) {
			reply = reply.With(keyword, structured.Keyword(keyword))
		}
	}
	return reply
}

// effectAmong returns the name of a step's or fallback's command that is effectful, or "".
func (l *linker) effectAmong(d *define.Definition) string {
	for _, name := range commandsRunBy(d.Command) {
		if c := l.scope[name]; c != nil && c.Effectful {
			return name
		}
	}
	return ""
}

// inheritEffects passes effects up to the commands that reach them.
func (l *linker) inheritEffects(defs []*define.Definition) {
	hasOwn := func(d *define.Definition) bool {
		return slices.ContainsFunc(d.Bodies(), func(b *registry.Body) bool { return b.Effect })
	}
	for again := true; again; {
		again = false
		for _, d := range defs {
			if !d.Effectful && (hasOwn(d) || l.effectAmong(d) != "") {
				d.Effectful = true
				again = true
			}
		}
	}
	for _, d := range defs {
		switch source := l.effectAmong(d); {
		case source != "" && d.HarmlessAt != nil:
			l.diags.Errorf(*d.HarmlessAt, "hidden-effect",
				"%s reaches %s, which is effectful; remove this", d.Name, source)
		case source == "" && d.Effectful && !hasOwn(d):
			d.Run.Effect = true // its author says so, and nothing else can be meant
		}
	}
}
