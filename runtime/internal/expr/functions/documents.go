package functions

import (
	"errors"
	"fmt"
	"slices"

	"github.com/conductor/conductor/runtime/internal/expr/budget"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/ground"
	"github.com/conductor/conductor/runtime/internal/text/quote"
	"github.com/conductor/conductor/runtime/internal/text/search"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/value"
)

func documentFunctions() []*Function {
	placed := func(fields ...types.Field) *types.Type {
		position := []types.Field{{Name: "start", Type: numberType}, {Name: "end", Type: numberType}}
		return &types.Type{Kinds: types.Object, Fields: append(position, fields...)}
	}
	partsType := types.ListOf(placed(
		types.Field{Name: "page", Type: numberType}, types.Field{Name: "text", Type: stringType}))
	quoteType := placed(
		types.Field{Name: "pages", Type: types.ListOf(numberType)}, types.Field{Name: "context", Type: stringType})
	return []*Function{
		define("chunks(s, size)", chunks,
			"s in [parts](long-documents.md#chunks-and-passages) of at most size code points, each a "+
				"`{text, start, end, page}`. They end after a paragraph or a sentence where they can.").
			giving(always(partsType)),
		define("passages(s, question, size)", passages,
			"The parts of s that best fit a question, in the order of s and in the form of chunks. "+
				"They have at most size code points in all. A text that is no longer than that is one passage.").
			giving(always(partsType)),
		define("quoted(quote, source, about?)", quoted,
			"Whether source has [the quote](long-documents.md#quotes), which may cross a page break or hold an ellipsis. "+
				"Of several places, the one that best fits the text about is taken."),
		define("findQuote(quote, source, about?)", findQuote,
			"The `{start, end, pages, context}` of the place that `quoted` finds, or nil. "+
				"The context is the quote's sentences and those near them.").
			giving(always(quoteType.OrNull())),
		define("inRows(objects, keys, source)", inRows,
			"Whether each of the objects is [a row](long-documents.md#rows) of source, in the same order. "+
				"The first of the keys holds a row's name, and the last its amount. One object may stand for a list.").
			taking(types.List | types.Object),
		define("inCurrency(code, source)", inCurrency,
			"Whether source names the currency with that ISO 4217 code, by the code or by a sign such as `€` or `RM`. "+
				"A shared sign such as `$` does not count beside the code of another currency that has it."),
	}
}

var errNoSize = errors.New("the size must be at least 1")

func chunks(c *Call, s string, size int) (list, error) {
	if size < 1 {
		return nil, errNoSize
	}
	if err := c.CheckRoom(len(s)/size, partBytes); err != nil {
		return nil, err
	}
	return parts(c, s, text.Chunks(s, size))
}

func passages(c *Call, s, question string, size int) (list, error) {
	if size < 1 {
		return nil, errNoSize
	}
	if err := c.CheckRoom(len(s)/size, partBytes); err != nil {
		return nil, err
	}
	return parts(c, s, search.Passages(s, question, size))
}

const partBytes = 12 * budget.SlotBytes

// parts describes spans of s that are in order.
func parts(c *Call, s string, spans []text.Span) (list, error) {
	var all list
	var at position
	passed := 0
	for _, span := range spans {
		start := at.after(s[passed:span.Start])
		at, passed = start.after(span.Of(s)), span.End
		all = append(all,
			value.NewObject("text", span.Of(s), "start", start.codePoints, "end", at.codePoints, "page", start.pages+1))
	}
	return all, c.Charge(partBytes * len(all))
}

// placeOf returns the place of a quote whose surroundings best fit a text. The error says why it has none.
func (s *source) placeOf(words, about string) (_ quote.Place, ambiguous bool, _ error) {
	if s.quotes == nil {
		s.quotes = quote.NewFinder(s.Source)
	}
	places, err := s.quotes.Find(words)
	if err != nil {
		return nil, false, err
	}
	if len(places) == 1 || about == "" {
		return places[0], len(places) > 1, nil
	}
	contexts := make([]string, len(places))
	for i, p := range places {
		contexts[i] = s.quotes.Context(p)
	}
	return places[search.Rank(contexts, about)[0]], true, nil
}

func quoted(c *Call, words, in string, about ...string) (bool, error) {
	src, err := c.source(in)
	if err != nil {
		return false, err
	}
	wanted := sought{leaf: words, path: c.Site.Argument(0)}
	place, ambiguous, fault := src.placeOf(words, optional(about, ""))
	if fault != nil {
		return c.falseBecause(func() string { return wanted.String() + " " + fault.Error() }), c.CheckTime()
	}
	c.reportPieces(wanted, src, c.Site.Argument(1), place, ambiguous)
	return true, c.CheckTime()
}

