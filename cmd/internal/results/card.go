package results

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// What a card shows at most. It says what it leaves out.
const (
	maxCardValues  = 1000
	maxValueLength = 20000
	maxGridColumns = 6
)

// card is a row on the review page.
type card struct {
	Title string
	Group *group
	// Columns are the source's, as `name: value`.
	Columns                   []string
	Reason, Unchecked, Outage string
	// Why has the reasons for what is unchecked.
	Why        []string
	Blocks     []block
	MoreValues int
	Rules      []shownRule
	*sourceView
}

type shownRule struct {
	Name, Description string
	OK                bool
}

// block is some values, one under the other, or else a list of objects as a grid.
type block struct {
	Values []*shownValue
	Name   string
	Header []*shownValue
	Grid   [][]*shownValue
}

// shownValue is a value with its way to the source.
type shownValue struct {
	field
	// Number tells it from the card's others. Target is the id of its first mark.
	Number       int
	Text, Target string
	// Key is its name within its element of a list.
	Name, Key              string
	Empty, Numeric         bool
	Where                  string
	OCR, Ambiguous, OnPage bool
	Crop                   *crop
}

// Check returns the word for how it was checked.
func (v *shownValue) Check() string { return v.check() }

// Why explains Check.
func (v *shownValue) Why() string {
	rules := "No rule reads it."
	if v.outcome.Rules != nil {
		rules = "Rules: " + strings.Join(v.outcome.Rules, ", ") + "."
	}
	return strings.TrimSpace(v.outcome.Unchecked + " " + rules)
}

func newCard(ctx context.Context, command *registry.Command, row Row, view *sourceView) (*card, error) {
	wrapper := wrapperOf(command)
	c := &card{Title: titleOf(row), Unchecked: uncheckedOf(row, wrapper), Outage: row.Result.Outage, sourceView: view}
	for name, v := range row.Columns.All() {
		if held := cellOf(v); !held.blank() && held.Text != c.Title {
			c.Columns = append(c.Columns, name+": "+console.Shorten(held.Text, 120))
		}
	}
	c.Rules = rulesOf(command, row)
	var values []*shownValue
	if row.Result.OK {
		output, err := value.Parse(row.Result.Output)
		if err != nil {
			return nil, err
		}
		fields := fieldsOf(output, wrapper, row.Result.Result)
		c.MoreValues = max(len(fields)-maxCardValues, 0)
		for i, f := range fields[:len(fields)-c.MoreValues] {
			values = append(values, show(f, i))
			if why := f.outcome.Unchecked; why != "" && !slices.Contains(c.Why, why) {
				c.Why = append(c.Why, why)
			}
		}
	} else {
		c.Reason = shorten(reasonOf(row))
	}
	view.build(ctx, values)
	c.Blocks = blocksOf(values)
	return c, ctx.Err()
}

// OCR reports whether any value of a grid was read by it.
func (b block) OCR() bool {
	return slices.ContainsFunc(slices.Concat(b.Grid...), func(v *shownValue) bool { return v != nil && v.OCR })
}

func titleOf(row Row) string {
	return cmp.Or(row.Columns.Text("file"), fmt.Sprint("Row ", row.Number))
}

func rulesOf(command *registry.Command, row Row) []shownRule {
	if row.Result.Evidence == nil {
		return nil
	}
	var rules []shownRule
	for _, outcome := range row.Result.Evidence.Rules {
		rule := shownRule{Name: outcome.Name, OK: outcome.OK}
		if at := slices.IndexFunc(command.Verify, func(r registry.Rule) bool { return r.Name == rule.Name }); at >= 0 {
			rule.Description = command.Verify[at].Description
		}
		rules = append(rules, rule)
	}
	return rules
}

func show(f field, number int) *shownValue {
	held := cellOf(f.value)
	v := &shownValue{field: f, Number: number, Name: f.name, Key: within(f.element, f.name), Text: shorten(held.Text)}
	v.Empty, v.Numeric = held.Text == "" || held.Kind == isJSON, held.Kind == isNumber
	v.OCR = slices.ContainsFunc(f.quotes, quote.ocr)
	v.Ambiguous = slices.ContainsFunc(f.quotes, func(q quote) bool { return q.ambiguous })
	if len(f.quotes) > 0 && len(f.quotes[0].places) > 0 {
		v.Where = describe(f.quotes[0].places[0])
	}
	return v
}

func shorten(text string) string {
	if kept := prefix(text, maxValueLength); kept != text {
		return kept + "… (cut)"
	}
	return text
}

// blocksOf puts the lists last, so that a total is in sight however many lines lead to it.
func blocksOf(all []*shownValue) []block {
	var values, listed []*shownValue
	for _, v := range all {
		if v.element == "" {
			values = append(values, v)
		} else {
			listed = append(listed, v)
		}
	}
	values = append(values, listed...)
	var blocks []block
	for len(values) > 0 {
		first := values[0]
		end := slices.IndexFunc(values, func(v *shownValue) bool { return v.list != first.list })
		if end < 0 {
			end = len(values)
		}
		blocks = append(blocks, blockOf(values[:end]))
		values = values[end:]
	}
	return blocks
}

func blockOf(values []*shownValue) block {
	var header []*shownValue
	columns := map[string]int{}
	for _, v := range values {
		if v.element == "" || v.element == v.name {
			return block{Values: values}
		}
		if at, has := columns[v.Key]; !has {
			columns[v.Key] = len(header)
			header = append(header, v)
		} else if header[at].Empty {
			header[at] = v
		}
	}
	if len(header) > maxGridColumns {
		return block{Values: values}
	}
	b := block{Name: values[0].list, Header: header}
	for i, v := range values {
		if i == 0 || v.element != values[i-1].element {
			b.Grid = append(b.Grid, make([]*shownValue, len(header)))
		}
		b.Grid[len(b.Grid)-1][columns[v.Key]] = v
	}
	return b
}
