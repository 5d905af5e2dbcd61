package source

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/table"
)

// rowsToHeader is how far down the header may be, not counting empty rows.
const rowsToHeader = 50

// header is the row that names a sheet's columns.
type header struct {
	sheet table.Sheet
	row   table.Row
	// matches counts the cells that name a field.
	matches int
	// underFullRow is set if what is above it does not look like a title.
	underFullRow bool
	// names has a different one for each column, up to the last that is not empty.
	names []string
	// bound are the columns that fill a field, in the order of the fields.
	bound []*column
	// fault is why the sheet cannot be used.
	fault error
}

func (f *fields) isColumn(name string) bool { return len(name) < 200 && f.filledBy(name) != nil }

// findHeader takes the row that names the most fields, or else the first of the widest.
func findHeader(sheet table.Sheet, f *fields) (*header, error) {
	var rows []table.Row
	var fault error
	for row, err := range sheet.Rows {
		if fault = err; err != nil || len(rows) == rowsToHeader {
			break
		}
		rows = append(rows, row)
	}
	h := &header{sheet: sheet}
	for i, row := range rows {
		named := map[string]table.Cell{}
		for _, c := range row.Cells {
			if f.isColumn(c.Text) {
				named[table.Key(c.Text)] = c
			}
		}
		inTable := i > 0 && rows[i-1].Number == row.Number-1 && len(rows[i-1].Cells) >= max(2, len(row.Cells))
		if inTable && len(named) == 1 && isData(row, slices.Collect(maps.Values(named))[0], rows[i+1:]) {
			continue
		}
		underTitle := len(row.Cells) >= 2*len(h.row.Cells) && (h.matches == 0 || i <= 5) // which may name a field too
		if len(named) > h.matches || len(named) == h.matches && underTitle {
			h.row, h.matches, h.underFullRow = row, len(named), inTable
		}
	}
	if fault != nil && h.matches == 0 { // or else reading the rows will report it
		return nil, fault
	}
	h.nameColumns()
	h.fault = h.bind(f)
	return h, nil
}

// isData recognizes a row in which a field's name is only a value, as "text" may be in a column of kinds.
func isData(row table.Row, name table.Cell, below []table.Row) bool {
	return slices.ContainsFunc(row.Cells, isNumeric) || slices.ContainsFunc(below, func(other table.Row) bool {
		return cellAt(other, name.Column).Text == name.Text && !sameCells(other, row)
	})
}

func isNumeric(c table.Cell) bool {
	return c.Kind != table.Text || table.ReadNumber(c.Text) != table.Readings{}
}

func sameCells(a, b table.Row) bool {
	return slices.EqualFunc(a.Cells, b.Cells, func(a, b table.Cell) bool {
		return a.Column == b.Column && document.TrimMark(a.Text) == b.Text
	})
}

func (h *header) nameColumns() {
	taken := map[string]int{}
	for _, c := range h.row.Cells {
		for len(h.names) < c.Column {
			h.names = append(h.names, unnamed(len(h.names)))
		}
		written := strings.Join(strings.Fields(c.Text), " ")
		name := written
		for taken[strings.ToLower(name)] > 0 {
			taken[strings.ToLower(written)]++
			name = fmt.Sprintf("%s (%d)", written, taken[strings.ToLower(written)])
		}
		taken[strings.ToLower(name)]++
		h.names = append(h.names, name)
	}
}

func unnamed(column int) string { return "column " + table.ColumnName(column) }

