package goal

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Route says how a command was chosen.
type Route struct {
	// Candidates take the input. Of those, Fitting meet the goal equally well, and Command was run.
	Candidates []string `json:"candidates"`
	Fitting    []string `json:"fitting"`
	Command    string   `json:"command,omitempty"`
}

const routePrompt = "Choose the command that meets the goal. If several do just what the goal asks, equally well, " +
	"list them all, whatever their records. If none does, list none: do not settle for one that does something " +
	"else. A record is how many of a command's latest answers passed its checks."

// Route runs the command that fits the goal and takes the input.
func (a Agent) Route(ctx context.Context, rt *runtime.Runtime, r Request, options ...runtime.Option) (Result, error) {
	input, err := r.parse()
	if err != nil {
		return invalid(RouteName, err), nil
	}
	ctx, done := rt.Budgeted(ctx)
	defer done()
	route := &Route{Candidates: []string{}, Fitting: []string{}}
	for _, c := range rt.Commands() {
		if rt.Accepts(ctx, c.Name, input, len(r.Input)) {
			route.Candidates = append(route.Candidates, c.Name)
		}
	}
	if len(route.Candidates) == 0 {
		feedback := fmt.Sprintf("no command takes an input with the fields %s; "+
			"name them as a command does, such as text, or make a plan", value.Brief(texts(input.Keys())))
		return Result{Result: runtime.Failure(RouteName, NoRoute, feedback), Route: route}, nil
	}
	// A ledger that cannot be read has warned already, and the choice is then an even one.
	history, _ := a.Store.Outcomes(ctx, route.Candidates, memory)
	if rt.Repeatable() { // the ledger differs from one run to the next
		history = nil
	}
	question := value.NewObject(
		"goal", r.Goal, "input_schema", shapeOf(input), "commands", describe(rt, route.Candidates, history))
	asked, err := ask(ctx, rt, router(route.Candidates), question)
	if err != nil || !asked.OK {
		return Result{Result: asked, Route: route}, err
	}
	if err := json.Unmarshal(asked.Output, route); err != nil {
		return Result{}, err
	}
	if len(route.Fitting) == 0 {
		const feedback = "no command that takes this input meets the goal; make a plan, or write a command for it"
		return Result{Result: unmet(asked, RouteName, NoRoute, feedback), Route: route}, nil
	}
	slices.Sort(route.Fitting)
	route.Fitting = slices.Compact(route.Fitting)
	route.Command = route.Fitting[0]
	if !rt.Repeatable() {
		route.Command = a.choose(route.Fitting, history)
	}
	result, err := rt.Solve(ctx, route.Command, r.Input, options...)
	return Result{Result: plusCost(result, asked), Route: route}, err
}

func router(candidates []string) *registry.Command {
	fitting := value.NewObject("type", "array", "items", value.NewObject("type", "string", "enum", texts(candidates)))
	return &registry.Command{
		Name:   RouteName,
		Output: schema.New(closedObject(value.NewObject("fitting", fitting))),
		Run:    modelBody(registry.SmallModel, routePrompt, registry.DefaultMaxAttempts),
		Verify: []registry.Rule{
			{Name: "among_the_commands", Expr: "without(output.fitting, map(input.commands, .name)) == []"},
		},
	}
}

func describe(rt *runtime.Runtime, names []string, history []ledger.Outcome) []value.Value {
	runs, passes := map[string]int{}, map[string]int{}
	for _, o := range history {
		runs[o.Command]++
		if o.OK {
			passes[o.Command]++
		}
	}
	var all []value.Value
	for _, name := range names {
		c, _ := rt.Command(name)
		record := fmt.Sprintf("%d of %d", passes[name], runs[name])
		all = append(all, value.NewObject("name", name, "description", c.Description, "record", record))
	}
	return all
}
