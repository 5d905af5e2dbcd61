package mock

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/gen"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/testdata/support/expect"
)

// Model gives its answers in turn, and the last one from then on.
type Model struct {
	// Answers are JSON, or "hang" for a request that ends only when it is given up.
	Answers []string

	mu      sync.Mutex
	prompts []string
}

// Complete implements model.Backend.
func (m *Model) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	m.mu.Lock()
	m.prompts = append(m.prompts, request.Prompt)
	turn := min(len(m.prompts), len(m.Answers))
	m.mu.Unlock()
	if turn == 0 {
		return model.Reply{}, &model.Error{Fault: model.Unavailable, Message: "the test has no answers"}
	}
	if m.Answers[turn-1] == "hang" {
		<-ctx.Done()
		return model.Reply{}, ctx.Err()
	}
	return model.Reply{Answer: []byte(m.Answers[turn-1]), CostUSD: new(0.01)}, nil
}

// Prompts returns what it has been asked.
func (m *Model) Prompts() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.prompts)
}

// Registries returns the built-in commands, and above them those of a YAML text, which may be "".
func Registries(t testing.TB, definitions string) []*registry.Registry {
	t.Helper()
	builtIn, err := registry.Decode(gen.Registry)
	expect.NoError(t, err)
	layers := []*registry.Registry{builtIn}
	if definitions == "" {
		return layers
	}
	files := []compiler.File{{Path: "own.yaml", Data: []byte(definitions)}}
	own, diagnostics := compiler.Compile(files, compiler.Options{Base: layers})
	if own == nil {
		t.Fatal(diagnostics)
	}
	return append(layers, own)
}

// CompilePlan is what a door needs to serve routes and plans.
func CompilePlan(definition []byte, layers []*registry.Registry) (*registry.Registry, []string) {
	files := []compiler.File{{Path: "plan.json", Data: definition}}
	compiled, diagnostics := compiler.Compile(files, compiler.Options{Base: layers})
	var faults []string
	for _, d := range diagnostics {
		if d.Severity == "error" {
			faults = append(faults, d.Message)
		}
	}
	return compiled, faults
}

// StartPatternClock belongs in the TestMain of tests that run commands under testing/synctest. The library of patterns
// has one clock for the process, which the first match starts, and that must not happen on one test's fake time.
func StartPatternClock() {
	pattern := regexp2.MustCompile("a", regexp2.None)
	pattern.MatchTimeout = 24 * time.Hour
	_, _ = pattern.MatchString("a")
}