// reportPieces tells the host, if it listens, of a value that stands in one span or in several.
func (c *Call) reportPieces(s sought, src *source, sourceName func() string, pieces []text.Span, ambiguous bool) {
	for i, at := range pieces {
		if c.Grounded != nil && at.End > at.Start {
			span := src.span(sourceName(), at)
			span.Continues = i > 0
			c.report(s, span, ambiguous)
		}
	}
}

func findQuote(c *Call, words, in string, about ...string) (value.Value, error) {
	src, err := c.source(in)
	if err != nil {
		return nil, err
	}
	place, _, _ := src.placeOf(words, optional(about, ""))
	if place == nil {
		return nil, c.CheckTime()
	}
	var pages list
	for _, span := range place {
		for page := src.positionOf(span.Start).pages; page <= src.positionOf(span.End).pages; page++ {
			pages = append(pages, page+1)
		}
	}
	_, start, end := src.locate(place.Extent())
	context := src.quotes.Context(place)
	found := value.NewObject("start", start, "end", end, "pages", slices.Compact(pages), "context", context)
	return found, errors.Join(c.Charge(partBytes), c.CheckTime())
}

func inRows(c *Call, objects value.Value, keys []string, in string) (bool, error) {
	src, err := c.source(in)
	if err != nil {
		return false, err
	}
	cells, err := cellsOf(c, objects, keys)
	if err != nil {
		return false, err
	}
	rows := make([]ground.Row, len(cells))
	for i, row := range cells {
		rows[i] = ground.Row{Name: row[0].Value, Amount: row[len(row)-1].Value}
		for _, detail := range row[1 : len(row)-1] {
			rows[i].Details = append(rows[i].Details, detail.Value)
		}
	}
	found, sourceName := src.Listing(rows), c.Site.Argument(2)
	if len(found) < len(rows) {
		return c.falseBecause(func() string {
			row, bare := cells[len(found)], rows[len(found)]
			bare.Details = nil
			fault := listed(row) + " are not one row of " + sourceName()
			if len(found) > 0 {
				fault += " below that of " + cells[len(found)-1][0].String()
			}
			if len(src.Listing(append(slices.Clone(rows[:len(found)]), bare))) > len(found) {
				fault += "; its name and amount are, so copy its other values as printed, or give null for them"
			}
			return fault
		}), c.CheckTime()
	}
	for i, at := range found {
		c.reportPieces(cells[i][0], src, sourceName, at.Name, false)
		for j, span := range append(at.Details, at.Amount) {
			c.reportPieces(cells[i][j+1], src, sourceName, []text.Span{span}, false)
		}
	}
	return true, c.CheckTime()
}

// cellsOf returns the values that each object has under the keys. Only those between the first and the last may be nil.
func cellsOf(c *Call, objects value.Value, keys []string) ([][]sought, error) {
	if len(keys) < 2 {
		return nil, errors.New("inRows needs the key of a name and the key of an amount")
	}
	items, isList := objects.(list)
	if !isList {
		items = list{objects}
	}
	name := c.Site.Argument(0)
	cells := make([][]sought, len(items))
	for i, item := range items {
		object, _ := item.(*value.Object)
		for j, key := range keys {
			path := func() string {
				if isList {
					return value.Member(value.Item(name(), i), key)
				}
				return value.Member(name(), key)
			}
			cell := object.Get(key)
			if kind := value.TypeName(cell); kind == "string" || kind == "number" {
				cells[i] = append(cells[i], sought{c.wanted(cell), cell, path})
			} else if cell != nil || j == 0 || j == len(keys)-1 {
				return nil, fmt.Errorf("%s is %s, want a string or a number", path(), value.Brief(cell))
			}
		}
	}
	return cells, nil
}

func inCurrency(c *Call, code, in string) (bool, error) {
	src, err := c.source(in)
	if err != nil {
		return false, err
	}
	wanted, sourceName := sought{leaf: code, path: c.Site.Argument(0)}, c.Site.Argument(1)
	at, found := src.Currency(code)
	if !found {
		return c.allOf([]sought{wanted}, func() string { return "a currency that " + sourceName() + " names" }), nil
	}
	c.reportPieces(wanted, src, sourceName, []text.Span{at}, false)
	return true, nil
}
