package functions

import (
	"github.com/conductor/conductor/runtime/internal/pii"
	"github.com/conductor/conductor/runtime/internal/text/detect"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/value"
)

func redactingFunctions() []*Function {
	leakType := &types.Type{Kinds: types.Object, Fields: []types.Field{
		{Name: "kind", Type: stringType},
		{Name: "place", Type: stringType},
	}}
	return []*Function{
		define("unredacted(before, after, marker, kinds)", unredacted,
			"A `{kind, place}` for the first few items of each of those [kinds](verifying.md#personal-data) that after "+
				"does not hide behind marker. The place quotes no item. Use it with `onlyRedacted`, "+
				"since it reads only as far as the two texts agree.").
			giving(always(types.ListOf(leakType))),
		define("onlyRedacted(before, after, marker, kinds)", onlyRedacted,
			"Whether each marker in after stands for one whole item of those kinds, and nothing else changed but white "+
				"space at either end. The feedback gives the first place that differs, and quotes no item."),
		define("hiddenByShape(before, after, marker, kinds)", hiddenByShape,
			"What the markers in after stand for only because it has the shape of a name or a postal address. "+
				"Marks with only a space or a comma between them give one text."),
		define("carryMarks(before, after, marker, kinds)", carryMarks,
			"The text before with the markers of after put in, so that it keeps its own white space, quotes, dashes and "+
				"Unicode form. From any other difference on, the rest is that of after."),
		define("dialledDigits(phone)", detect.DialledDigits,
			"The digits of a phone number, after its + if it has one. "+
				"A trunk prefix after the country code, such as the 0 of `+44 020`, is left out."),
		define("tooLongToDial(phone)", detect.TooLongToDial,
			"Whether a phone number with a + has more digits than any number of its country."),
	}
}

// personalData reads a text, unless it was the last to be read.
func (c *Call) personalData(s, marker string, kinds []string) (t *pii.Text, err error) {
	if marker == "" {
		return nil, errNoMarker
	}
	if c.cache.personal == nil || !c.cache.personal.Is(s, kinds) {
		c.cache.personal, err = pii.Read(s, kinds)
	}
	return c.cache.personal, err
}

func unredacted(c *Call, before, after, marker string, kinds []string) (list, error) {
	const mostOfKind = 5
	t, err := c.personalData(before, marker, kinds)
	if err != nil {
		return nil, err
	}
	var leaks list
	counts := map[string]int{}
	for _, item := range t.Left(after, marker) {
		if counts[item.Kind]++; counts[item.Kind] <= mostOfKind {
			leaks = append(leaks, value.NewObject("kind", item.Kind, "place", t.Place(item.Start, marker)))
		}
	}
	return leaks, nil
}

func onlyRedacted(c *Call, before, after, marker string, kinds []string) (bool, error) {
	t, err := c.personalData(before, marker, kinds)
	if err != nil {
		return false, err
	}
	if fault := t.Fault(after, marker); fault != "" {
		return c.falseBecause(func() string { return fault }), nil
	}
	return true, nil
}

func hiddenByShape(c *Call, before, after, marker string, kinds []string) ([]string, error) {
	t, err := c.personalData(before, marker, kinds)
	if err != nil {
		return nil, err
	}
	return t.HiddenByShape(after, marker), nil
}

func carryMarks(c *Call, before, after, marker string, kinds []string) (string, error) {
	t, err := c.personalData(before, marker, kinds)
	if err != nil {
		return "", err
	}
	return t.Restore(after, marker), nil
}
