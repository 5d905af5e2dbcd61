package main

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/conductor/conductor/testdata/support/docxs"
)

// timeToRead is tried on a fake clock, in runtime/document/formats.
const timeToRead = "| Time to read a document | 2 min, or 120 min for a PDF, an image, a DOCX file or an e-mail |\n"

// readingFile returns the try of a limit, which gives the end of what `read` prints of a file.
func readingFile(name string, content func(n int) string) func(*sandbox, int) string {
	return func(s *sandbox, n int) string {
		s.write(name, content(n))
		out, _ := s.command("conductor", "read", name).CombinedOutput()
		return string(out[max(len(out)-500, 0):])
	}
}

const lastWord = "<p><r><t>FINIS</t></r></p>"

func mailOfParts(boundary string, parts ...string) string {
	line := "\n--" + boundary
	return "Content-Type: multipart/mixed; boundary=" + boundary + "\n" + line + "\n" +
		strings.Join(parts, line+"\n") + line + "--\n"
}

var limitsOfFormats = []limit{
	{
		row: "A document's file | 100 MiB", at: 100 << 20, heavy: true, taken: "FINIS", refusal: "limit of 100 MiB",
		try: readingFile("a.html", func(n int) string { return filled("<!--*-->FINIS", n) }),
	},
	{
		row: "A document's text | 16 MiB", at: 16 << 20, heavy: true, taken: "FINIS", refusal: "limit of 16 MiB",
		try: readingFile("a.txt", func(n int) string { return filled("*FINIS", n) }),
	},
	{
		row: "A document's pages | 5,000", at: 5000, taken: "FINIS", refusal: "limit of 5000 pages",
		try: readingFile("a.txt", func(n int) string { return strings.Repeat("\f", n-1) + "FINIS" }),
	},
	{
		row: "Files within files | 8 levels", at: 8, taken: "FINIS", refusal: "limit of 8 levels",
		try: readingFile("a.eml", func(n int) string {
			return strings.Repeat("Content-Type: message/rfc822\n\n", n) + "Subject: FINIS\n\n"
		}),
	},
	{
		row: "Files within one document | 5,000", at: 5000, taken: "FINIS", refusal: "limit of 5000 files",
		try: readingFile("a.docx", func(n int) string {
			body := strings.Repeat(`<altChunk id="a.txt"/>`, n-1) + `<altChunk id="b.txt"/>`
			return string(docxs.File(body, "a.txt", "a", "b.txt", "FINIS"))
		}),
	},
	{
		// Each part has a MiB less one KiB, which leaves room for the rest.
		row: "What a DOCX file unpacks to | 512 MiB", at: 512, heavy: true, taken: "FINIS", refusal: "limit of 512 MiB",
		try: readingFile("a.eml", func(n int) string {
			const header = "Content-Type: application/octet-stream\nContent-Transfer-Encoding: base64\n\n"
			attach := func(parts int, end string) string {
				file := docxs.File(strings.Repeat(`<altChunk id="a.bin"/>`, parts)+end, "a.bin", filled("{\\rtf*", 1023<<10))
				return header + base64.StdEncoding.EncodeToString(file)
			}
			return mailOfParts("b", attach(256, ""), attach(n-256, lastWord))
		}),
	},
	{
		row: "XML elements in a DOCX file | 5,000,000", at: 5_000_000, heavy: true,
		taken: "FINIS", refusal: "limit of 5,000,000 XML elements",
		try: readingFile("a.docx", func(n int) string { return string(docxs.File(strings.Repeat("<x/>", n-6) + lastWord)) }),
	},
	{
		row: "Nesting of those elements | 200 levels", at: 200, taken: "FINIS", refusal: "200 levels",
		try: readingFile("a.docx", func(n int) string {
			return string(docxs.File(strings.Repeat("<x>", n-5) + lastWord + strings.Repeat("</x>", n-5)))
		}),
	},
	{
		row: "Tags of a web page | 2,000,000", at: 2_000_000, heavy: true, taken: "FINIS", refusal: "limit of 2,000,000 tags",
		try: readingFile("a.html", func(n int) string { return strings.Repeat("<br>", n) + "FINIS" }),
	},
	{
		row: "Nesting of those tags | 512 levels", at: 512, taken: "FINIS", refusal: "512",
		try: readingFile("a.html", func(n int) string { return strings.Repeat("<div>", n-2) + "FINIS" }),
	},
	{
		row: "Parts of an e-mail | 1,000", at: 1000, taken: "FINIS", refusal: "limit of 1,000 parts",
		try: readingFile("a.eml", func(n int) string {
			return mailOfParts("b", strings.Split(strings.Repeat("\na,", n-2)+"\nFINIS", ",")...)
		}),
	},
	{
		row: "Nesting of those parts | 20 levels", at: 20, taken: "FINIS", refusal: "20 levels",
		try: readingFile("a.eml", func(n int) string {
			message := "\nFINIS"
			for i := range n {
				message = mailOfParts(fmt.Sprintf("b%02d", i), message)
			}
			return message
		}),
	},
}
