package functions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/ground"
	"github.com/conductor/conductor/runtime/value"
)

// Span is where a value was found.
type Span struct {
	// Path names the value, and Source the text that has it.
	Path   string `json:"path"`
	Source string `json:"source"`
	// Start and End count code points in the source, and Line counts from 1.
	Start int    `json:"start"`
	End   int    `json:"end"`
	Line  int    `json:"line"`
	Text  string `json:"text"`
	// Ambiguous says that another place fits as well.
	Ambiguous bool `json:"ambiguous,omitempty"`
	// Statement is what the checker quoted Text for, under a supported rule.
	Statement string `json:"statement,omitempty"`
	// File names the document that the source was read from, and Places has one for each line of Text there.
	File   string           `json:"file,omitempty"`
	Places []document.Place `json:"places,omitempty"`
	// Continues marks a further piece of the value that the span before it has.
	Continues bool `json:"-"`
	// Value is what was looked for.
	Value value.Value `json:"-"`
	// Within is the text that has it, and At its bytes there.
	Within string    `json:"-"`
	At     text.Span `json:"-"`
}

// span describes a place in the source, which an expression spells as name. The caller says what was found there.
func (s *source) span(name string, at text.Span) Span {
	path, start, end := s.locate(at)
	in := s.leafAt(at)
	return Span{
		Source: name + path, Start: start, End: end, Line: s.lineOf(at), Text: at.Of(s.written),
		Within: s.written[in.start:in.end], At: text.Span{Start: at.Start - in.start, End: at.End - in.start},
	}
}

// sought is a string or a number within a function's first argument.
type sought struct {
	*ground.Value
	leaf value.Value
	path lazyPath
}

func (s sought) String() string { return fmt.Sprintf("%s (%s)", s.path(), value.Brief(s.leaf)) }

// eachSought visits the strings and numbers of the first argument, until visit returns false.
func eachSought(c *Call, v value.Value, visit func(sought) bool) error {
	visitLeaf := func(path lazyPath, leaf value.Value) (bool, error) {
		return visit(sought{c.wanted(leaf), leaf, path}), c.CheckTime()
	}
	names := c.Site.Elements(0)
	if names == nil {
		_, err := eachLeaf(c, v, c.Site.Argument(0), visitLeaf)
		return err
	}
	for i, element := range v.(list) {
		if more, err := eachLeaf(c, element, names[i], visitLeaf); !more {
			return err
		}
	}
	return nil
}

// report tells the host where a value was found.
func (c *Call) report(s sought, span Span, ambiguous bool) {
	span.Path, span.Value, span.Ambiguous = s.path(), s.leaf, ambiguous
	c.Grounded(span)
}

// allOf is true if no value is missing. Otherwise the reason names those that are, and where they should be.
func (c *Call) allOf(missing []sought, where func() string) bool {
	return len(missing) == 0 || c.falseBecause(func() string {
		if len(missing) == 1 {
			return missing[0].String() + " is not " + where()
		}
		return listed(missing) + " are not " + where()
	})
}

func listed(values []sought) string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = v.String()
	}
	return strings.Join(names, ", ")
}

// mostNamed is the number of values that a reason names.
const mostNamed = 5

func grounded(c *Call, v, in value.Value, locale ...string) (bool, error) {
	src, err := c.sourceIn(in, optional(locale, ""))
	if err != nil {
		return false, err
	}
	sourceName := c.Site.Argument(1)
	var missing []sought
	var record records
	err = eachSought(c, v, func(s sought) bool {
		if _, found := src.First(s.Value); found {
			if c.Grounded != nil {
				at, ambiguous := record.place(src, s)
				c.report(s, src.span(sourceName(), at), ambiguous)
			}
		} else if at, isPart := src.Part(s.Value, s.key()); !isPart {
			missing = append(missing, s)
		} else if c.Grounded != nil {
			c.report(s, src.span(sourceName(), at), false)
		}
		return len(missing) < mostNamed
	})
	return err == nil && c.allOf(missing, func() string { return "in " + sourceName() }), err
}

// records remembers the first sure place in the element of a list that is being placed, to keep its values together.
type records struct {
	element string
	at      text.Span
}

var lastKey = text.Pattern(`^(.*)(?:\.([\pL\d_]+)|\["([^"]+)"\])(?:\[\d+\])*$`)

