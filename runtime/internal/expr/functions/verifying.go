package functions

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/ground"
	"github.com/conductor/conductor/runtime/internal/text/loose"
	"github.com/conductor/conductor/runtime/internal/text/pattern"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/value"
)

func verifyingFunctions() []*Function {
	return []*Function{
		define("grounded(value, source, locale?)", grounded,
			"Whether every string and number in value is in source, "+
				"[as whole tokens or by value](verifying.md#grounding). Keys, booleans and nil always pass. "+
				"Either argument may be a list or an object. A [locale](verifying.md#locales) says how source writes "+
				"numbers and dates."),
		define("under(value, label, source, locale?)", under,
			"Whether every string and number in value [stands under the label](verifying.md#where-a-value-stands) "+
				"in source: after it, below it or in its column. Given a list of labels, any one will do."),
		define("together(values, source, lines?)", together,
			"Whether the strings and numbers in values are all in [the row](verifying.md#where-a-value-stands) "+
				"of the first one, or else within the given number of lines."),
		define("fitsLabels(object, source, locale?)", fitsLabels,
			"False if source labels a value with one of the object's keys, and the object has instead what stands only "+
				"under another label. Values from prose, and keys that are no label, pass."),
		define("containsInOrder(s, parts)", containsInOrder,
			"Whether each of parts occurs in s, verbatim, after the one before it."),
		define("containsName(s, name)", containsName,
			"Whether s has the words of a person's name in a row, in any case, starting from any of them: "+
				"`Berg, Jonas` contains `Jonas Berg`. An initial, a nickname or a label such as `Last name:` "+
				"may stand between two words."),
		define("numbersNotIn(s, source)", notIn((*ground.Source).NumbersNotIn),
			"The numbers and phone numbers that s plainly states, and that source does not have in any spelling."),
		define("datesNotIn(s, source)", notIn((*ground.Source).DatesNotIn),
			"The whole dates that s plainly states, and that source does not have in any reading."),
		define("datesReadTwice(dates, source)", datesReadTwice,
			"The dates in source, such as `03/04/2025`, of which the list dates has more than one reading."),
		define("namesNotIn(s, source)", notIn((*ground.Source).NamesNotIn),
			"The capitalised names in s that source does not have in any form."),
		define("quantitiesNotIn(s, source)", notIn((*ground.Source).QuantitiesNotIn),
			"What `numbersNotIn` lets pass, and a source in the same language gives no ground for: "+
				"`thousands of`, an ordinal, `two` before one of its nouns, or a time of day that it has only as a count."),
		define("sentencesNotIn(s, source)", notIn((*ground.Source).SentencesNotIn),
			"The sentences of s that have too little in source: of their content words, it lacks at least four more "+
				"than it has. There are none in a short text that is in its own words throughout."),
		define("overlap(s, source)", overlap,
			"The share, from 0 to 1, of the content words of s that source has too, in any inflection."),
		define("onlyReplaced(before, after, marker, allowed?)", onlyReplaced,
			"Whether after is before with some spans replaced by marker, and nothing else changed. If the list "+
				"allowed is given, each span must be one of its texts, and not a part of a longer number or word."),
		define("replacedSpans(before, after, marker)", replacedSpans,
			"The texts in before that marker replaces in after, each as short as it can be. "+
				"Fails if anything else changed."),
		define("keepsJSON(value, text)", keepsJSON,
			"Whether value is a reading of the loosely written JSON in text, "+
				"with no key or value lost, invented, changed or moved."),
		define("recompute(name, input)", recompute,
			"The verified output of a pure command. In a command's own rules, its own name gives the value of its body."),
		define("satisfies(name, input, output)", satisfies,
			"Whether output passes the schema and rules of another command on that input. No model is asked."),
		define("fail(message)", fail, "Ends the body or rule, with message as the feedback.").
			giving(always(&types.Type{})), // a type without values
	}
}

func containsInOrder(c *Call, s string, parts []string) bool {
	for _, part := range parts {
		_, rest, found := strings.Cut(s, part)
		if !found {
			name := c.Site.Argument(0)
			return c.falseBecause(func() string {
				return fmt.Sprintf("%s is not in %s, or is out of order", value.Brief(part), name())
			})
		}
		s = rest
	}
	return true
}

