package results

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
)

// xlsxFile has a sheet of the rows, one for each list, and one that says where the values stand. workbook.go has the
// file format.
type xlsxFile struct {
	*table
	// sheetRows is the most that a sheet holds, with its header.
	sheetRows int
}

// sheet is a table, whose rows can be read more than once.
type sheet struct {
	name    string
	columns []sheetColumn
	rows    func(emit func([]cell) error) error
}

type sheetColumn struct {
	name string
	look look
	// untyped says that the source may have had no way to tell a number from a text.
	untyped bool
	// verdict makes a FALSE stand out.
	verdict bool
}

// reader goes through a batch's rows.
type reader func(visit func(record) error) error

func (f xlsxFile) write(ctx context.Context, from *spool, w io.Writer) error {
	read := func(visit func(record) error) error { return each(ctx, from, visit) }
	sheets := []sheet{f.mainSheet(read)}
	for _, list := range f.layout.lists {
		sheets = append(sheets, f.listSheet(read, list))
	}
	if f.places.filled {
		sheets = append(sheets, f.placesSheet(read))
	}
	return writeWorkbook(w, sheets, f.sheetRows)
}

func (f xlsxFile) mainSheet(read reader) sheet {
	columns := f.header(f.layout.lists != nil || f.places.filled, false, f.output.flatten(f.counter))
	rows := func(emit func([]cell) error) error {
		return read(func(r record) error { return emit(f.arrange(columns, r)) })
	}
	return sheet{"Results", f.describe(columns), rows}
}

// counter returns the column that stands for a list on the sheet above the list's own.
func (f xlsxFile) counter(list *column) []*column {
	return []*column{{id: -list.id, path: cmp.Or(list.path, "output") + " (count)"}}
}

// arrange puts a record's cells in the order of some columns.
func (f xlsxFile) arrange(columns []*column, r record) []cell {
	held := byColumn(r.Cells)
	counts := map[int]int{}
	for _, id := range r.Lists {
		counts[id] = 0
	}
	for _, item := range r.Items {
		counts[item.List]++
	}
	for id, count := range counts {
		held[-id] = cellOf(count)
	}
	cells := make([]cell, len(columns))
	for i, c := range columns {
		cells[i] = held[c.id]
	}
	return cells
}

func (f xlsxFile) describe(columns []*column) []sheetColumn {
	described := make([]sheetColumn, len(columns))
	for i, c := range columns {
		given := slices.Contains(f.passed.members, c)
		described[i] = sheetColumn{name: c.name, look: c.look, untyped: given && f.untyped, verdict: c == f.ok}
		if given && !f.untyped { // a workbook's dates stay dates beside a cell that says "soon"
			described[i].look.notDates = false
		}
	}
	return described
}

// keys are the columns that tie another sheet to the main one: the row's number, and the source's label.
func (f xlsxFile) keys() []*column {
	if f.label == nil {
		return []*column{f.row}
	}
	return []*column{f.row, f.label.flatten(nil)[0]}
}

func (f xlsxFile) listSheet(read reader, list *column) sheet {
	keys, own := f.keys(), list.item.flatten(f.counter)
	columns := slices.Concat(f.describe(keys), []sheetColumn{{name: "item"}}, f.describe(own))
	for i, c := range own {
		columns[len(keys)+1+i].name = cmp.Or(within(list.path, c.path), "output")
	}
	rows := func(emit func([]cell) error) error {
		return read(func(r record) error {
			row := f.arrange(keys, r)
			return eachElement(r, list.id, "", func(number cell, item record) error {
				return emit(slices.Concat(row, []cell{number}, f.arrange(own, item)))
			})
		})
	}
	return sheet{cmp.Or(list.path, "output"), distinct(columns, "output."), rows}
}

// eachElement visits the elements of a list under a record. They are numbered 1, 2 and so on, or 1.1, 1.2 within
// another list.
func eachElement(r record, list int, outer string, visit func(number cell, item record) error) error {
	counts := map[int]int{}
	for _, item := range r.Items {
		counts[item.List]++
		number := cell{Text: join(outer, strconv.Itoa(counts[item.List]))}
		if outer == "" {
			number.Kind = isNumber
		}
		var err error
		if item.List == list {
			err = visit(number, item)
		} else {
			err = eachElement(item, list, number.Text, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f xlsxFile) placesSheet(read reader) sheet {
	keys := f.keys()
	text := func(name string, width int) sheetColumn {
		return sheetColumn{name: name, look: look{width: width, notDates: true}}
	}
	columns := append(f.describe(keys),
		text("field", 22), sheetColumn{name: "value", look: look{width: 24}}, text("check", 11), text("document", 28),
		text("page", 0), text("line", 0), text("sheet", 10), text("cell", 0), text("note", 14), text("found as", 40))
	rows := func(emit func([]cell) error) error {
		return read(func(r record) error {
			row := f.arrange(keys, r)
			for _, s := range r.Sources {
				if err := emit(slices.Concat(row, s.cells())); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return sheet{"Places", distinct(columns, "place."), rows}
}

func (s source) cells() []cell {
	page, line, file := cellOf(s.Page), cellOf(s.Line), s.File
	if s.Cell != "" {
		page, line = cell{}, cell{}
	}
	if s.Part != "" {
		file += ", " + s.Part
	}
	return []cell{
		{Text: s.Field}, s.Value, {Text: s.Check}, {Text: file}, page, line, {Text: s.Sheet}, {Text: s.Cell},
		{Text: s.note()}, {Text: s.Text},
	}
}

// distinct gives a prefix to each column whose name an earlier one has.
func distinct(columns []sheetColumn, prefix string) []sheetColumn {
	taken := names{}
	for i, c := range columns {
		columns[i].name = taken.take(c.name, prefix+c.name)
	}
	return columns
}
