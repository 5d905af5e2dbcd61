package doctor

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

//go:embed known_cases.json
var knownCases []byte

// knownCase has a verdict that any fit checker gives.
type knownCase struct {
	Kind   string          `json:"kind"`
	Source string          `json:"source"`
	Answer json.RawMessage `json:"answer"`
	Good   bool            `json:"good"`
}

// checkChecker tries a checker that the user has chosen. A weak one would pass wrong answers as checked.
func checkChecker(ctx context.Context, w *workspace.Workspace) (string, error) {
	o, err := w.ModelOptions(ctx)
	switch {
	case err != nil:
		return "", err
	case o.Checker == runtime.CheckerOff:
		return "off, so results list the fields of supported rules under unchecked", nil
	case !w.ChoosesChecker():
		return "haiku, not asked; to try it on known cases, set CONDUCTOR_CHECKER=haiku", nil
	}
	var cases []knownCase
	if err := json.Unmarshal(knownCases, &cases); err != nil {
		return "", err
	}
	results, err := tryCases(ctx, o, cases)
	if err != nil {
		return "", fmt.Errorf("it could not be tried: %w", err)
	}
	var misses []string
	for i, c := range cases {
		switch result := results[i]; {
		case !result.OK && result.Code != runtime.Rejected:
			misses = append(misses, "gave no verdict on "+c.Kind)
		case result.OK && !c.Good:
			misses = append(misses, "passed "+c.Kind)
		case !result.OK && c.Good:
			misses = append(misses, "refused "+c.Kind)
		}
	}
	if misses != nil {
		return "", fmt.Errorf("it failed %d of %s: it %s. Set model.checker to a stronger model, or to off",
			len(misses), console.Count(len(cases), "known case"), strings.Join(misses, ", "))
	}
	return "right on all " + console.Count(len(cases), "known case"), nil
}

// tryCases ends with an error if the checker gives a verdict on none of them.
func tryCases(ctx context.Context, o runtime.Options, cases []knownCase) ([]runtime.Result, error) {
	probe := &registry.Command{
		Name: "probe", Input: schema.Of("type", "object"), Output: schema.Of("type", "object"),
		Run:    registry.Body{Expr: "{answer: input.answer}"},
		Verify: []registry.Rule{{Name: "supported", Supported: "output.answer", By: "input.source"}},
	}
	o.Registries = []*registry.Registry{{Commands: []*registry.Command{probe}}}
	rt, err := runtime.New(o)
	if err != nil {
		return nil, err
	}
	results := make([]runtime.Result, len(cases))
	var group errgroup.Group
	for i, c := range cases {
		group.Go(func() (err error) {
			results[i], err = rt.Solve(ctx, probe.Name, value.Encode(c))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, result := range results {
		if result.OK || result.Code == runtime.Rejected {
			return results, nil
		}
	}
	return nil, errors.New(strings.TrimPrefix(results[0].Verdict.Feedback, "supported: "))
}
