package goal

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// Route says how a command was chosen.
type Route struct {
	// Candidates take the input. Of those, Fitting meet the goal equally well, and Command was run.
	Candidates []string `json:"candidates"`
	Fitting    []string `json:"fitting"`
	Command    string   `json:"command,omitempty"`
}

const routePrompt = "Choose the command that meets the goal. If several do just what the goal asks, equally well, list them all, whatever their records. " +
	"If none does, list none: do not settle for one that does something else. A record is how many of a command's latest answers passed its checks."

// Route runs the command that fits the goal and takes the input.
func (a Agent) Route(ctx context.Context, rt *runtime.Runtime, goal string, input []byte) (Result, error) {
	parsed, refusal := admit(RouteName, goal, input)
	if parsed == nil {
		return Result{Result: refusal}, nil
	}
	ctx, done := rt.Budgeted(ctx)
	defer done()
	route := &Route{Candidates: []string{}, Fitting: []string{}}
	for _, c := range rt.Commands() {
		if rt.Accepts(ctx, c.Name, parsed, len(input)) {
			route.Candidates = append(route.Candidates, c.Name)
		}
	}
	if len(route.Candidates) == 0 {
		return Result{Route: route, Result: failure(RouteName, NoRoute, fmt.Sprintf(
			"no command takes an input with the fields %s; name them as a command does, such as text, or make a plan", value.Brief(texts(parsed.Keys()))))}, nil
	}
	// A ledger that cannot be read has warned already, and the choice is then an even one.
	history, _ := a.Store.Outcomes(ctx, route.Candidates, memory)
	picked, err := ask(ctx, rt, router(route.Candidates), value.NewObject("goal", goal, "input_schema", shapeOf(parsed), "commands", describe(rt, route.Candidates, history)))
	if err != nil || !picked.OK {
		return Result{Result: picked, Route: route}, err
	}
	if err := json.Unmarshal(picked.Output, route); err != nil {
		return Result{}, err
	}
	if route.Fitting = slices.Compact(slices.Sorted(slices.Values(route.Fitting))); len(route.Fitting) == 0 {
		none := failure(RouteName, NoRoute, "no command that takes this input meets the goal; make a plan, or write a command for it")
		none.Attempts, none.CostUSD, none.ModelCalls = picked.Attempts, picked.CostUSD, picked.ModelCalls
		route.Fitting = []string{}
		return Result{Result: none, Route: route}, nil
	}
	route.Command = a.choose(route.Fitting, history)
	result, err := rt.Solve(ctx, route.Command, input)
	result.CostUSD = runtime.AddCost(result.CostUSD, picked.CostUSD)
	result.ModelCalls += picked.ModelCalls
	return Result{Result: result, Route: route}, err
}

func texts(names []string) []value.Value {
	list := make([]value.Value, len(names))
	for i, name := range names {
		list[i] = name
	}
	return list
}

func router(candidates []string) *registry.Command {
	fitting := value.NewObject("type", "array", "items", value.NewObject("type", "string", "enum", texts(candidates)))
	return &registry.Command{
		Name:   RouteName,
		Output: value.NewObject("type", "object", "properties", value.NewObject("fitting", fitting), "required", []value.Value{"fitting"}, "additionalProperties", false),
		Run:    registry.Body{Model: &registry.Model{Name: registry.SmallModel, Prompt: routePrompt, MaxAttempts: registry.DefaultMaxAttempts, TimeoutMs: registry.DefaultTimeoutMs}},
		Verify: []registry.Rule{{Name: "among_the_commands", Expr: "without(output.fitting, map(input.commands, .name)) == []"}},
	}
}

func describe(rt *runtime.Runtime, names []string, history []ledger.Outcome) []value.Value {
	runs, passes := map[string]int{}, map[string]int{}
	for _, o := range history {
		if runs[o.Command]++; o.OK {
			passes[o.Command]++
		}
	}
	var all []value.Value
	for _, name := range names {
		c, _ := rt.Command(name)
		all = append(all, value.NewObject("name", name, "description", c.Description, "record", fmt.Sprintf("%d of %d", passes[name], runs[name])))
	}
	return all
}