// betweenNameWords is what may stand between two words of a name, in a folded text.
const betweenNameWords = `(?:[._]` + // as in an e-mail address
	`| \p{L}\.? ` + // an initial
	`| ["(]\p{L}+[")] ` + // a nickname
	`|[,;]? [\p{L} ]{0,12}n(?:ame|om) ?: ?` + // the label of a form's next field
	`|,? )`

func containsName(c *Call, s, name string) (bool, error) {
	words := strings.Fields(strings.ReplaceAll(name, ",", " "))
	for i, word := range words {
		words[i] = regexp.QuoteMeta(text.Fold(word))
	}
	folded := text.Fold(s)
	for first := range words {
		if err := c.CheckTime(); err != nil {
			return false, err
		}
		inRow := strings.Join(slices.Concat(words[first:], words[:first]), betweenNameWords)
		found, err := pattern.Match(`(?<!\p{L})`+inRow+`(?!\p{L})`, folded)
		if found || err != nil {
			return found, err
		}
	}
	return false, nil
}

func (c *Call) twoSources(a, b value.Value) (first, second *ground.Source, err error) {
	x, errX := c.source(a)
	y, errY := c.source(b)
	if err := errors.Join(errX, errY); err != nil {
		return nil, nil, err
	}
	return x.Source, y.Source, nil
}

// notIn makes a function that lists, once each, what compare finds in one text and not in another.
func notIn(compare func(own, other *ground.Source) []string) func(*Call, value.Value, value.Value) ([]string, error) {
	return func(c *Call, s, source value.Value) ([]string, error) {
		own, other, err := c.twoSources(s, source)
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

func overlap(c *Call, s, source value.Value) (*apd.Decimal, error) {
	own, other, err := c.twoSources(s, source)
	if err != nil {
		return nil, err
	}
	thousandths := int64(own.Overlap(other)*1000 + 0.5)
	return apd.New(thousandths, -3), nil
}

var errNoMarker = errors.New("the marker is empty")

func changedOutside(marker string) string {
	return "text outside the " + marker + " marks was changed, added or dropped"
}

// The texts may be private, so the reasons here quote neither.
func onlyReplaced(c *Call, before, after, marker string, allowed ...[]string) (bool, error) {
	if marker == "" {
		return false, errNoMarker
	}
	_, unchanged := text.ReplacedSpans(before, after, marker)
	if len(allowed) == 0 {
		return unchanged || c.falseBecause(func() string { return changedOutside(marker) }), nil
	}
	aligned := text.Marking{Before: before, Marker: marker, Ends: text.AnyOf(before, allowed[0])}.Align(after)
	return aligned.Whole || c.falseBecause(func() string {
		place := "; the first difference is at " + text.Position(before, aligned.Before)
		if !unchanged {
			return changedOutside(marker) + place
		}
		return "a " + marker + " stands for more or less than one of the things to replace" + place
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

func keepsJSON(c *Call, v value.Value, s string) (bool, error) {
	if err := c.Walk(v); err != nil {
		return false, err
	}
	document, err := loose.Read(s)
	if err != nil {
		return false, err
	}
	name := c.Site.Argument(0)
	if difference := document.Difference(name(), v); difference != "" {
		return c.falseBecause(func() string { return difference }), nil
	}
	return true, nil
}

func recompute(c *Call, name string, input value.Value) (value.Value, error) {
	if c.Recompute == nil {
		return nil, errors.New("recompute has no commands to run here")
	}
	return c.Recompute(c.Context(), name, input)
}

func satisfies(c *Call, name string, input, output value.Value) (bool, error) {
	if c.Satisfies == nil {
		return false, errors.New("satisfies has no commands to ask here")
	}
	faults, err := c.Satisfies(c.Context(), name, input, output)
	if err != nil {
		return false, err
	}
	if faults != "" {
		return c.falseBecause(func() string { return faults }), nil
	}
	return true, nil
}

func fail(message string) (value.Value, error) { return nil, &Failure{message} }