// key returns the name of the field that holds the value, or "".
func (s sought) key() string {
	if m := lastKey().FindStringSubmatch(s.path()); m != nil {
		return m[2] + m[3]
	}
	return ""
}

// place returns the best place of a value: beside the others of its element, or under its key or a word of that.
func (r *records) place(src *source, s sought) (at text.Span, ambiguous bool) {
	m := lastKey().FindStringSubmatch(s.path())
	if m == nil {
		return src.Best(s.Value, ground.Hints{})
	}
	parent, key := m[1], m[2]+m[3]
	if parent != r.element {
		*r = records{element: parent}
	}
	at, ambiguous = src.Best(s.Value, ground.Hints{Labels: append([]string{key}, text.NameParts(key)...), Beside: r.at})
	if strings.HasSuffix(parent, "]") && !ambiguous && r.at == (text.Span{}) {
		r.at = at
	}
	return at, ambiguous
}

func under(c *Call, v, label, in value.Value, locale ...string) (bool, error) {
	labels, err := labelsOf(label)
	if err != nil {
		return false, err
	}
	src, err := c.sourceIn(in, optional(locale, ""))
	if err != nil {
		return false, err
	}
	sourceName := c.Site.Argument(2)
	var missing []sought
	err = eachSought(c, v, func(s sought) bool {
		if !slices.ContainsFunc(labels, func(label string) bool { return src.IsUnder(s.Value, label) }) {
			missing = append(missing, s)
		} else if c.Grounded != nil {
			at, ambiguous := src.Best(s.Value, ground.Hints{Labels: labels})
			c.report(s, src.span(sourceName(), at), ambiguous)
		}
		return len(missing) < mostNamed
	})
	where := func() string { return "under " + value.Brief(label) + " in " + sourceName() }
	return err == nil && c.allOf(missing, where), err
}

func labelsOf(label value.Value) ([]string, error) {
	given, isList := label.(list)
	if !isList {
		given = list{label}
	}
	labels := make([]string, len(given))
	for i, v := range given {
		var isText bool
		if labels[i], isText = v.(string); !isText {
			return nil, fmt.Errorf("a label is %s, want a string", value.Brief(v))
		}
	}
	return labels, nil
}

func together(c *Call, v, in value.Value, lines ...int) (bool, error) {
	const mostLines = 100
	if n := optional(lines, 1); n < 1 || n > mostLines {
		return false, fmt.Errorf("together takes from 1 to %d lines, not %d", mostLines, n)
	}
	src, err := c.source(in)
	if err != nil {
		return false, err
	}
	var all []sought
	var values []*ground.Value
	err = eachSought(c, v, func(s sought) bool {
		all, values = append(all, s), append(values, s.Value)
		return true
	})
	if err != nil || len(all) == 0 {
		return err == nil, err
	}
	sourceName := c.Site.Argument(1)
	places, ambiguous := src.Together(values, optional(lines, 0))
	if places == nil {
		return c.falseBecause(func() string {
			return listed(all[:min(len(all), mostNamed)]) + " do not stand together in " + sourceName()
		}), nil
	}
	for i, at := range places {
		if c.Grounded != nil {
			c.report(all[i], src.span(sourceName(), at), ambiguous)
		}
	}
	return true, nil
}

func valuesUnder(c *Call, label string, in value.Value) ([]string, error) {
	src, err := c.source(in)
	if err != nil {
		return nil, err
	}
	values := text.Texts(src.written, src.ValuesUnder(label))
	for i, v := range values {
		values[i] = strings.Trim(v, " \t|*")
	}
	return values, nil
}

func fitsLabels(c *Call, fields *value.Object, in value.Value, locale ...string) (bool, error) {
	src, err := c.sourceIn(in, optional(locale, ""))
	if err != nil {
		return false, err
	}
	for key, v := range fields.All() {
		if kind := value.TypeName(v); kind != "string" && kind != "number" {
			continue
		}
		if given, found := src.Contradiction(c.wanted(v), key); found {
			return c.falseBecause(func() string {
				const format = "%s is %s, which stands under another label; under its own the text has %s"
				return fmt.Sprintf(format, key, value.Brief(v), value.Brief(strings.TrimSpace(given.Of(src.written))))
			}), nil
		}
		if err := c.CheckTime(); err != nil {
			return false, err
		}
	}
	return true, nil
}
