package load

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/errors"

	"github.com/conductor/conductor/compiler/internal/diag"
)

// Report adds CUE's errors, folding the branches of a disjunction into one.
func (p *Package) Report(err error, code string, otherwise diag.Pos) {
	seen := map[string]bool{}
	for _, e := range errors.Errors(err) {
		format, args := e.Msg()
		message := fmt.Sprintf(format, args...)
		path := strings.Join(e.Path(), ".")
		followsFromAnother := strings.Contains(message, reported) || strings.Contains(message, "empty disjunction")
		if followsFromAnother || seen[path] && code != "syntax" {
			continue
		}
		seen[path] = true
		if choice := noChoice(err, path); choice != "" {
			message = choice
		} else if cause := errors.Unwrap(e); cause != nil {
			message = strings.TrimPrefix(message+": "+cause.Error(), ": ")
		}
		first, at := p.placesOf(e, otherwise)
		if at != first {
			message += "; see also " + first.String()
		}
		if strings.Contains(message, "nesting depth") {
			tooDeep(at, p.diags)
			return
		}
		if strings.Contains(message, "unknown escape") {
			p.diags.Errorf(at, "changed-by-quoting", `CUE reads this backslash as an escape; `+
				`write the string as #"..."#, where a backslash stands for itself`)
			return
		}
		// These point at the schema that an expression refers to, where the fault is the expression's.
		if hint := expressionHint(message); hint != "" && code == "cue" {
			at, message = otherwise, hint
		}
		message = wholeValue().ReplaceAllString(strings.Join(strings.Fields(message), " "), "{...} ")
		p.diags.Errorf(at, code, "%.400s", message)
		if code == "syntax" {
			return // the rest follow from the first
		}
	}
}

// placesOf returns the first and the last place of an error. They are the same if both are on one line.
func (p *Package) placesOf(e errors.Error, otherwise diag.Pos) (first, last diag.Pos) {
	var places []diag.Pos
	for _, position := range errors.Positions(e) {
		if at := p.Pos(position, diag.Pos{}); at.File != nil {
			places = append(places, at)
		}
	}
	if len(places) == 0 {
		return otherwise, otherwise
	}
	first, last = places[0], places[len(places)-1]
	if first.String() == last.String() {
		return first, first
	}
	return first, last
}

var wholeValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{.{40,}\} `) })

func expressionHint(message string) string {
	switch {
	case strings.Contains(message, "invalid interpolation"):
		return `CUE fills in \(...) once, and this has no value then; for a value of each call, write {{ input.name }}`
	case strings.Contains(message, "non-concrete value") && strings.Contains(message, "in operand"):
		return "CUE cannot compute this; a rule or a body is a string, so put it in quotes"
	}
	return ""
}

// noChoice words a value that fits no constant of a disjunction, for which CUE has an error each.
func noChoice(err error, path string) string {
	var pairs [][]string
	for _, e := range errors.Errors(err) {
		format, args := e.Msg()
		if strings.HasPrefix(format, "conflicting values") && len(args) >= 2 && strings.Join(e.Path(), ".") == path {
			pairs = append(pairs, []string{fmt.Sprint(args[0]), fmt.Sprint(args[1])})
		}
	}
	if len(pairs) < 2 {
		return ""
	}
	given := pairs[0][0]
	if !slices.Contains(pairs[1], given) {
		given = pairs[0][1]
	}
	choices := slices.DeleteFunc(slices.Concat(pairs...), func(v string) bool { return v == given })
	return fmt.Sprintf("%s is none of %s", given, strings.Join(choices, ", "))
}

// OwnError returns the faults of a struct or list itself, and not those of its members.
func OwnError(v cue.Value) error {
	var own errors.Error
	depth, prefix := len(v.Path().Selectors()), v.Path().String()+"."
	for _, e := range errors.Errors(v.Err()) {
		within := depth == 0 || strings.HasPrefix(strings.Join(e.Path(), ".")+".", prefix)
		if len(e.Path()) <= depth || !within {
			own = errors.Append(own, e)
		}
	}
	if own == nil {
		return nil
	}
	return own
}

// Reported tells whether err comes of a fault that has its own diagnostic.
func Reported(err error) bool { return err != nil && strings.Contains(err.Error(), reported) }
