package table

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/internal/text"
)

const (
	maxColumns = 16384
	// maxCopies bounds the copies of merged cells, which take no room in the file.
	maxCopies = 20 << 20
)

var errManyMerges = errors.New("too many of its cells are merged; save it as .csv")

// readSheet calls yield with each row, and returns the error that ended them.
func (w *workbook) readSheet(ctx context.Context, name string, yield func(Row, error) bool) error {
	merged, err := w.readMerges(ctx, name)
	if err != nil {
		return err
	}
	p, err := w.open(ctx, name)
	if err != nil {
		return err
	}
	for number := 0; ; {
		token, err := p.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return damaged(err)
		}
		p.held = 0
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != "row" {
			continue
		}
		stated, _ := strconv.Atoi(attribute(start, "r"))
		number = cmp.Or(stated, number+1)
		cells, err := w.readCells(p)
		if err != nil {
			return damaged(fmt.Errorf("row %d: %w", number, err))
		}
		if len(cells) == 0 {
			continue
		}
		if cells = merged.fill(number, cells); merged.copies > maxCopies {
			return errManyMerges
		}
		if !yield(Row{Number: number, Line: number, Cells: cells}, nil) {
			return nil
		}
	}
}

// readCells reads to the end of a row.
func (w *workbook) readCells(p *part) (cells []Cell, _ error) {
	column, size := -1, 0
	for depth := p.depth; p.depth >= depth; {
		token, err := p.next()
		if err != nil {
			return nil, err
		}
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != "c" {
			continue
		}
		column++
		if stated, _, ok := parseAddress(attribute(start, "r")); ok {
			column = stated
		}
		cell, err := w.readCell(p, start)
		if err != nil {
			return nil, err
		}
		if size += len(cell.Text); size > document.MaxText || column >= maxColumns || len(cells) == maxColumns {
			return nil, errors.New("it holds more than a row can")
		}
		if cell.Column = column; cell.Text != "" {
			cells = append(cells, cell)
		}
	}
	slices.SortStableFunc(cells, byColumn)
	return cells, nil
}

func byColumn(a, b Cell) int { return a.Column - b.Column }

func (w *workbook) readCell(p *part, start xml.StartElement) (Cell, error) {
	kind := attribute(start, "t")
	var stored, formula string
	var hasValue, hasFormula bool
	for depth := p.depth; p.depth >= depth; {
		token, err := p.next()
		if inner, ok := token.(xml.StartElement); ok {
			switch inner.Name.Local {
			case "v":
				stored, err = p.text(false)
				hasValue = stored != "" || kind == "str"
			case "is":
				stored, err = p.text(true)
				hasValue, kind = true, "inlineStr"
			case "f":
				formula, err = p.text(false)
				hasFormula = true
			}
		}
		if err != nil {
			return Cell{}, err
		}
	}
	switch {
	case hasFormula && (!hasValue || w.uncalculated && stored == "0"): // such a writer saves 0 for want of a value
		return Cell{Kind: Uncalculated, Text: "=" + formula}, nil
	case stored == "":
		return Cell{}, nil
	}
	return w.cellOf(kind, attribute(start, "s"), stored)
}

func (w *workbook) cellOf(kind, style, stored string) (Cell, error) {
	switch kind {
	case "s":
		text, err := w.strings.get(strings.TrimSpace(stored))
		return Cell{Text: text}, err
	case "b":
		truth := strconv.FormatBool(isTrue(stored))
		return Cell{Kind: Boolean, Text: strings.ToUpper(truth), Value: truth}, nil
	case "e":
		return Cell{Kind: Error, Text: stored}, nil
	case "d":
		if serial, ok := serialOf(stored, w.from1904); ok {
			f := w.formatOf(style)
			if cell := f.cell(serial, w.from1904); cell.Kind == Date || serial < 1 {
				return cell, nil
			}
		}
	case "", "n":
		stored = strings.TrimSpace(stored)
		number, err := strconv.ParseFloat(stored, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			break
		}
		cell := w.formatOf(style).cell(number, w.from1904)
		if cell.Kind == Number && longInteger().MatchString(stored) { // a program wrote more digits than Excel keeps
			if cell.Text == cell.Value {
				cell.Text = stored
			}
			cell.Value = stored
		}
		return cell, nil
	}
	return Cell{Text: cleanText(stored)}, nil //nolint:nilerr // what is no number is kept as text
}

var longInteger = text.Pattern(`^-?[1-9][0-9]{15,}$`)

func (w *workbook) formatOf(style string) *format {
	if i, _ := strconv.Atoi(style); i >= 0 && i < len(w.formats) {
		return w.formats[i]
	}
	return &format{}
}

// parseAddress reads such as B7. The column counts from 0.
func parseAddress(address string) (column, row int, ok bool) {
	letters := 0
	for ; letters < min(len(address), 3) && text.IsASCIILetter(rune(address[letters])); letters++ {
		column = column*26 + int(address[letters]|' '-'a') + 1
	}
	row, err := strconv.Atoi(address[letters:])
	return column - 1, row, err == nil && letters > 0
}

// merge is a cell that reaches over several rows.
type merge struct {
	top, bottom int
	cell        Cell
}

// merges gives each row the cells that reach down into it.
type merges struct {
	// waiting is sorted by top.
	waiting, open []merge
	copies        int
}

var mergeTag = text.Pattern(`^(?:\w+:)?mergeCell\s[^>]*?ref=["'](\w+):(\w+)["']`)

// readMerges looks for the tags alone, since they come after the rows, and parsing those twice would double the time.
func (w *workbook) readMerges(ctx context.Context, name string) (*merges, error) {
	p, err := w.open(ctx, name)
	if err != nil {
		return nil, err
	}
	m := &merges{}
	for tags := bufio.NewReader(p); !errors.Is(err, io.EOF); p.held = 0 {
		var tag []byte
		tag, err = tags.ReadSlice('<')
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, damaged(err)
		}
		if !bytes.Contains(tag, []byte("mergeCell")) {
			continue
		}
		if match := mergeTag().FindSubmatch(tag); match != nil {
			column, top, _ := parseAddress(string(match[1]))
			if _, bottom, _ := parseAddress(string(match[2])); bottom > top {
				m.waiting = append(m.waiting, merge{top, bottom, Cell{Column: column}})
			}
		}
		if len(m.waiting) > 1<<20 {
			return nil, errManyMerges
		}
	}
	slices.SortFunc(m.waiting, func(a, b merge) int { return a.top - b.top })
	return m, nil
}

func (m *merges) fill(row int, own []Cell) []Cell {
	m.open = slices.DeleteFunc(m.open, func(o merge) bool { return o.bottom < row })
	m.copies += len(m.open)
	cells := own
	for _, o := range m.open {
		if _, taken := slices.BinarySearchFunc(own, o.cell, byColumn); !taken {
			cells = append(cells, o.cell)
		}
	}
	for ; len(m.waiting) > 0 && m.waiting[0].top <= row; m.waiting = m.waiting[1:] {
		starting := m.waiting[0]
		if i, found := slices.BinarySearchFunc(own, starting.cell, byColumn); found && starting.top == row {
			starting.cell = own[i]
			starting.cell.merged = true
			m.open = append(m.open, starting)
		}
	}
	slices.SortStableFunc(cells, byColumn)
	return cells
}
