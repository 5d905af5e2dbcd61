// Package support has a model check that a source supports each statement of an answer, and holds that model to the
// source's own words. Start at Checker.Check, in this file.
//
//	statements.go  splits a value into statements
//	source.go      splits a source into passages, and finds quotes in them
//	request.go     asks the model, and verifies its reply
//	long.go        checks what does not fit into one request
package support

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/value"
)

// Job is some statements, and the source that must support them.
type Job struct {
	Statements []Statement
	Source     []Passage
}

// Verdict is what was found of one statement. The zero value says that it was not looked at, because another
// statement had failed already.
type Verdict string

// The verdicts, as the model spells them.
const (
	Supported    Verdict = "supported"
	Contradicted Verdict = "contradicted"
	NotInSource  Verdict = "not_in_source"
	// loose lets the model name a slight fault without refusing for it. No Finding has it: see settled.
	loose Verdict = "loose"
)

// settled turns a loose verdict into a pass for a sentence, and into a refusal for a value, which must be exact.
func (v Verdict) settled(s Statement) Verdict {
	switch {
	case v != loose:
		return v
	case s.Text != "":
		return Supported
	}
	return NotInSource
}

// Finding is the verdict on one statement. Each of its quotes is in the source.
type Finding struct {
	Verdict Verdict
	Reason  string
	Quotes  []Passage
}

// Refuses reports whether the statement was looked at, and failed.
func (f Finding) Refuses() bool { return f.Verdict != "" && f.Verdict != Supported }

// Ask reaches the checker's model, within the call's budget.
type Ask = func(context.Context, model.Request) (model.Reply, error)

// Checker serves one call of a command. It asks once about each job, so an answer that is given twice is paid for
// once, and does not get a second chance of passing by luck. Its zero value is ready to use.
type Checker struct {
	known map[jobKey][]Finding
	// limits are lowered when the model shows that it cannot take that much.
	limits limits
}

type jobKey [sha256.Size]byte

// limits bound one request.
type limits struct{ bytes, statements int }

var usualLimits = limits{bytes: 100_000, statements: 60}

// No model has so small a context, so a request of this size fails for another reason.
const fewestBytes = 1000

func (j Job) key() jobKey {
	h := sha256.New()
	for _, s := range j.Statements {
		_, _ = fmt.Fprintf(h, "%q %q %s\n", s.Text, s.Field, value.Marshal(s.Value))
	}
	for _, p := range j.Source {
		_, _ = fmt.Fprintf(h, "%q %d %s", p.Path, len(p.Text()), p.Text())
	}
	return jobKey(h.Sum(nil))
}

// Passed reports whether each statement of a job has been found supported already.
func (c *Checker) Passed(j Job) bool {
	if len(c.known) == 0 {
		return false
	}
	findings, known := c.known[j.key()]
	return known && !slices.ContainsFunc(findings, Finding.Refuses)
}

// Learn takes over what the checker of a step has passed.
func (c *Checker) Learn(other *Checker) {
	for key, findings := range other.known {
		if !slices.ContainsFunc(findings, Finding.Refuses) {
			c.remember(key, findings)
		}
	}
}

func (c *Checker) remember(key jobKey, findings []Finding) {
	if c.known == nil {
		c.known = map[jobKey][]Finding{}
	}
	c.known[key] = findings
}

// Check returns, for each job, a finding for each of its statements. Jobs of ordinary size share one request.
func (c *Checker) Check(ctx context.Context, ask Ask, jobs []Job) ([][]Finding, error) {
	for {
		r := &round{ask: ask, limits: cmp.Or(c.limits, usualLimits)}
		err := c.checkUnknown(ctx, r, jobs)
		if err == nil {
			break
		}
		if lowered := c.lowerLimits(err, r); !lowered {
			return nil, err
		}
	}
	findings := make([][]Finding, len(jobs))
	for i, j := range jobs {
		if len(j.Statements) > 0 {
			findings[i] = c.known[j.key()]
		}
	}
	return findings, nil
}

func (c *Checker) checkUnknown(ctx context.Context, r *round, jobs []Job) error {
	var unknown []Job
	for _, j := range jobs {
		if len(j.Statements) > 0 && c.known[j.key()] == nil {
			unknown = append(unknown, j)
		}
	}
	if len(unknown) > 0 && r.fits(unknown...) {
		findings, err := r.request(ctx, wholeSource, unknown...)
		for i := range findings {
			c.remember(unknown[i].key(), findings[i])
		}
		return err
	}
	for _, j := range unknown {
		findings, err := r.checkLong(ctx, j)
		if err != nil {
			return err
		}
		c.remember(j.key(), findings)
	}
	return nil
}

// lowerLimits halves what was too large about the last request, and reports whether there was such a thing.
// No back end says beforehand how much a model can read or write.
func (c *Checker) lowerLimits(err error, r *round) bool {
	lower := r.limits
	failure, known := errors.AsType[*model.Error](err)
	switch {
	case !known || !failure.TooLarge:
		return false
	case failure.Fault == model.BadAnswer:
		lower.statements = r.last.statements / 2
	default:
		lower.bytes = r.last.bytes / 2
	}
	if lower.statements < 1 || lower.bytes < fewestBytes {
		return false
	}
	c.limits = lower
	return true
}
