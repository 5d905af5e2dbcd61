package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/document/table"
)

// header is the row that names a sheet's columns.
type header struct {
	sheet table.Sheet
	row   table.Row
	// matches counts the cells that name a field.
	matches int
	// underData is set if what is above it may be more than a title.
	underData bool
	// names has a different one for each column, up to the last that is not empty.
	names []string
	// bound are the columns that fill a field, in the order of the fields.
	bound []*column
	// fault is why the sheet cannot be used.
	fault error
	// nearly is set if the fault is a matter of spelling or of choice, and not a column that is lacking.
	nearly bool
}

func (f *fields) isColumn(name string) bool { return len(name) < 200 && f.filledBy(name) != nil }

func readHeader(sheet table.Sheet, f *fields) (*header, error) {
	found, err := table.FindHeader(sheet.Rows, f.isColumn)
	if err != nil {
		return nil, err
	}
	h := &header{sheet: sheet, row: found.Row, matches: found.Names, underData: found.UnderData}
	if isResults(h.row) {
		h.sheet.Rows = unguarded(sheet.Rows)
		unguard(h.row)
	}
	h.nameColumns()
	switch h.fault = h.bind(f); {
	case found.Doubt != nil:
		h.fault, h.nearly = found.Doubt, true
	case h.fault != nil && found.Mention > h.row.Line:
		h.fault = fmt.Errorf("%w; if row %d is the header, delete the rows above it", h.fault, found.Mention)
	}
	return h, nil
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
	alike, spelt := map[string][]string{}, map[string][]int{}
	for _, c := range h.row.Cells {
		alike[table.Key(c.Text)] = append(alike[table.Key(c.Text)], h.names[c.Column])
		spelt[strings.ToLower(c.Text)] = append(spelt[strings.ToLower(c.Text)], c.Column)
	}
	// So does a field's own name: Amount is meant, and not Amount %.
	exact := func(f *field) []int { return spelt[strings.ToLower(cmp.Or(f.column, f.name()))] }
	h.bound = slices.DeleteFunc(h.bound, func(c *column) bool {
		return len(exact(c.field)) == 1 && exact(c.field)[0] != c.index
	})
	var filled []*field
	for _, c := range h.bound {
		filled = append(filled, c.field)
		if twins := alike[table.Key(c.name)]; len(twins) > 1 && c.name != c.field.column && len(exact(c.field)) != 1 {
			h.nearly = true
			return fmt.Errorf("the columns %s all fit the field %s; choose one, as with %s",
				quoted(twins), c.field.name(), mapFlag(c.field, twins[1]))
		}
	}
	unfilled := f.unfilled(filled)
	others := slices.DeleteFunc(slices.Clone(h.names), f.isColumn)
	if err := misspelt("column", others, unfilled); err != nil {
		h.nearly = true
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
	var unfit []*header
	for _, sheet := range sheets {
		if sheet.Hidden {
			continue
		}
		h, err := readHeader(sheet, f)
		switch {
		case err != nil:
			return nil, err
		case h.fault == nil:
			best, fitting = h, append(fitting, sheet.Name)
		case fitting == nil && (best.names == nil || h.matches > best.matches):
			best, unfit = h, append(unfit, h)
		default:
			unfit = append(unfit, h)
		}
	}
	rival := slices.IndexFunc(unfit, func(h *header) bool { return h.nearly || h.matches > best.matches })
	switch {
	case len(fitting) == 1 && rival >= 0:
		return nil, fmt.Errorf("the sheet %q fits %s, but %q may be meant; choose one with --sheet NAME. In %[3]q, %[4]w",
			best.sheet.Name, f.command, unfit[rival].sheet.Name, unfit[rival].fault)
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
