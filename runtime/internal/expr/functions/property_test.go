package functions_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/expr/exprtest"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/text/corpus"
	"github.com/conductor/conductor/runtime/value"
)

func readProperties(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile("testdata/properties.txt")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func randomVariables(random *rand.Rand) *value.Object {
	small := func() int { return random.IntN(9) - 4 }
	x, _ := value.ParseNumber(fmt.Sprintf("%d.%d", random.IntN(2000)-1000, random.IntN(1000)))
	return value.NewObject(
		"a", corpus.Text(random),
		"b", corpus.Text(random),
		"n", random.IntN(20),
		"m", small(),
		"x", x,
		"l", []value.Value{small(), x, small(), small()}[:1+random.IntN(4)],
	)
}

func TestProperties(t *testing.T) {
	rounds := 400
	if testing.Short() {
		rounds = 50
	}
	for i, source := range strings.Split(readProperties(t), "\n\n") {
		program := exprtest.Compile(t, source)
		random := rand.New(rand.NewPCG(uint64(i), 1))
		for range rounds {
			vars := randomVariables(random)
			holds, why, err := program.Test(t.Context(), &eval.Env{Vars: value.Plain(vars).(map[string]any)})
			if !holds {
				t.Errorf("%s\n  %s%v\n  for %s", source, why, err, value.Marshal(vars))
				break
			}
		}
	}
}

func TestEveryFunctionHasAProperty(t *testing.T) {
	// These have no value of their own; the tests of package runtime cover them.
	exempt := []string{"fail", "recompute", "satisfies"}
	properties := readProperties(t)
	for _, f := range functions.Standard().All() {
		name, _, _ := strings.Cut(f.Signature(), "(")
		called := regexp.MustCompile(`\b` + name + `\(`).MatchString(properties)
		if !called && !slices.Contains(exempt, name) {
			t.Errorf("no property in testdata/properties.txt calls %s", name)
		}
	}
}
