package html

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/conductor/conductor/runtime/document/formats/internal/flow"
)

// rows returns a table's cells, and writes its caption.
func (w walker) rows(table *html.Node) [][]flow.Cell {
	var rows, foot [][]flow.Cell
	for _, group := range w.shown(table) {
		switch group.DataAtom {
		case atom.Thead, atom.Tbody:
			rows = append(rows, w.within(group).group(group)...)
		case atom.Tfoot:
			foot = append(foot, w.within(group).group(group)...)
		default:
			w.element(group)
		}
	}
	return append(rows, foot...)
}

func (w walker) group(group *html.Node) [][]flow.Cell {
	var rows [][]flow.Cell
	// free is the first row in which no cell from above covers a column.
	var free [flow.MaxSpan]int
	for i, tr := range w.shown(group) {
		var row []flow.Cell
		column := 0
		for _, td := range w.shown(tr) {
			for column < len(free) && free[column] > i {
				column++
			}
			row = append(row, flow.Cell{Column: column, Text: w.within(tr).apart(walker.element, td)})
			for range min(max(number(td, "colspan", 1), 1), flow.MaxSpan) {
				if column < len(free) {
					free[column] = i + number(td, "rowspan", 1)
				}
				column++
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func (w walker) shown(n *html.Node) []*html.Node {
	var shown []*html.Node
	for _, child := range elements(n) {
		if w.styles.display(child) != "none" {
			shown = append(shown, child)
		}
	}
	return shown
}

// isRow reports whether a style sets an element's children side by side, as if they were cells.
func isRow(n *html.Node, display string) bool {
	if display != "flex" && display != "table-row" || n.DataAtom == atom.Ol || n.DataAtom == atom.Li {
		return false
	}
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode && strings.TrimSpace(child.Data) != "" {
			return false
		}
	}
	return true
}

func (w walker) boxes(n *html.Node) []flow.Cell {
	var row []flow.Cell
	for i, child := range elements(n) {
		row = append(row, flow.Cell{Column: i, Text: w.apart(walker.element, child)})
	}
	return row
}
