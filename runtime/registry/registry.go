// Package registry is the compiled form of definitions: plain data that the
// compiler writes and the runtime serves.
package registry

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/value"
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
	Gates    []Gate                   `json:"gates,omitempty"`
	Messages map[string]*value.Object `json:"messages,omitempty"`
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
	Input       *value.Object     `json:"input"`
	Output      *value.Object     `json:"output"`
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
	Expr  string `json:"expr,omitempty"`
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
}

// The values of a model body's optional keys.
const (
	DefaultModel       = "sonnet"
	DefaultMaxAttempts = 2
	DefaultTimeoutMs   = 120_000
	// SmallModel is the default of judges, and picks routes.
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
	// Covers names the output fields that a judge vouches for.
	Covers []string `json:"covers,omitempty"`
	// ReadsSteps marks a rule that only a run of the pipeline can check.
	ReadsSteps bool   `json:"readsSteps,omitempty"`
	Feedback   string `json:"feedback,omitempty"`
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

// ErrNotRegistry is Decode's error for data that is not a registry file.
var ErrNotRegistry = errors.New("not a registry that `conductor build` wrote")

// Decode reads a registry file.
func Decode(data []byte) (*Registry, error) {
	var r Registry
	err := json.Unmarshal(data, &r)
	switch {
	case r.Format != Format:
		return nil, ErrNotRegistry
	case r.Version > Version:
		return nil, fmt.Errorf("the registry has format version %d and this conductor reads up to %d; upgrade conductor, or build the registry again with this one", r.Version, Version)
	case err == nil:
		err = r.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("the registry is damaged (%w); build it again", err)
	}
	return &r, nil
}

// validate keeps an edited file from serving a command that nothing verifies.
func (r *Registry) validate() error {
	for i, c := range r.Commands {
		if c == nil || c.Name == "" || c.Input == nil || c.Output == nil || len(c.Verify) == 0 || !c.Run.valid() {
			return fmt.Errorf("command %d lacks a name, a schema, a body or a rule", i+1)
		}
		for _, f := range c.Fallbacks {
			if (f.Command == "") == (f.Run == nil) || f.Run != nil && !f.Run.valid() {
				return fmt.Errorf("%s has a malformed fallback", c.Name)
			}
		}
	}
	return nil
}

func (b Body) valid() bool {
	if b.Tool != "" {
		return b.Expr == "" && b.Model == nil && b.Steps == nil && b.Input != "" && b.Result != ""
	}
	if len(b.Steps) > 0 {
		earlier := map[string]bool{}
		for _, s := range b.Steps {
			if earlier[s.As] || slices.ContainsFunc(s.Needs, func(name string) bool { return !earlier[name] }) {
				return false
			}
			earlier[s.As] = true
		}
		return b.Expr == "" && b.Model == nil && b.Result != ""
	}
	if b.Model == nil {
		return b.Expr != ""
	}
	return b.Expr == "" && b.Model.MaxAttempts > 0 && b.Model.TimeoutMs > 0
}

// Encode returns the registry file. Equal registries give equal bytes.
func (r *Registry) Encode() ([]byte, error) {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(r)
	return out.Bytes(), err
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

// Judged reports whether the command has a rule that a model judges.
func (c *Command) Judged() bool {
	return slices.ContainsFunc(c.Verify, func(r Rule) bool { return r.Judge != "" })
}

// JudgeCovers reports whether one of the command's judges vouches for a field of the output.
func (c *Command) JudgeCovers(field string) bool {
	return slices.ContainsFunc(c.Verify, func(r Rule) bool {
		return slices.ContainsFunc(r.Covers, func(name string) bool { return Covers(name, field) })
	})
}

// Unjudged returns those of the unchecked fields that none of the command's judges covers.
func (c *Command) Unjudged(unchecked map[string]string) map[string]string {
	left := maps.Clone(unchecked)
	maps.DeleteFunc(left, func(field, _ string) bool { return c.JudgeCovers(field) })
	return left
}

// AllFields stands under Unchecked for the fields of an open output, whose names are not known.
const AllFields = "*"

// Covers reports whether a name under Unchecked stands for a field of the output, or for one above it.
func Covers(name, field string) bool {
	rest, below := strings.CutPrefix(strings.ReplaceAll(field, "[]", ""), strings.ReplaceAll(name, "[]", ""))
	return name == AllFields || below && (rest == "" || strings.ContainsAny(rest[:1], ".["))
}

// UncheckedAt returns the unchecked field that overlaps a path into the output, or "".
func (c *Command) UncheckedAt(path []string) string {
	field := strings.Join(path, ".")
	for _, name := range slices.Sorted(maps.Keys(c.Unchecked)) {
		if field == "" || Covers(name, field) || strings.HasPrefix(strings.ReplaceAll(name, "[]", ""), field+".") {
			return name
		}
	}
	return ""
}
