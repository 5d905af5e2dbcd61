package main

import (
	"image"
	"image/png"
	"strings"
)

// limitsOfPages are tried in the packages pdf and ocr, under runtime/document/formats/internal.
const limitsOfPages = `| Time to read or draw one page of a PDF | 1 min |
| Memory for one PDF | 1 GiB, for each of up to 4 that are read at once |
| What one stream of a PDF's page unpacks to | 512 MiB |
| Pixels of a picture in a PDF | 200,000,000, if its page needs OCR |
| Time of one run of tesseract | 2 min. A page takes two runs, or up to five if it is not upright |
`

var limitsOfScans = []limit{{
	row: "Pixels of an image | 70,000,000", at: 7000, heavy: true, taken: `"pages"`, refusal: "limit of 70 million",
	try: func(s *sandbox, n int) string {
		var file strings.Builder
		_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, 10_000, n))) // a builder takes everything
		s.write("a.png", file.String())
		return s.attempt("read", "--json", "a.png")
	},
}}
