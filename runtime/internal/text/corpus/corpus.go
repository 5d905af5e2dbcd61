// Package corpus makes the texts of property tests and benchmarks.
package corpus

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Pieces that have tripped text functions up.
var pieces = append(strings.Fields(`the cat Dr. U.S. Zoé O’Neil Straße İstanbul ΟΔΟΣ Привет مرحبا ـ שלום
	हिन्दी ไทย 日本語 です 한국어 ﬁ ｆｕｌｌ ３４ ٢٥ ½ 三十四 万 年 月 日 HTTPServer userIDs snake_case C++ 0 1 7 12 007 1,250.50
	1.250,50 -3 4.2 1e3 million twenty-one March 2025 2025-03-05 03/04/25 14:30 pm $ € % 202-555-0143 +44 (0)20 ext.
	call kai@example.org at dot https://example.org/a_(b) http:// {{a}} {b} <i> %s [REDACTED] true None // /* \
	\u00e9 . , ; : ! ? ' " “ ” ( ) [ ] { } - – / @ # & * _ … 。 👩‍💻 🇳🇿 👍🏽`),
	" ", " ", " ", "\n", "\r\n", "\t", "\u00A0", "\u200B", "\u00AD", "e\u0301", "\x00", "```")

// Text returns a short text of awkward pieces.
func Text(random *rand.Rand) string {
	var out strings.Builder
	for range random.IntN(12) {
		out.WriteString(pieces[random.IntN(len(pieces))])
		if random.IntN(3) > 0 {
			out.WriteByte(' ')
		}
	}
	return out.String()
}

// Kinds names the large texts.
var Kinds = []string{"prose", "unspaced", "cjk", "figures"}

// Large returns a text of about size bytes, in which few words repeat for long.
func Large(kind string, size int) string {
	format := map[string]string{
		"prose": "The council of Alder%[1]d approved $%[2]d,250.50 on %[3]d March 2025, " +
			"and Dr. Rao said that the work on the old bridge starts in June. " +
			"Write to kai%[1]d@example.org, see https://example.org/%[1]d or call 202-555-0%[2]d.\n",
		"unspaced": "a.b@c%[1]d-x_y/z:%[2]dAb(q%[3]d,",
		"cjk":      "市議会は2025年3月%[3]d日に%[2]d万円の予算を承認した。第%[1]d号の橋の修理は六月に始まり、運賃は来年値上げされる予定だ。",
		"figures":  "%[1]d %[2]d %[3]d.5 %[3]d/%[3]d ",
	}[kind]
	var out strings.Builder
	for i := 0; out.Len() < size; i++ {
		fmt.Fprintf(&out, format, i, 100+i%900, 1+i%28)
	}
	return out.String()
}