// bind gives each field its column.
func (h *header) bind(f *fields) error {
	for index, name := range h.names {
		for _, target := range f.filledBy(name) {
			h.bound = append(h.bound, &column{index: index, name: name, field: target})
		}
	}
	// A --map that spells a header exactly picks that one among those that look alike.
	h.bound = slices.DeleteFunc(h.bound, func(c *column) bool {
		return c.field.mapped && c.name != c.field.column && slices.Contains(h.names, c.field.column)
	})
	// The order of the columns must not change the input, or --resume would take it for another.
	slices.SortStableFunc(h.bound, func(a, b *column) int {
		// A field that is not declared has the index -1, which comes last without its sign.
		declared := cmp.Compare(uint(slices.Index(f.all, a.field)), uint(slices.Index(f.all, b.field)))
		return cmp.Or(declared, slices.Compare(a.field.path, b.field.path))
	})
	alike := map[string][]string{}
	for _, c := range h.row.Cells {
		alike[table.Key(c.Text)] = append(alike[table.Key(c.Text)], h.names[c.Column])
	}
	var filled []*field
	for _, c := range h.bound {
		filled = append(filled, c.field)
		if twins := alike[table.Key(c.name)]; len(twins) > 1 && c.name != c.field.column {
			return fmt.Errorf("the columns %s all fit the field %s; choose one, as with %s",
				quoted(twins), c.field.name(), mapFlag(c.field, twins[1]))
		}
	}
	unfilled := f.unfilled(filled)
	others := slices.DeleteFunc(slices.Clone(h.names), f.isColumn)
	if err := misspelt("column", others, unfilled); err != nil {
		return err
	}
	if err := missing("column", h.names, unfilled); err != nil {
		return err
	}
	if h.bound == nil {
		return fmt.Errorf("no column is named after a field of %s (%s); its columns are %s; add --map field=column",
			f.command, namesOf(f.all), quoted(h.names))
	}
	return nil
}

// missing names the fields that need a column or a key, and have none.
func missing(noun string, names []string, unfilled []*field) error {
	var lacking []*field
	for _, f := range unfilled {
		if f.column != "" {
			return fmt.Errorf("it has no %s %q for --map; its %ss are %s", noun, f.column, noun, quoted(names))
		}
		if f.needed && !slices.ContainsFunc(lacking, f.overlaps) {
			lacking = append(lacking, f)
		}
	}
	if lacking == nil {
		return nil
	}
	name := lacking[0].name()
	advice := fmt.Sprintf("name one with --map %s=%s", name, strings.ToUpper(noun))
	if !lacking[0].ofAnswer {
		advice += fmt.Sprintf(", or give all rows one value with --set %s=VALUE", name)
	}
	return fmt.Errorf("it has no %s for %s; its %ss are %s; %s", noun, namesOf(lacking), noun, quoted(names), advice)
}

// chooseSheet returns the header of the named sheet, or else of the one visible sheet that fits.
func chooseSheet(sheets []table.Sheet, name string, f *fields) (*header, error) {
	var all, fitting []string
	for _, sheet := range sheets {
		all = append(all, sheet.Name)
	}
	if name != "" {
		i := slices.IndexFunc(all, func(s string) bool { return strings.EqualFold(strings.TrimSpace(s), name) || s == name })
		if i < 0 {
			return nil, fmt.Errorf("it has no sheet %q; give --sheet one of %s", name, quoted(all))
		}
		sheets = []table.Sheet{{Name: all[i], Rows: sheets[i].Rows}}
	}
	best := &header{}
	for _, sheet := range sheets {
		if sheet.Hidden {
			continue
		}
		h, err := findHeader(sheet, f)
		switch {
		case err != nil:
			return nil, err
		case h.fault == nil:
			best, fitting = h, append(fitting, sheet.Name)
		case fitting == nil && (best.names == nil || h.matches > best.matches):
			best = h
		}
	}
	switch {
	case len(fitting) > 1:
		return nil, fmt.Errorf("the sheets %s all fit %s; choose one with --sheet NAME", quoted(fitting), f.command)
	case best.names == nil && len(sheets) > 1:
		return nil, fmt.Errorf("its visible sheets are empty; give --sheet one of %s", quoted(all))
	case best.names == nil:
		return nil, errEmpty
	case best.fault != nil && len(sheets) > 1:
		return nil, fmt.Errorf("sheet %q: %w; or give --sheet one of %s", best.sheet.Name, best.fault, quoted(all))
	}
	return best, best.fault
}

var errEmpty = errors.New("it has no header and no rows; export it again")
