package rule

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/ground"
	"github.com/conductor/conductor/runtime/internal/text/loose"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/value"
)

func verifyingFunctions() []*function {
	return []*function{
		define("grounded(value, source)", grounded, "Whether every string and number in value is in source, [as whole tokens or by value](verifying.md#grounding). "+
			"Keys, booleans and nil pass. Either may be a list or an object."),
		define("containsInOrder(s, parts)", containsInOrder, "Whether each of parts occurs in s, verbatim, after the one before it."),
		define("numbersNotIn(s, source)", notIn((*ground.Source).NumbersNotIn), "The numbers and phone numbers that s plainly states and source lacks in any spelling."),
		define("datesNotIn(s, source)", notIn((*ground.Source).DatesNotIn), "The whole dates that s plainly states and source lacks in every reading."),
		define("namesNotIn(s, source)", notIn((*ground.Source).NamesNotIn), "The capitalised names in s of which source has no form."),
		define("overlap(s, source)", overlap, "The share, from 0 to 1, of the content words of s that source has too, in any inflection."),
		define("onlyReplaced(before, after, marker, allowed?)", onlyReplaced, "Whether after is before with some spans replaced by marker, and nothing else changed. "+
			"With the list allowed, each span must be one of its texts, and no part of a longer number or word."),
		define("replacedSpans(before, after, marker)", replacedSpans, "The texts of those spans, each as short as it can be. Fails if anything else changed."),
		define("keepsJSON(value, text)", keepsJSON, "Whether value is a reading of the loosely written JSON in text, with no key or value lost, invented, changed or moved."),
		define("recompute(name, input)", recompute, "The verified output of a pure command. In a command's own rules, its own name gives the value of its body."),
		define("satisfies(name, input, output)", satisfies, "Whether output passes the schema and rules of another command on that input. No model is asked."),
		define("fail(message)", func(message string) (value.Value, error) { return nil, &Failure{message} }, "Ends the body or rule, with message as the feedback.").
			giving(always(&types.Type{})),
	}
}

func containsInOrder(r *run, s string, parts []string) bool {
	for _, part := range parts {
		var found bool
		if _, s, found = strings.Cut(s, part); !found {
			source := r.argument(0)
			return r.because(func() string { return fmt.Sprintf("%s is not in %s, or is out of order", value.Brief(part), source()) })
		}
	}
	return true
}

func (r *run) pair(a, b value.Value) (first, second *ground.Source, err error) {
	x, errX := r.source(a)
	y, errY := r.source(b)
	if err = errors.Join(errX, errY); err != nil {
		return nil, nil, err
	}
	return x.Source, y.Source, nil
}

func notIn(compare func(own, other *ground.Source) []string) func(*run, value.Value, value.Value) ([]string, error) {
	return func(r *run, s, source value.Value) ([]string, error) {
		own, other, err := r.pair(s, source)
		if err != nil {
			return nil, err
		}
		var seen value.Set
		var missing []string
		for _, part := range compare(own, other) {
			if seen.Add(part) {
				missing = append(missing, part)
			}
		}
		return missing, nil
	}
}

func overlap(r *run, s, source value.Value) (*apd.Decimal, error) {
	own, other, err := r.pair(s, source)
	if err != nil {
		return nil, err
	}
	return apd.New(int64(own.Overlap(other)*1000+0.5), -3), nil
}

var errNoMarker = errors.New("the marker is empty")

func changedOutside(marker string) string {
	return "text outside the " + marker + " marks was changed, added or dropped"
}

// The texts may be private, so the reasons here quote neither.
func onlyReplaced(r *run, before, after, marker string, allowed ...[]string) (bool, error) {
	if marker == "" {
		return false, errNoMarker
	}
	_, aligned := text.ReplacedSpans(before, after, marker)
	ok, marks := aligned, 0
	if len(allowed) > 0 {
		ok, marks = text.OnlyReplaced(before, after, marker, allowed[0])
	}
	return ok || r.because(func() string {
		if !aligned {
			return changedOutside(marker)
		}
		return fmt.Sprintf("%s number %d stands for more or less than one of the things to replace", marker, marks+1)
	}), nil
}

func replacedSpans(before, after, marker string) ([]string, error) {
	if marker == "" {
		return nil, errNoMarker
	}
	spans, ok := text.ReplacedSpans(before, after, marker)
	if !ok {
		return nil, &Failure{changedOutside(marker)}
	}
	return spans, nil
}

func keepsJSON(r *run, v value.Value, s string) (bool, error) {
	if err := r.weigh(v); err != nil {
		return false, err
	}
	document, err := loose.Read(s)
	if err != nil {
		return false, err
	}
	difference := document.Difference(r.argument(0)(), v)
	return difference == "" || r.because(func() string { return difference }), nil
}

func recompute(r *run, name string, input value.Value) (value.Value, error) {
	if r.env.Recompute == nil {
		return nil, errors.New("recompute has no commands to run here")
	}
	return r.env.Recompute(r.ctx, name, input)
}

func satisfies(r *run, name string, input, output value.Value) (bool, error) {
	if r.env.Satisfies == nil {
		return false, errors.New("satisfies has no commands to ask here")
	}
	faults, err := r.env.Satisfies(r.ctx, name, input, output)
	return faults == "" && err == nil || r.because(func() string { return faults }), err
}
