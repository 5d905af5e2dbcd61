// Package audit tests the rules of a command, by how they meet corrupted answers. Start at Auditor.Run.
// warn.go and fields.go turn what it finds into warnings.
package audit

import (
	"context"
	"encoding/json"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler/internal/define"
	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/compiler/internal/examples"
	"github.com/conductor/conductor/compiler/internal/mutate"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Score is how a command's rules did against the corruptions that fit its schema.
type Score struct {
	Command     string `json:"command"`
	Examples    int    `json:"examples"`
	Corruptions int    `json:"corruptions"`
	Caught      int    `json:"caught"`
	// Survivors describes the corruptions that passed.
	Survivors []string `json:"survivors"`
	// Skipped names the rules that were not tested, as they need a model.
	Skipped []string `json:"skipped,omitempty"`
	// LeftToJudge counts the corruptions that only a judge or the checker could refuse. They are not among
	// Corruptions.
	LeftToJudge int `json:"leftToJudge,omitempty"`
	// WithModel counts the examples that passed the whole loop with recorded answers.
	WithModel int `json:"withModel,omitempty"`
}

// Auditor tests commands.
type Auditor struct {
	Runtime *runtime.Runtime
	// Loosened serves the same commands with output schemas that check types only.
	Loosened *runtime.Runtime
	// Unjudged serves them with judges that pass every answer.
	Unjudged *runtime.Runtime
	Library  *rule.Library
}

type audit struct {
	Auditor
	examples.Outcome
	def   *define.Definition
	diags *diag.List
	score Score
	// survivor has a corruption that passed for each field, and caught the fields on which one did not.
	survivor map[string]string
	caught   map[string]bool
}

// Run runs a command's examples, corrupts their outputs, and warns of what that shows.
func (a Auditor) Run(ctx context.Context, def *define.Definition, diags *diag.List) (Score, error) {
	mark := diags.Mark()
	outcome, err := examples.Run(ctx, a.Runtime, a.Unjudged, def, diags)
	if err != nil {
		return Score{}, err
	}
	t := &audit{
		Auditor:  a,
		Outcome:  outcome,
		def:      def,
		diags:    diags,
		score:    Score{Command: def.Name, Examples: len(def.Examples), Survivors: []string{}},
		survivor: map[string]string{},
		caught:   map[string]bool{},
	}
	for _, good := range t.Good {
		if err := t.corruptOutput(ctx, good); err != nil {
			return Score{}, err
		}
	}
	if err := t.retrySilentRules(ctx); err != nil {
		return Score{}, err
	}
	t.skipRulesThatNeedAModel()
	if !diags.ErrorsSince(mark) {
		t.warn()
	}
	return t.score, nil
}

func (t *audit) skipRulesThatNeedAModel() {
	for _, r := range t.def.Verify {
		if r.NeedsModel() || r.ReadsSteps && !t.Runtime.Pure(t.def.Name) {
			t.score.Skipped = append(t.score.Skipped, r.Name)
			t.Fired[examples.RuleName{Name: r.Name, Verify: true}] = true
		}
	}
}

func (t *audit) mutants(data json.RawMessage, s *schema.Schema) []mutate.Mutant {
	v, _ := value.Parse(data)
	seed := fnv.New64a()
	_, _ = seed.Write(data)
	return mutate.All(v, s, seed.Sum64())
}

func (t *audit) corruptOutput(ctx context.Context, good examples.Pair) error {
	original, _ := value.Parse(good.Output)
	for _, m := range t.mutants(good.Output, t.def.Output) {
		corrupted := value.Marshal(m.Value)
		result, err := t.Runtime.Verify(ctx, t.def.Name, good.Input, corrupted)
		if err != nil {
			return err
		}
		t.Note(result)
		verified, _ := value.Parse(result.Output)
		switch {
		case examples.IsMisshapen(result):
			t.Misshapen = append(t.Misshapen, examples.Pair{Input: good.Input, Output: corrupted})
		case t.excused(m, declaredUnchecked):
		case result.OK && value.Equal(verified, original): // a default made it right again
		case !result.OK && result.Verdict.Skipped == nil:
			t.noteCaught(m)
		case t.excused(m, (*define.Definition).ModelChecks):
			t.score.LeftToJudge++
		default:
			t.noteSurvivor(m)
		}
	}
	return ctx.Err()
}

// excused reports whether all that a corruption changes is excused.
func (t *audit) excused(m mutate.Mutant, excuses func(def *define.Definition, field string) bool) bool {
	return excuses(t.def, m.Field) && (m.SwappedWith == nil || excuses(t.def, *m.SwappedWith))
}

func (t *audit) noteCaught(m mutate.Mutant) {
	t.score.Corruptions++
	t.score.Caught++
	if m.SwappedWith == nil {
		t.caught[m.Field] = true
	}
}

func (t *audit) noteSurvivor(m mutate.Mutant) {
	t.score.Corruptions++
	t.score.Survivors = append(t.score.Survivors, m.Change)
	// Of the survivors, an invented value shows the gap best.
	noted := t.survivor[m.Field]
	weak := noted == "" || strings.HasSuffix(noted, `-> ""`) || strings.HasSuffix(noted, "-> null")
	if weak && m.SwappedWith == nil {
		t.survivor[m.Field] = m.Change
	}
}

// retrySilentRules tries the rules that have refused nothing yet on corrupted inputs,
// and on the answers that the schema was first to refuse.
func (t *audit) retrySilentRules(ctx context.Context) error {
	var trials []examples.Pair
	if len(t.silent(underRequire)) > 0 {
		for _, good := range t.Good {
			for _, m := range t.mutants(good.Input, t.def.Input) {
				trials = append(trials, examples.Pair{Input: value.Marshal(m.Value), Output: good.Output})
			}
		}
	}
	inputs := len(trials)
	if len(t.silent(underVerify)) > 0 {
		trials = append(trials, t.Misshapen...)
	}
	for i, trial := range trials {
		result, err := t.Loosened.Verify(ctx, t.def.Name, trial.Input, trial.Output)
		if err != nil {
			return err
		}
		if i >= inputs || result.Code == runtime.InvalidInput {
			t.Note(result)
		}
	}
	return ctx.Err()
}

const underVerify, underRequire = true, false

// silent returns the verify rules, or the require rules, that have refused nothing.
func (t *audit) silent(verify bool) []define.Expression {
	return slices.DeleteFunc(slices.Clone(t.def.Expressions), func(e define.Expression) bool {
		fired := t.Fired[examples.RuleName{Name: e.Name, Verify: verify}]
		return e.Role != define.Rule || e.SeesOutput != verify || fired
	})
}
