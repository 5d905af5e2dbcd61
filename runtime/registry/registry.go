// Package registry is the compiled form of definitions: plain data that the
// compiler writes and the runtime serves. Start at Registry and Command. file.go
// reads and writes the file, and unchecked.go matches the fields that no rule checks.
package registry

import (
	"encoding/json"
	"slices"

	"github.com/conductor/conductor/runtime/schema"
)

// Format names the kind of file, and Version is the layout that this release writes.
const (
	Format  = "conductor-registry"
	Version = 1
)

// Registry is a set of commands, sorted by name.
type Registry struct {
	Format   string     `json:"format"`
	Version  int        `json:"version"`
	Commands []*Command `json:"commands"`
	// Gates are the supervisor's rules, and Messages the schemas of what its agents exchange.
	Gates    []Gate                    `json:"gates,omitempty"`
	Messages map[string]*schema.Schema `json:"messages,omitempty"`
}

// Gate is a rule over the facts of one kind of moment in a supervised run.
type Gate struct {
	Rule
	On string `json:"on"`
}

// Command is one contract and the ways to meet it.
type Command struct {
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Trust       string            `json:"trust"`
	Input       *schema.Schema    `json:"input"`
	Output      *schema.Schema    `json:"output"`
	Require     []Rule            `json:"require,omitempty"`
	Run         Body              `json:"run"`
	Verify      []Rule            `json:"verify"`
	Fallbacks   []Fallback        `json:"fallbacks,omitempty"`
	Unchecked   map[string]string `json:"unchecked,omitempty"`
	Examples    []Example         `json:"examples,omitempty"`
	// Effectful is set if a body of its own, a step or a fallback is an effect.
	Effectful bool `json:"effectful,omitempty"`
}

// Body produces an answer. Exactly one of Expr, Model, Steps and Tool is set.
type Body struct {
	Expr string `json:"expr,omitempty"`
	// Model may have a Result, which makes the answer of its reply.
	Model *Model `json:"model,omitempty"`
	// Steps has each step after those that it needs. Result makes the answer of their outputs.
	Steps  []Step `json:"steps,omitempty"`
	Result string `json:"result,omitempty"`
	// Tool is <provider>__<tool>. Input makes its arguments, and Result the answer of its reply.
	Tool  string `json:"tool,omitempty"`
	Input string `json:"input,omitempty"`
	// Effect is set if running this body changes the world.
	Effect bool `json:"effect,omitempty"`
}

// Step runs a command within a pipeline. Input, When and Each are expressions.
type Step struct {
	As       string `json:"as"`
	Command  string `json:"command"`
	Input    string `json:"input"`
	When     string `json:"when,omitempty"`
	Each     string `json:"each,omitempty"`
	Optional bool   `json:"optional,omitempty"`
	// PerItem is set if When reads the element, and so is asked for each.
	PerItem bool `json:"perItem,omitempty"`
	// Needs names the steps whose outputs it reads.
	Needs []string `json:"needs,omitempty"`
}

// Model is a body that asks a model.
type Model struct {
	Name        string `json:"name"`
	System      string `json:"system,omitempty"`
	Prompt      string `json:"prompt"`
	MaxAttempts int    `json:"maxAttempts"`
	TimeoutMs   int64  `json:"timeoutMs"`
	// Images shows the model the pages of the input's documents too.
	Images bool `json:"images,omitempty"`
	Sampling
}

// Sampling is how a model is to answer. What is not set is left to the back end.
type Sampling struct {
	Temperature *float64 `json:"temperature,omitempty"`
	Seed        *int64   `json:"seed,omitempty"`
	// Effort is how much the model may think: low, medium, high, xhigh or max.
	Effort string `json:"effort,omitempty"`
}

// The values of a model body's optional keys.
const (
	DefaultModel       = "sonnet"
	DefaultMaxAttempts = 2
	DefaultTimeoutMs   = 120_000
	// SmallModel is the default of judges and of the checker, and picks routes.
	SmallModel = "haiku"
)

// Rule is a named condition. Feedback is a template; without it the runtime
// says which part of the rule was false.
type Rule struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Expr        string `json:"rule,omitempty"`
	// Judge, in place of Expr, is a template of the criteria that Model is asked about.
	Judge string `json:"judge,omitempty"`
	Model string `json:"model,omitempty"`
	// Supported, in place of Expr, gives statements that the value of By must support, if When holds.
	Supported string `json:"supported,omitempty"`
	By        string `json:"by,omitempty"`
	When      string `json:"when,omitempty"`
	// Covers names the output fields that a judge or a supported rule vouches for in full.
	Covers []string `json:"covers,omitempty"`
	// Fields names those that a supported rule checks. They are unchecked where it does not run.
	Fields []string `json:"fields,omitempty"`
	// Alone names those of them that no rule reads in every call. They are unchecked where When does not hold.
	Alone []string `json:"alone,omitempty"`
	// ReadsSteps marks a rule that only a run of the pipeline can check.
	ReadsSteps bool   `json:"readsSteps,omitempty"`
	Feedback   string `json:"feedback,omitempty"`
}

// NeedsModel reports whether the rule is a judge or a supported rule. Those run once the others have passed.
func (r Rule) NeedsModel() bool { return r.Judge != "" || r.Supported != "" }

// Condition words what the rule requires, for people.
func (r Rule) Condition() string {
	switch {
	case r.Judge != "":
		return "judged by " + r.Model + ": " + r.Judge
	case r.When != "":
		return r.Supported + " is supported by " + r.By + ", when " + r.When
	case r.Supported != "":
		return r.Supported + " is supported by " + r.By
	}
	return r.Expr
}

// Freeform is the fallback that asks a model afresh, with the description before the author's prompt.
const Freeform = "freeform"

// Fallback is a command's name, Freeform, or an inline body.
type Fallback struct {
	Command string `json:"command,omitempty"`
	Run     *Body  `json:"run,omitempty"`
}

// Example is an input with the answers that must pass and fail on it.
type Example struct {
	Input   json.RawMessage   `json:"input"`
	Output  json.RawMessage   `json:"output,omitempty"`
	Rejects []json.RawMessage `json:"rejects,omitempty"`
	Fails   bool              `json:"fails,omitempty"`
	Shot    bool              `json:"shot,omitempty"`
	// Reply stands in for a tool's: a string for its text, or an object for its structured result.
	Reply json.RawMessage `json:"reply,omitempty"`
}

// Find returns the command of that name, or nil. A nil registry has none.
func (r *Registry) Find(name string) *Command {
	if r == nil {
		return nil
	}
	for _, c := range r.Commands {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// Bodies returns the command's own body and those of its inline fallbacks.
func (c *Command) Bodies() []*Body {
	bodies := []*Body{&c.Run}
	for _, f := range c.Fallbacks {
		if f.Run != nil {
			bodies = append(bodies, f.Run)
		}
	}
	return bodies
}

// ChecksWithModel reports whether any of the command's rules needs a model.
func (c *Command) ChecksWithModel() bool { return slices.ContainsFunc(c.Verify, Rule.NeedsModel) }

// Judged reports whether the command has a rule that a model judges.
func (c *Command) Judged() bool {
	return slices.ContainsFunc(c.Verify, func(r Rule) bool { return r.Judge != "" })
}
