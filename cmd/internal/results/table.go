package results

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// listStyle says whether a list's elements become records of their own.
type listStyle bool

const (
	listsApart   listStyle = true
	listsInPlace listStyle = false
)

// table sorts rows into columns.
type table struct {
	layout
	lists listStyle
	// wrapper is the output's only field, if that is an object. Its members go by their own names.
	wrapper string
	// untyped and verify are as in Batch.
	untyped, verify bool
	// label is the first of the source's columns that fills no field, which is often an id.
	label *column
	// passed and output are the roots of the source's columns and of the command's.
	passed, output                     *column
	row, ok, reason, unchecked, places *column
	rows                               int
}

// record is a row or an element of a list, as the spool has it.
type record struct {
	// List is the id of the column whose element this is.
	List  int    `json:"l,omitempty"`
	Cells []cell `json:"c,omitempty"`
	// Lists has the ids of the columns that hold one, even if it is empty. Items has their elements.
	Lists   []int    `json:"n,omitempty"`
	Items   []record `json:"i,omitempty"`
	Sources []source `json:"s,omitempty"`
}

// cell is a value in a column.
type cell struct {
	Column int    `json:"c,omitempty"`
	Kind   kind   `json:"k,omitempty"`
	Text   string `json:"t,omitempty"`
}

type kind int

const (
	isText kind = iota
	isNumber
	isBool
	// isJSON is null, or an object or a list that was kept whole.
	isJSON
)

func cellOf(v value.Value) cell {
	switch v := v.(type) {
	case string:
		return cell{Text: v}
	case int, json.Number:
		return cell{Kind: isNumber, Text: string(value.Marshal(v))}
	case bool:
		return cell{Kind: isBool, Text: strconv.FormatBool(v)}
	}
	return cell{Kind: isJSON, Text: string(value.Marshal(v))}
}

func (c cell) blank() bool { return c.Text == "" || c.Kind == isJSON && c.Text == "null" }

func newTable(b Batch, lists listStyle) *table {
	t := &table{lists: lists, wrapper: wrapperOf(b.Command), untyped: b.Untyped, verify: b.Verify}
	t.passed, t.output = t.newColumn(""), t.newColumn("")
	t.row, t.ok, t.reason = t.newColumn("row"), t.newColumn("ok"), t.newColumn("reason")
	t.unchecked, t.places = t.newColumn("unchecked"), t.newColumn("places")
	for _, name := range b.Columns {
		t.member(t.passed, name)
	}
	fields := b.Command.Output
	if t.wrapper != "" {
		fields = fields.Property(t.wrapper)
	}
	if !t.verify {
		t.declare(t.output, fields, lists)
	}
	return t
}

func wrapperOf(c *registry.Command) string {
	if fields := c.Output.Properties(); len(fields) == 1 && fields[0].Schema.Type() == "object" && c.Output.Closed() {
		return fields[0].Name
	}
	return ""
}

func (t *table) add(_ context.Context, row Row, to *spool) error {
	t.rows++
	var r record
	r.set(t.row, t.rows)
	if row.Given.Len() > 0 {
		t.fill(&r, t.passed, row.Given, listsInPlace)
	}
	if t.label == nil && row.Columns.Len() > 0 {
		t.label = t.passed.byKey[row.Columns.Keys()[0]]
	}
	r.set(t.ok, row.Result.OK)
	if row.Result.OK {
		output, err := value.Parse(row.Result.Output)
		if err != nil {
			return err
		}
		r.Sources = sourcesOf(fieldsOf(output, t.wrapper, row.Result.Result))
		if object, is := output.(*value.Object); is && t.wrapper != "" {
			output = object.Get(t.wrapper)
		}
		if output != nil && !t.verify {
			t.fill(&r, t.output, output, t.lists)
		}
	} else {
		r.set(t.reason, reasonOf(row))
	}
	if unchecked := uncheckedOf(row, t.wrapper); unchecked != "" {
		r.set(t.unchecked, unchecked)
	}
	t.places.filled = t.places.filled || r.Sources != nil
	return json.NewEncoder(to).Encode(r)
}

// fill spreads a value over a column and those under it.
func (t *table) fill(r *record, c *column, v value.Value, lists listStyle) {
	if list, is := v.([]value.Value); is && lists == listsApart && t.item(c) != nil {
		r.Lists = append(r.Lists, c.id)
		for _, element := range list {
			item := record{List: c.id}
			t.fill(&item, c.item, element, lists)
			r.Items = append(r.Items, item)
		}
		return
	}
	object, is := v.(*value.Object)
	if !is {
		r.set(c, v)
		return
	}
	rest := value.NewObject()
	for key, member := range object.All() {
		if below := t.member(c, key); below != nil {
			t.fill(r, below, member, lists)
		} else {
			rest.Set(key, member)
		}
	}
	if rest.Len() > 0 {
		if c.rest == nil {
			c.rest = t.newColumn(join(c.path, "other fields"))
		}
		r.set(c.rest, rest)
	}
}

func (r *record) set(c *column, v value.Value) {
	held := cellOf(v)
	held.Column = c.id
	r.Cells = append(r.Cells, held)
	c.filled = c.filled || v != nil
	c.look.add(held)
}

// header names and orders the columns: the row's number if it is wanted, the source's, the output's, the verdict.
// Where names clash, the verdict keeps its own, and then the source.
func (t *table) header(numbered, withPlaces bool, output []*column) []*column {
	var first []*column
	if numbered {
		first = append(first, t.row)
	}
	verdict := []*column{t.ok, t.reason, t.unchecked}
	if withPlaces {
		verdict = append(verdict, t.places)
	}
	passed := t.passed.flatten(nil)
	taken := names{}
	name := func(columns []*column, prefix string) {
		for _, c := range columns {
			c.name = taken.take(cmp.Or(c.path, prefix), prefix+"."+c.path)
		}
	}
	name(verdict, "result")
	name(passed, "input")
	name(output, "output")
	name(first, "result")
	return slices.Concat(first, passed, output, verdict)
}

// each reads the rows back, in order.
func each(ctx context.Context, from *spool, visit func(record) error) error {
	all, err := from.section(0, from.size)
	for decoder := json.NewDecoder(all); err == nil; {
		var r record
		if err = decoder.Decode(&r); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = cmp.Or(ctx.Err(), visit(r))
		}
	}
	return err
}

// byColumn returns cells by the id of their column.
func byColumn(cells []cell) map[int]cell {
	found := make(map[int]cell, len(cells))
	for _, c := range cells {
		found[c.Column] = c
	}
	return found
}

func reasonOf(row Row) string {
	return cmp.Or(row.Result.Verdict.Feedback, strings.ReplaceAll(string(row.Result.Code), "_", " "), "failed")
}

func uncheckedOf(row Row, wrapper string) string {
	var fields []string
	for _, name := range row.Result.Unchecked {
		if name == registry.AllFields || name == wrapper {
			return "all fields"
		}
		fields = append(fields, strings.TrimPrefix(name, wrapper+"."))
	}
	return strings.Join(fields, ", ")
}
