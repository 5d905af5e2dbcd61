package goal

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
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

const planPrompt = `Meet the goal with a pipeline of the given commands, in as few steps as will do. You see the schema of the input, and not its values.

A step has: as, its name; command; and input, an expression that builds the command's input, such as {text: input.body} or {text: steps.contact.name}.
It may have: when, a condition, without which the step is nil; each, a list, for whose every element the step runs, seeing it as item; optional: true, if a failure should only make it nil.
A step that reads a value which may be null needs a when, such as steps.contact.name != nil. Read a step that may be nil with ?., as in steps.id?.slug.

result is an object expression with fixed keys, such as {name: steps.contact.name, id: steps.id?.slug}. Copy values from steps where you can, and never write an answer into an expression yourself.
Expressions have the syntax of expr: == != && || ! ?? +, len(x), join(list, " "), map(list, #.field), filter(list, #.field != nil).

name is a short name in snake_case for the pipeline. If the commands cannot meet the goal, give no steps, and say why in result.`

const planSchema = `{"type": "object", "additionalProperties": false, "required": ["name", "steps", "result"], "properties": {
	"name": {"type": "string", "pattern": "^[a-z][a-z0-9]*(_[a-z0-9]+)*$", "maxLength": 60},
	"steps": {"type": "array", "maxItems": 20, "items": {"type": "object", "additionalProperties": false, "required": ["as", "command", "input"], "properties": {
		"as": {"type": "string"}, "command": {"type": "string"}, "input": {"type": "string"},
		"when": {"type": "string"}, "each": {"type": "string"}, "optional": {"type": "boolean"}}}},
	"result": {"type": "string"}}}`

func planner() *registry.Command {
	var output value.Object
	_ = json.Unmarshal([]byte(planSchema), &output) // a constant
	return &registry.Command{
		Name: PlanName, Output: &output,
		Run:    registry.Body{Model: &registry.Model{Name: registry.DefaultModel, Prompt: planPrompt, MaxAttempts: 3, TimeoutMs: registry.DefaultTimeoutMs}},
		Verify: []registry.Rule{{Name: "compiles", Expr: `output.steps == [] || (let faults = planFaults(output); faults == "" || fail(faults))`}},
	}
}

// Plan has a model compose a pipeline for the goal, and runs it. A plan that
// succeeds is kept; with keepInput, so are its input and output, as an example.
func (a Agent) Plan(ctx context.Context, rt *runtime.Runtime, goal string, input []byte, keepInput bool) (Result, error) {
	parsed, refusal := admit(PlanName, goal, input)
	if parsed == nil {
		return Result{Result: refusal}, nil
	}
	if a.Compile == nil {
		return Result{}, errors.New("there is no compiler here to check a plan")
	}
	ctx, done := rt.Budgeted(ctx)
	defer done()
	d := &draft{agent: a, rt: rt, goal: goal, input: shapeOf(parsed)}
	var catalogue []value.Value
	for _, c := range rt.Commands() {
		catalogue = append(catalogue, value.NewObject("name", c.Name, "description", c.Description, "input", c.Input, "output", c.Output))
	}
	// The rule compiles each plan, so the draft is left holding the one that passed.
	check := rule.Function{Name: "planFaults", Func: func(p Plan) string { return strings.Join(d.compile(p), "; ") }}
	made, err := ask(ctx, rt, planner(), value.NewObject("goal", goal, "input_schema", d.input, "commands", catalogue), check)
	if err != nil || !made.OK {
		return Result{Result: made}, err
	}
	var p Plan
	if err := json.Unmarshal(made.Output, &p); err != nil {
		return Result{}, err
	}
	if len(p.Steps) == 0 {
		none := failure(PlanName, NoPlan, "the commands cannot meet this goal, the model says: "+value.Brief(p.Result))
		none.Attempts, none.CostUSD, none.ModelCalls = made.Attempts, made.CostUSD, made.ModelCalls
		return Result{Result: none}, nil
	}
	own, err := rt.With(d.compiled)
	if err != nil {
		return Result{}, err
	}
	result, err := own.Solve(ctx, planned, input, runtime.ApprovingSteps())
	result.CostUSD, result.ModelCalls = runtime.AddCost(result.CostUSD, made.CostUSD), result.ModelCalls+made.ModelCalls
	p.Verified = map[string]string{}
	if result.OK {
		for field, from := range d.verified {
			// A step that failed or was skipped gave a nil, which no rule has seen.
			ran := slices.ContainsFunc(result.Steps, func(s runtime.StepResult) bool { return s.As == strings.Split(from, ".")[1] && s.Status == "ok" })
			// The run shows what the plan alone cannot: a step's fallback may leave more unchecked.
			doubted := slices.ContainsFunc(result.Unchecked, func(name string) bool { return registry.Covers(name, field) || registry.Covers(field, name) })
			if ran && !doubted {
				p.Verified[field] = from
			} else if !doubted {
				result.Unchecked = slices.Sorted(slices.Values(append(result.Unchecked, field)))
			}
		}
		if output, _ := value.Parse(result.Output); keepInput {
			d.definition.Set("examples", []value.Value{value.NewObject("input", parsed, "output", output)})
		}
		var unkept error
		if p.ID, unkept = a.Store.KeepPlan(ctx, ledger.Plan{Name: p.Name, Goal: goal, Definition: value.Marshal(d.definition)}); unkept != nil {
			p.NotKept = unkept.Error()
		}
	}
	return Result{Result: result, Plan: &p}, err
}
