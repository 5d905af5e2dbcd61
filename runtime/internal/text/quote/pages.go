package quote

import (
	"slices"
	"strconv"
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
	// pastTitle says that a title lies between the line and the page break.
	pastTitle bool
}

// deepestMargin is the most lines of a header or a footer.
const deepestMargin = 5

func readPages(s string) *pages {
	p := &pages{text: s}
	if !strings.Contains(s, "\f") {
		return p
	}
	var tops, bottoms []margin
	seen := map[mark]int{}
	start, number := 0, 0
	for page := range strings.SplitSeq(s, "\f") {
		lines := linesOf(page, start)
		if start, number = start+len(page)+1, number+1; lines == nil {
			continue
		}
		depth := min(len(lines), deepestMargin+1)
		top := margin{lines: slices.Clone(lines[:depth]), page: number}
		bottom := margin{lines: slices.Clone(lines[len(lines)-depth:]), page: number, side: -1}
		slices.Reverse(bottom.lines)
		tops, bottoms = append(tops, top), append(bottoms, bottom)
		for _, mark := range slices.Concat(slices.Concat(top.marks(s)...), slices.Concat(bottom.marks(s)...)) {
			seen[mark]++
		}
	}
	for i := 1; i < len(tops); i++ {
		p.breaks = append(p.breaks, pageBreak{p.edges(bottoms[i-1], seen), p.edges(tops[i], seen)})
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

// margin is the lines from a page's edge inwards. side is 0 at the top of the page, and -1 at the bottom.
type margin struct {
	lines      []text.Span
	page, side int
}

// mark is what a header or a footer has in common with that of another page: its place, and all of its text but for
// one number that rises with the page's. Rows that differ in any other figure share none.
type mark struct {
	side, depth   int
	before, after string
	pastPage      int
}

var (
	figure     = text.Pattern(`\d+(?:[.,]\d+)*`)
	pageNumber = text.Pattern(`(?i)^[\pP\s|]*((?:p|page|seite|página|pagina|sida|side|strona|стр|страница|第)\.? ?)?` +
		`(?:(\d{1,4})|[ivx]{1,6})( ?(?:/|\pL{1,3}) ?\d{1,4})? ?[页頁]?[\pP\s|]*$`)
	quantity = text.Pattern(`[\p{Sc}%]|\d[.,]\d\d|\b[A-Z]{3} ?\d|\d ?[A-Z]{3}\b`)
)

// marks returns those of each line.
func (m margin) marks(s string) [][]mark {
	const mostFigures = 12
	all := make([][]mark, len(m.lines))
	depth := 0
	for i, line := range m.lines {
		written := strings.Join(strings.Fields(line.Of(s)), " ")
		all[i] = []mark{{side: m.side, depth: depth, before: written}}
		for _, at := range figure().FindAllStringIndex(written, mostFigures) {
			if n, err := strconv.Atoi(written[at[0]:at[1]]); err == nil {
				all[i] = append(all[i], mark{m.side, depth, written[:at[0]], written[at[1]:], n - m.page})
			}
		}
		if !m.isPageNumber(written) { // which a first page often lacks
			depth++
		}
	}
	return all
}

// isPageNumber reports whether a line is surely one. A bare figure must be no higher than the count of pages so far.
func (m margin) isPageNumber(line string) bool {
	parts := pageNumber().FindStringSubmatch(line)
	if parts == nil || quantity().MatchString(line) {
		return false
	}
	n, _ := strconv.Atoi(parts[2])
	return parts[1] != "" || n <= m.page
}

// edges goes through a margin as far as the first line that is surely of the page's body.
func (p *pages) edges(m margin, seen map[mark]int) []edge {
	var edges []edge
	pastTitle, pastNumber := false, false
	for i, marks := range m.marks(p.text) {
		line := m.lines[i]
		written := line.Of(p.text)
		if all := words(written); len(all) > 0 {
			edges = append(edges, edge{line, all[(len(all)+m.side)%len(all)], pastTitle})
		}
		switch {
		case !pastNumber && m.isPageNumber(written):
			p.running, pastNumber = append(p.running, line), true
		case slices.ContainsFunc(marks, func(k mark) bool { return seen[k] > 1 }),
			!strings.ContainsFunc(written, text.IsWordRune):
			p.running = append(p.running, line)
		case !pastTitle && isTitle(written): // a header that only this page has
			pastTitle = true
		default:
			return edges
		}
	}
	return edges
}

const longestTitle = 10 // words

// isTitle reports whether a line is short, starts with no small letter, has no amount, and neither ends a sentence nor
// denies one.
func isTitle(line string) bool {
	return len(words(line)) <= longestTitle && !unicode.IsLower(text.RuneAt(line, 0)) && !quantity().MatchString(line) &&
		!strings.ContainsRune(".,;:!?。、，", text.RuneBefore(line, len(line))) && negationIn(line) == ""
}

// joins reports whether the text may go on from one line to another. A title looks just like a label or a value, so
// it is passed over only within a sentence.
func (p *pages) joins(stop, resume edge) bool {
	if !stop.pastTitle && !resume.pastTitle {
		return true
	}
	last := text.RuneBefore(p.text, stop.End)
	isFullLine := len(words(stop.Of(p.text))) > longestTitle && (unicode.IsLetter(last) || last == ',')
	return isFullLine || last != ':' && unicode.IsLower(text.RuneAt(p.text, resume.Start))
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
				if i+j == 0 || tries == mostTries || !strings.Contains(letters, stop.word+resume.word) || !p.joins(stop, resume) {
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
