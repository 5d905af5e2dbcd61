package runtime_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/gen"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// start returns a runtime of the built-in commands and those of a YAML text.
func start(t testing.TB, o runtime.Options, yaml string) *runtime.Runtime {
	t.Helper()
	builtIn, err := registry.Decode(gen.Registry)
	if err != nil {
		t.Fatal(err)
	}
	o.Registries = []*registry.Registry{builtIn}
	if yaml != "" {
		files := []compiler.File{{Path: "own.yaml", Data: []byte(yaml)}}
		own, diags := compiler.Compile(files, compiler.Options{Base: o.Registries, Functions: o.Functions})
		if own == nil {
			t.Fatal(diags)
		}
		o.Registries = append(o.Registries, own)
	}
	rt, err := runtime.New(o)
	if err != nil {
		t.Fatal(err)
	}
	return rt
}

func solve(t testing.TB, rt *runtime.Runtime, name, input string) runtime.Result {
	t.Helper()
	result, err := rt.Solve(t.Context(), name, []byte(input))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func sameJSON(a, b []byte) bool {
	x, errX := value.Parse(a)
	y, errY := value.Parse(b)
	return errX == nil && errY == nil && value.Equal(x, y)
}

// readCases returns the lines of the case files that match a pattern.
func readCases[T any](t *testing.T, pattern string) []T {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("..", "testdata", "cases", pattern))
	var cases []T
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			var c T
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			cases = append(cases, c)
		}
	}
	if len(cases) == 0 {
		t.Fatalf("no cases match %s", pattern)
	}
	return cases
}

// scripted is a model that gives its answers in turn, and the last one from then on.
type scripted struct {
	answers []string
	err     error

	mu       sync.Mutex
	requests []model.Request
}

func (s *scripted) Complete(_ context.Context, request model.Request) (model.Reply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	if s.err != nil {
		return model.Reply{}, s.err
	}
	return model.Reply{Answer: []byte(s.answers[min(len(s.requests), len(s.answers))-1]), CostUSD: new(0.1)}, nil
}
