package quote

import (
	"slices"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/ground"
)

// pages knows what stands between the last words of one page and the first of the next.
type pages struct {
	text   string
	breaks []pageBreak
	// running are the headers, footers and page numbers, in order.
	running []text.Span
}

// pageBreak has the lines on which the text may stop, and those on which it may go on, the outermost first.
type pageBreak struct{ stops, resumes []edge }

// edge is a line, with its word that is nearest to the page break.
type edge struct {
	text.Span
	word string
}

// deepestMargin is the most lines of a header or a footer.
const deepestMargin = 5

func readPages(s string) *pages {
	p := &pages{text: s}
	if !strings.Contains(s, "\f") {
		return p
	}
	var tops, bottoms [][]text.Span
	seen := map[string]int{}
	start := 0
	for page := range strings.SplitSeq(s, "\f") {
		lines := linesOf(page, start)
		if start += len(page) + 1; lines == nil {
			continue
		}
		depth := min(len(lines), deepestMargin+1)
		top, bottom := slices.Clone(lines[:depth]), slices.Clone(lines[len(lines)-depth:])
		slices.Reverse(bottom)
		tops, bottoms = append(tops, top), append(bottoms, bottom)
		own := map[string]bool{}
		for _, line := range slices.Concat(top, bottom) {
			own[withoutNumbers(line.Of(s))] = true
		}
		for wording := range own {
			seen[wording]++
		}
	}
	for i := 1; i < len(tops); i++ {
		p.breaks = append(p.breaks, pageBreak{p.edges(bottoms[i-1], seen, -1), p.edges(tops[i], seen, 0)})
	}
	slices.SortFunc(p.running, func(a, b text.Span) int { return a.Start - b.Start })
	p.running = slices.Compact(p.running)
	return p
}

// linesOf returns the lines that are not blank, of a page that starts at an offset.
func linesOf(page string, offset int) []text.Span {
	var lines []text.Span
	for line := range strings.Lines(page) {
		if body := strings.TrimSpace(line); body != "" {
			start := offset + strings.Index(line, body)
			lines = append(lines, text.Span{Start: start, End: start + len(body)})
		}
		offset += len(line)
	}
	return lines
}

func withoutNumbers(line string) string {
	return strings.Join(strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) }), " ")
}

var pageNumber = text.Pattern(`(?i)^\W*(?:(?:p|page|seite|página|pagina|sida|side|strona|стр|страница|第)\.? ?)?` +
	`(?:\d{1,4}|[ivx]{1,6})(?: ?(?:/|\pL{1,3}) ?\d{1,4})? ?[页頁]?\W*$`)

// edges goes through lines from a page's edge inwards, as far as the first that is surely of its body.
// side is 0 at the top of a page, and -1 at the bottom.
func (p *pages) edges(lines []text.Span, seen map[string]int, side int) []edge {
	var edges []edge
	titles := 0
	for _, line := range lines {
		written := line.Of(p.text)
		if all := words(written); len(all) > 0 {
			edges = append(edges, edge{line, all[(len(all)+side)%len(all)]})
		}
		wording := withoutNumbers(written)
		switch {
		case pageNumber().MatchString(written), wording != "" && seen[wording] > 1,
			!strings.ContainsFunc(written, text.IsWordRune):
			p.running = append(p.running, line)
		case titles == 0 && isTitle(written): // a header that only this page has
			titles++
		default:
			return edges
		}
	}
	return edges
}

// isTitle reports whether a line is short, starts with no small letter, and neither ends a sentence nor denies one.
func isTitle(line string) bool {
	const mostWords = 10
	return len(words(line)) <= mostWords && !unicode.IsLower(text.RuneAt(line, 0)) &&
		!strings.ContainsRune(".,;:!?。、，", text.RuneBefore(line, len(line))) && negationIn(line) == ""
}

func words(s string) []string {
	var all []string
	for token := range text.Tokens(s) {
		if strings.ContainsFunc(token, text.IsWordRune) {
			all = append(all, token)
		}
	}
	return all
}

// body returns a part of the text without its running lines.
func (p *pages) body(part text.Span) string {
	var out strings.Builder
	from, _ := slices.BinarySearchFunc(p.running, part.Start, func(line text.Span, at int) int { return line.Start - at })
	for _, line := range p.running[from:] {
		if line.End > part.End {
			break
		}
		out.WriteString(p.text[part.Start:line.Start])
		part.Start = line.End
	}
	return out.String() + part.Of(p.text)
}

// across returns the places where a quote passes over the lines between two pages.
func (p *pages) across(quote string) []Place {
	const mostTries = 200
	letters := strings.Join(words(quote), "")
	var places []Place
	tries := 0
	for _, b := range p.breaks {
		for i, stop := range b.stops {
			for j, resume := range b.resumes {
				if i+j == 0 || tries == mostTries || !strings.Contains(letters, stop.word+resume.word) {
					continue
				}
				tries++
				places = append(places, p.bridging(quote, stop.End, resume.Start)...)
			}
		}
	}
	return places
}

// bridging looks for a quote in the text as it would be without the bytes from stop to resume.
func (p *pages) bridging(quote string, stop, resume int) []Place {
	reach := 2*len(quote) + 200
	start := max(0, stop-reach)
	before := p.text[start:stop] + "\n"
	for _, at := range ground.New(before + p.text[resume:min(len(p.text), resume+reach)]).FindAll(quote) {
		if at.Start < stop-start && at.End > len(before) {
			return []Place{{{Start: start + at.Start, End: stop}, {Start: resume, End: resume + at.End - len(before)}}}
		}
	}
	return nil
}
