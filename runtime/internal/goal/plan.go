package goal

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Plan is the pipeline that a model composed.
type Plan struct {
	// ID is set once the plan has succeeded and is kept. NotKept says why it could not be.
	ID      string          `json:"id,omitempty"`
	NotKept string          `json:"notKept,omitempty"`
	Name    string          `json:"name"`
	Steps   []registry.Step `json:"steps"`
	Result  string          `json:"result"`
	// Verified maps each output field that is a step's verified answer, unchanged, to that
	// step's field. The result lists the others as unchecked. Nothing checks that the plan meets the goal.
	Verified map[string]string `json:"verified"`
}

// The name under which a plan runs.
const planned = "conductor_plan"

//go:embed plan_prompt.txt
var planPrompt string

const planSchema = `{"type": "object", "additionalProperties": false, "required": ["name", "steps", "result"],
"properties": {
	"name": {"type": "string", "pattern": "^[a-z][a-z0-9]*(_[a-z0-9]+)*$", "maxLength": 60},
	"steps": {"type": "array", "maxItems": 20, "items": {
		"type": "object", "additionalProperties": false, "required": ["as", "command", "input"], "properties": {
			"as": {"type": "string"}, "command": {"type": "string"}, "input": {"type": "string"},
			"when": {"type": "string"}, "each": {"type": "string"}, "optional": {"type": "boolean"}}}},
	"result": {"type": "string"}}}`

func planner() *registry.Command {
	const attempts = 3
	const compiles = `output.steps == [] || (let faults = planFaults(output); faults == "" || fail(faults))`
	var output schema.Schema
	_ = json.Unmarshal([]byte(planSchema), &output) // a constant
	return &registry.Command{
		Name:   PlanName,
		Output: &output,
		Run:    modelBody(registry.DefaultModel, strings.TrimSpace(planPrompt), attempts),
		Verify: []registry.Rule{{Name: "compiles", Expr: compiles}},
	}
}

// Plan has a model compose a pipeline for the goal, and runs it. A plan that succeeds is kept.
func (a Agent) Plan(ctx context.Context, rt *runtime.Runtime, r Request, options ...runtime.Option) (Result, error) {
	input, err := r.parse()
	if err != nil {
		return invalid(PlanName, err), nil
	}
	if a.Compile == nil {
		return Result{}, errors.New("there is no compiler here to check a plan")
	}
	ctx, done := rt.Budgeted(ctx)
	defer done()
	d := &draft{agent: a, rt: rt, goal: r.Goal, input: shapeOf(input)}
	asked, err := d.askForPlan(ctx)
	if err != nil || !asked.OK {
		return Result{Result: asked}, err
	}
	p := &Plan{Verified: map[string]string{}}
	if err := json.Unmarshal(asked.Output, p); err != nil {
		return Result{}, err
	}
	if len(p.Steps) == 0 {
		feedback := "the commands cannot meet this goal, the model says: " + value.Brief(p.Result)
		return Result{Result: unmet(asked, PlanName, NoPlan, feedback)}, nil
	}
	own, err := rt.With(d.compiled)
	if err != nil {
		return Result{}, err
	}
	result, err := own.Solve(ctx, planned, r.Input, append(slices.Clip(options), runtime.ApprovingSteps())...)
	if result.OK {
		d.sortFields(p, &result)
		if r.KeepInput {
			output, _ := value.Parse(result.Output)
			d.definition.Set("examples", []value.Value{value.NewObject("input", input, "output", output)})
		}
		d.keep(ctx, p)
	}
	return Result{Result: plusCost(result, asked), Plan: p}, err
}

// askForPlan leaves the draft holding the plan that passed, since the planner's rule compiles each one.
func (d *draft) askForPlan(ctx context.Context) (runtime.Result, error) {
	var commands []value.Value
	for _, c := range d.rt.Commands() {
		input, output := c.Input.Doc(), c.Output.Doc()
		one := value.NewObject("name", c.Name, "description", c.Description, "input", input, "output", output)
		commands = append(commands, one)
	}
	question := value.NewObject("goal", d.goal, "input_schema", d.input, "commands", commands)
	faults := rule.Function{Name: "planFaults", Func: func(p Plan) string { return strings.Join(d.compile(p), "; ") }}
	return ask(ctx, d.rt, planner(), question, faults)
}

// sortFields settles which output fields are verified, and which unchecked. The run shows what the plan alone cannot.
func (d *draft) sortFields(p *Plan, result *runtime.Result) {
	for field, from := range d.verified {
		// A step's fallback may have left more unchecked.
		overlaps := func(name string) bool { return registry.Covers(name, field) || registry.Covers(field, name) }
		if slices.ContainsFunc(result.Unchecked, overlaps) {
			continue
		}
		// A step that failed or was skipped gave a nil, which no rule has seen.
		step := strings.Split(from, ".")[1]
		if slices.ContainsFunc(result.Steps, func(s runtime.StepResult) bool { return s.As == step && s.Status == "ok" }) {
			p.Verified[field] = from
		} else {
			result.Unchecked = append(result.Unchecked, field)
		}
	}
	slices.Sort(result.Unchecked)
}

func (d *draft) keep(ctx context.Context, p *Plan) {
	kept := ledger.Plan{Name: p.Name, Goal: d.goal, Definition: value.Marshal(d.definition)}
	id, err := d.agent.Store.KeepPlan(ctx, kept)
	p.ID = id
	if err != nil {
		p.NotKept = err.Error()
	}
}
