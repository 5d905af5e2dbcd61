package main

import (
	"archive/zip"
	"bytes"
	"strings"

	"github.com/conductor/conductor/testdata/support/expect"
)

// batchOf returns the start of what a batch prints.
func (s *sandbox) batchOf(content string, args ...string) string {
	s.write("rows", content)
	out, _ := s.command("conductor", append([]string{"run", "slugify", "--batch", "rows"}, args...)...).CombinedOutput()
	return string(out[:min(len(out), 500)])
}

var limitsOfTables = []limit{
	{
		row: "What an XLSX file unpacks to | 512 MiB", at: 512 << 20, taken: `"zoe-muller"`, refusal: "limit of 512 MiB",
		try: func(s *sandbox, n int) string {
			orders, err := zip.OpenReader(repository("runtime", "document", "table", "testdata", "orders.xlsx"))
			expect.NoError(s.t, err)
			defer func() { _ = orders.Close() }()
			var file bytes.Buffer
			padded, rest := zip.NewWriter(&file), uint64(n)
			for _, part := range orders.File {
				expect.NoError(s.t, padded.Copy(part))
				rest -= part.UncompressedSize64
			}
			_, err = padded.CreateRaw(&zip.FileHeader{Name: "padding", UncompressedSize64: rest})
			expect.NoError(s.t, err)
			expect.NoError(s.t, padded.Close())
			return s.batchOf(file.String(), "--map", "text=name")
		},
	},
	{
		row: "A row of a CSV file | 16 MiB", at: 16 << 20, past: 16<<20 + 16<<10, heavy: true,
		taken: `"finis"`, refusal: "limit of 16 MiB",
		try: func(s *sandbox, n int) string { return s.batchOf("text,x\n" + filled("FINIS,*\n", n)) },
	},
	{
		row: "Rows above a table's header | 49", at: 49, taken: `"finis"`, refusal: "no column for text",
		try: func(s *sandbox, n int) string { return s.batchOf(strings.Repeat("Title\n", n) + "id,text\n1,FINIS\n") },
	},
}
