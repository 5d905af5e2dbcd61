package compiler

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/conductor/conductor/compiler/internal/define"
	"github.com/conductor/conductor/compiler/internal/examples"
	"github.com/conductor/conductor/runtime"
)

// CheckWithModel goes on from a report with no errors: it runs each example that may need a model through the whole
// loop. o has the model, and the layers below the report's own.
func CheckWithModel(ctx context.Context, report Report, o runtime.Options) (Report, error) {
	o.Registries = append(slices.Clone(o.Registries), report.Registry)
	rt, err := runtime.New(o)
	if err != nil {
		return report, err
	}
	trials := map[string][]examples.Trial{}
	var group errgroup.Group
	group.SetLimit(rt.MaxModelCalls())
	for _, c := range report.Registry.Commands {
		if rt.ModelCalls(c.Name).Most == 0 {
			continue
		}
		own := make([]examples.Trial, len(c.Examples))
		trials[c.Name] = own
		for i, e := range c.Examples {
			group.Go(func() (err error) {
				own[i], err = examples.WithModel(ctx, rt, c.Name, e)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return report, err
	}
	for i := range report.Scores {
		report.addTrials(&report.Scores[i], trials[report.Scores[i].Command])
	}
	if report.Diagnostics.Errors() > 0 {
		report.Registry = nil
	}
	return report, ctx.Err()
}

func (r *Report) addTrials(score *Score, trials []examples.Trial) {
	for i, trial := range trials {
		if trial.Passed {
			score.WithModel++
		}
		if trial.Fault != "" {
			d := r.Examples[score.Command][i]
			d.Code, d.Message = trial.Code, score.Command+": "+trial.Fault
			r.Diagnostics = append(r.Diagnostics, d)
		}
	}
}

func examplePlaces(commands []*define.Definition) map[string]Diagnostics {
	all := map[string]Diagnostics{}
	for _, d := range commands {
		for _, n := range d.ExampleNodes {
			var place Diagnostics
			place.Errorf(n.Pos, "example-failed", "")
			all[d.Name] = append(all[d.Name], place...)
		}
	}
	return all
}
