package goal_test

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/goal"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/registry"
)

const rivals = `x-a: &a {description: Count., input: {}, output: {n: int}, verify: {one: output.n == 1}, fallbacks: []}
commands:
  first: {<<: *a, run: {model: {prompt: first, maxAttempts: 1}}}
  second: {<<: *a, run: {model: {prompt: second, maxAttempts: 1}}}`

// fickle finds both commands fitting, and answers each rightly at its rate.
type fickle struct {
	random *rand.Rand
	rates  map[string]float64
}

func (f *fickle) Complete(_ context.Context, r model.Request) (model.Reply, error) {
	switch {
	case strings.HasPrefix(r.Prompt, "Choose"):
		return model.Reply{Answer: []byte(`{"fitting":["first","second"]}`)}, nil
	case f.random.Float64() < f.rates[r.Prompt]:
		return model.Reply{Answer: []byte(`{"n":1}`)}, nil
	}
	return model.Reply{Answer: []byte(`{"n":2}`)}, nil
}

func TestTheRouterFollowsTheMoreReliableCommand(t *testing.T) {
	compiled, diags := compiler.Compile([]compiler.File{{Path: "a.yaml", Data: []byte(rivals)}}, compiler.Options{})
	if compiled == nil {
		t.Fatal(diags)
	}
	store := ledger.Open(t.TempDir(), func(err error) { t.Error(err) })
	defer func() { _ = store.Close() }()
	m := &fickle{random: rand.New(rand.NewPCG(1, 1))}
	rt, err := runtime.New(runtime.Options{Registries: []*registry.Registry{compiled}, Model: m, Record: store.Record})
	if err != nil {
		t.Fatal(err)
	}
	agent := goal.Agent{Store: store, Random: rand.New(rand.NewPCG(2, 2)).Float64}
	for _, order := range [][2]string{{"first", "second"}, {"second", "first"}} {
		m.rates = map[string]float64{order[0]: 0.9, order[1]: 0.5}
		var chosen [4]int // the better one, in each fifty calls
		for i := range 200 {
			result, err := agent.Route(t.Context(), rt, goal.Request{Goal: "Count.", Input: []byte("{}")})
			if err != nil {
				t.Fatal(err)
			}
			if result.Route.Command == order[0] {
				chosen[i/50]++
			}
		}
		if t.Logf("%s is the better, and was chosen %v times", order[0], chosen); chosen[2]+chosen[3] < 80 {
			t.Errorf("it should have most of the last hundred calls")
		}
	}
}
