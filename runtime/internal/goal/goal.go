// Package goal meets a goal that is stated in words: by routing it to a command, or by planning a pipeline of
// several. Start at Agent.Route and Agent.Plan.
package goal

import (
	"context"
	"fmt"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// The codes for a goal that no command, or no pipeline of them, can meet.
const (
	NoRoute runtime.Code = "no_route"
	NoPlan  runtime.Code = "no_plan"
)

// The names under which the model's own work is in the ledger.
const (
	RouteName = "conductor__route"
	PlanName  = "conductor__plan"
)

const (
	maxGoal  = 8 << 10
	mostKeys = 50
)

// Store is the part of the ledger that routes and plans use.
type Store interface {
	Outcomes(ctx context.Context, commands []string, limit int) ([]ledger.Outcome, error)
	KeepPlan(ctx context.Context, p ledger.Plan) (string, error)
}

// Agent routes and plans. It is safe for concurrent use if Random is.
type Agent struct {
	Store Store
	// Compile compiles a JSON definition file against layers. Without a registry it gives the faults.
	Compile func(definition []byte, layers []*registry.Registry) (_ *registry.Registry, faults []string)
	// Random gives numbers from 0 up to 1. The default is the global source.
	Random func() float64
}

// Result is that of the command or pipeline that ran, with the cost of choosing it.
type Result struct {
	runtime.Result
	Route *Route `json:"route,omitempty"`
	Plan  *Plan  `json:"plan,omitempty"`
}

// Request is a goal with the data to work on.
type Request struct {
	Goal  string
	Input []byte
	// KeepInput keeps the input and the output with a plan, as its example.
	KeepInput bool
}

// Method is Agent.Route or Agent.Plan. The options are for the commands that it runs.
type Method func(ctx context.Context, rt *runtime.Runtime, r Request, options ...runtime.Option) (Result, error)

// parse returns the input, or why the request is refused.
func (r Request) parse() (*value.Object, error) {
	switch {
	case strings.TrimSpace(r.Goal) == "" || len(r.Goal) > maxGoal:
		return nil, fmt.Errorf("state the goal in words, in at most %d KiB; data belongs in the input", maxGoal>>10)
	case len(r.Input) > runtime.MaxInput:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB; split it", runtime.MaxInput>>20)
	}
	parsed, err := value.Parse(r.Input)
	if err != nil {
		return nil, err
	}
	object, isObject := parsed.(*value.Object)
	if !isObject {
		return nil, fmt.Errorf("input: got %s, want object", value.TypeName(parsed))
	}
	return object, nil
}

func invalid(via string, err error) Result {
	return Result{Result: runtime.Failure(via, runtime.InvalidInput, "invalid input: "+err.Error())}
}

// unmet returns the failure for a goal that the model has found no way to meet, with the cost of asking it.
func unmet(asked runtime.Result, via string, code runtime.Code, feedback string) runtime.Result {
	result := runtime.Failure(via, code, feedback)
	result.Attempts = asked.Attempts
	return plusCost(result, asked)
}

func plusCost(result, asked runtime.Result) runtime.Result {
	result.CostUSD = runtime.AddCost(result.CostUSD, asked.CostUSD)
	result.ModelCalls += asked.ModelCalls
	return result
}

// ask runs a command of this package's own through the loop, with its retries, budget and ledger.
func ask(
	ctx context.Context, rt *runtime.Runtime, c *registry.Command, input *value.Object, functions ...rule.Function,
) (runtime.Result, error) {
	c.Input = schema.Of("type", "object")
	own, err := rt.With(&registry.Registry{Commands: []*registry.Command{c}}, functions...)
	if err != nil {
		return runtime.Result{}, err
	}
	return own.Solve(ctx, c.Name, value.Marshal(input))
}

func modelBody(name, prompt string, attempts int) registry.Body {
	model := &registry.Model{Name: name, Prompt: prompt, MaxAttempts: attempts, TimeoutMs: registry.DefaultTimeoutMs}
	return registry.Body{Model: model}
}

// closedObject returns the schema of an object that has these properties, all of them and no other.
func closedObject(properties *value.Object) *value.Object {
	return value.NewObject(
		"type", "object", "properties", properties, "required", texts(properties.Keys()), "additionalProperties", false)
}

func texts(names []string) []value.Value {
	list := make([]value.Value, len(names))
	for i, name := range names {
		list[i] = name
	}
	return list
}

// shapeOf returns the schema of values like v. Of v's text it holds the keys alone, and not those of a large
// object.
func shapeOf(v value.Value) *value.Object {
	switch v := v.(type) {
	case nil:
		return &value.Object{}
	case *value.Object:
		if v.Len() > mostKeys {
			return value.NewObject("type", "object")
		}
		properties := &value.Object{}
		for name, member := range v.All() {
			properties.Set(name, shapeOf(member))
		}
		return closedObject(properties)
	case []value.Value:
		s := value.NewObject("type", "array")
		for i, item := range v {
			if shape := shapeOf(item); i == 0 {
				s.Set("items", shape)
			} else if !value.Equal(shape, s.Get("items")) {
				return s.Without("items")
			}
		}
		return s
	}
	return value.NewObject("type", value.TypeName(v))
}
