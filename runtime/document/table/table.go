// Package table reads the rows of CSV and XLSX files, one at a time. Start at Sheet, in this file.
//
//	csv.go, separator.go  read a file of separated values, and find out what separates them
//	xlsx.go, worksheet.go read a workbook, and the cells of one sheet; strings.go keeps the texts that they share
//	header.go             finds the row that names the columns
//	format.go, clock.go   show a number or a date as its cell's format does
//	typed.go              reads the numbers and dates that people type as text
//	document.go           makes a document of either kind of file
package table

import (
	"iter"
	"slices"
	"strconv"
)

// Sheet is one of a workbook, or the whole of a CSV file.
type Sheet struct {
	Name   string
	Hidden bool
	// Rows reads the rows that are not empty, from the start each time. An error ends them.
	Rows iter.Seq2[Row, error]
}

// Row is a row of a sheet.
type Row struct {
	// Number is the one that a spreadsheet shows, and Line the line of a CSV file on which the row starts. They differ
	// only after a quoted line break.
	Number, Line int
	// Width counts the cells of a CSV file's row, with the empty ones. It is 0 in a workbook.
	Width int
	// Swallows counts the lines that look like rows of their own, and that a quote has made part of this one.
	Swallows int
	// Cells are those that are not empty, from left to right.
	Cells []Cell
}

// Kind says what a cell holds. In a CSV file that is always Text.
type Kind byte

// The kinds of cell.
const (
	Text Kind = iota
	Number
	Boolean
	Date
	// Error is such as #N/A.
	Error
	// Uncalculated is a formula whose value was not saved.
	Uncalculated
)

// Cell is a cell of a row.
type Cell struct {
	// Column counts from 0.
	Column int
	Kind   Kind
	// Text is what a spreadsheet shows, such as 007 or 12%.
	Text string
	// Value is a Number as JSON has it, a Boolean as true or false, or a Date as 2006-01-02T15:04:05.
	Value string

	// merged marks the copy of a cell that reaches down into this row.
	merged bool
	// start and end count bytes of a CSV file's text.
	start, end int
}

// ColumnName returns the letters of a column that is counted from 0.
func ColumnName(column int) string {
	name := ""
	for column++; column > 0; column = (column - 1) / 26 {
		name = string(rune('A'+(column-1)%26)) + name
	}
	return name
}

// Address returns the name of one of the row's cells, such as B7.
func (r Row) Address(c Cell) string { return ColumnName(c.Column) + strconv.Itoa(r.Number) }

// At returns the cell of a column, which may be empty.
func (r Row) At(column int) Cell {
	if i, found := slices.BinarySearchFunc(r.Cells, Cell{Column: column}, byColumn); found {
		return r.Cells[i]
	}
	return Cell{}
}

// IsNumeric reports whether a cell holds a number, also as text, or anything else that is not text.
func (c Cell) IsNumeric() bool { return c.Kind != Text || ReadNumber(c.Text) != Readings{} }
