package source_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/conductor/conductor/cmd/internal/batch/source"
	"github.com/conductor/conductor/testdata/support/expect"
)

func TestAWorkbooksCellsPassThroughAsTheyAreStored(t *testing.T) {
	for _, c := range []struct {
		format string
		stored []float64
		want   []string
	}{
		{"0.00", []float64{1.23456, 0}, []string{"1.23456", "0"}},
		{`#,##0,"k"`, []float64{123456}, []string{"123456"}},
		{"0%", []float64{0.126}, []string{"0.126"}},
		{"mmm-yy", []float64{45720, 45720.5}, []string{`"2025-03-04"`, `"2025-03-04T12:00:00"`}},
		{"[h]:mm", []float64{1.25, 0, 7.0 / 86400}, []string{`"30:00:00"`, `"00:00:00"`, `"00:00:07"`}},
		{"000", []float64{123, 7}, []string{`"123"`, `"007"`}},
		{`"INV-"0`, []float64{120}, []string{`"INV-120"`}},
	} {
		book, want := excelize.NewFile(), ""
		expect.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]string{"name", "x"}))
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &c.format})
		expect.NoError(t, err)
		for i, stored := range c.stored {
			expect.NoError(t, book.SetCellStr("Sheet1", fmt.Sprint("A", i+2), "a"))
			expect.NoError(t, book.SetCellFloat("Sheet1", fmt.Sprint("B", i+2), stored, -1, 64))
			want += `{"name":"a"} {"x":` + c.want[i] + "}\n"
		}
		expect.NoError(t, book.SetCellStyle("Sheet1", "B2", fmt.Sprint("B", len(c.stored)+1), style))
		path := filepath.Join(t.TempDir(), "in.xlsx")
		expect.NoError(t, book.SaveAs(path))
		expect.Equal(t, c.format, rowsOf(t, source.Options{Paths: []string{path}})+"\n", want)
	}
}
