package runtime

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/internal/check"
	"github.com/conductor/conductor/runtime/internal/check/support"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/registry"
)

// CheckerOff is the value of Options.Checker with which no supported rule runs.
const CheckerOff = "off"

// omissions are the supported rules that did not run on an answer, and the fields that this leaves unchecked.
type omissions struct {
	rules  []string
	fields map[string]string
}

func (o *omissions) addRules(names ...string) {
	for _, name := range names {
		if !slices.Contains(o.rules, name) {
			o.rules = append(o.rules, name)
		}
	}
}

func (o *omissions) add(c check.Check, why string) {
	o.addRules(c.Name)
	fields := map[string]string{}
	for _, field := range c.Fields {
		fields[field] = fmt.Sprintf("The rule %s did not run, as %s.", c.Name, why)
	}
	o.fields = joined(o.fields, fields)
}

// askChecker reports whether t's supported rules let the answer pass. Those that did not run go into a.omitted.
func (c *call) askChecker(ctx context.Context, a *attempt, t *task, from *registry.Body) bool {
	checks := t.contract.supported
	if len(checks) == 0 {
		return true
	}
	subject := check.Subject{Env: &t.env, Checker: &c.checker}
	why := "the checker is off"
	if c.rt.options.Checker != CheckerOff && !c.withoutJudges {
		subject.Ask = c.checkersModel(a, t, from)
		why = "only a run has the steps that it reads"
	}
	outcomes, err := check.RunSupported(ctx, checks, subject)
	// An answer from elsewhere can be held to the code rules on a machine that has no model.
	if err != nil && c.given && codeOf(err) == Backend && faultOf(err).Fault == model.Unavailable {
		why = "there is no model to ask"
		if !faultOf(err).Unsent {
			a.outage = err.Error()
		}
		err = nil
	}
	var faults []fault
	for i, outcome := range outcomes {
		switch {
		case outcome.Idle:
		case outcome.Skipped:
			a.omitted.add(checks[i], why)
		default:
			noted := t.note(checks[i], outcome)
			if !noted.OK {
				faults = append(faults, fault{checks[i].Name, noted.Feedback})
			}
		}
	}
	a.omitted.fields = joined(a.omitted.fields, leftAlone(checks, outcomes))
	switch {
	case err != nil:
		a.endUnheard(err, a.omitted.rules, "checker")
	case faults != nil:
		a.verdict = refuse(faults...)
	}
	return err == nil && faults == nil
}

// leftAlone returns the fields that nothing has read, because the conditions of their rules do not hold.
func leftAlone(checks []check.Check, outcomes []check.Outcome) map[string]string {
	fields := map[string]string{}
	for i, c := range checks {
		for _, field := range c.Alone {
			if outcomes[i].Unwanted {
				fields[field] = fmt.Sprintf("The condition of the rule %s does not hold.", c.Name)
			}
		}
	}
	for i, c := range checks {
		for _, field := range c.Fields {
			if !outcomes[i].Unwanted {
				delete(fields, field)
			}
		}
	}
	return fields
}

// checkersModel returns the way to the checker, for an answer that a body gave.
func (c *call) checkersModel(a *attempt, t *task, from *registry.Body) check.Ask {
	var names []string
	for _, rule := range t.contract.supported {
		names = append(names, rule.Name)
	}
	ask := c.asker(a, strings.Join(names, ", "))
	own := &registry.Model{Name: registry.DefaultModel}
	for _, body := range append([]*registry.Body{from}, t.Bodies()...) {
		if body.Model != nil {
			own = body.Model
			break
		}
	}
	return func(ctx context.Context, request model.Request) (model.Reply, error) {
		request.Model = c.rt.options.Checker
		if request.Model == "" {
			request.Model, request.Otherwise = registry.SmallModel, cmp.Or(c.rt.options.ModelName, own.Name)
		}
		request.Timeout = max(request.Timeout, time.Duration(own.TimeoutMs)*time.Millisecond)
		return ask(ctx, request)
	}
}

// unsupportedIn returns the fields of t's answer that the call's checker has not passed. It asks no model.
func (t *task) unsupportedIn(ctx context.Context) map[string]string {
	var omitted omissions
	subject := check.Subject{Env: &t.env, Checker: cmp.Or(t.checker, &support.Checker{})}
	outcomes, _ := check.RunSupported(ctx, t.contract.supported, subject)
	for i, outcome := range outcomes {
		if !outcome.OK {
			omitted.add(t.contract.supported[i], "satisfies asks no model")
		}
	}
	return joined(omitted.fields, leftAlone(t.contract.supported, outcomes))
}
