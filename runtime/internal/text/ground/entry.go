package ground

import (
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
)

// entry is how a line goes on around the words of a label, as "Grand total incl. tax: 8.40" does around "total".
type entry struct {
	// The label's other words, before and after those that were asked for.
	leading, trailing int
	// isOther marks a label for something else, as "Sub-total" is for "total" and "Total incl. tax" for "tax".
	isOther  bool
	hasColon bool
	inProse  bool
	// hasAside marks a label with a rate or with words in brackets.
	hasAside bool
	// value is the first cell after the label, and extent all that stands between the words and the next label.
	value, extent text.Span
}

// withOrWithout are the words that say what an amount takes in.
const withOrWithout = `(?:ex|(?:ex|in)[ck]l?|(?:ex|in)clu(?:ding|sive|des|ded)|zzgl|before|after|with|without|hors)`

var (
	makesOther = text.Pattern(`(?i)(?:^|\PL)(?:sub|non|pre|sous|` + withOrWithout + `)[ .-]+(?:of |in )?$`)
	adjusts    = text.Pattern(`(?i)^[^\d:]*\b` + withOrWithout + `\b`)
	// What ends a clause, a cell or the value of the label before.
	leadStart = text.Pattern(`^.*(?:[,;|:：\t。、，{\d]|  |[.!?] )`)
	cellEnd   = text.Pattern(`[,;.] |[|\t。、，]|  |",`)
	// A colon that is no part of a time or a URL.
	labelColon = text.Pattern(`(?:^|\D)([:：=])(?:$|[^/])|\d([:：])(?:$|[^\d/])`)
	// The value of a pair in a log, as in status=502.
	assigned   = text.Pattern(`^=("[^"]*"|\S+)(?: +[\w.]+=|$)`)
	nextClause = text.Pattern(`^(?: ?[^\s\d,;]{1,4})?[,;] \pL`)
	dashAsSign = text.Pattern(`^[*_" ]* [-–—] `)
	number     = text.Pattern(`\d(?:[\d.,:/-]*\d)?(?: ?%)?`)
)

// colonIn returns where the first colon that ends a label starts and ends.
func colonIn(s string) (start, end int, found bool) {
	m := labelColon().FindStringSubmatchIndex(s)
	if m == nil {
		return 0, 0, false
	}
	return max(m[2], m[4]), max(m[3], m[5]), true
}

// blankedOut hides the rates and asides of a label, and keeps every other byte in its place.
func blankedOut(s string) string {
	return rateOrAside().ReplaceAllStringFunc(s, func(m string) string { return strings.Repeat("_", len(m)) })
}

func (l *layout) entryAt(at text.Span) entry {
	before, after := l.beside(at)
	var e entry
	e.isOther = makesOther().MatchString(before[max(0, len(before)-24):])
	if m := assigned().FindStringSubmatchIndex(after); m != nil && !strings.HasSuffix(before, "_") {
		value := text.Span{Start: at.End + m[2], End: at.End + m[3]}
		return entry{hasColon: true, value: value, extent: value}
	}
	lead := before[len(leadStart().FindString(before)):]
	e.leading = len(wordsIn(lead))

	hidden := blankedOut(after)
	digit := strings.IndexFunc(hidden+"0", unicode.IsDigit)
	labelEnd, start := 0, 0
	if colon, end, found := colonIn(hidden); found && colon < digit && isRestOfLabel(hidden[:colon]) {
		e.hasColon, labelEnd, start = true, colon, end
	} else if dash := dashAsSign().FindString(after); dash != "" {
		e.hasColon, start = true, len(dash)
	} else if digit < len(after) {
		labelEnd = digit
		start = strings.LastIndexAny(after[:digit], " \t|") + 1
	} else if !isFigures(after) {
		labelEnd, start = len(after), len(after)
	}
	e.trailing = len(wordsIn(hidden[:labelEnd]))
	e.hasAside = hidden[:labelEnd] != after[:labelEnd]
	e.inProse = !e.hasColon && isProse(lead+at.Of(l.text)+after)
	start = text.Skip(after, start, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("*_|:", r) })
	end := start + e.valuesEnd(after[start:])
	e.extent = text.Span{Start: at.End, End: at.End + end}
	if e.inProse {
		e.extent.End = min(e.extent.End, at.End+clauseEnd(after))
	}
	e.value = text.Span{Start: at.End + start, End: at.End + start + len(firstCell(after[start:], end-start))}
	return e
}

func isRestOfLabel(s string) bool {
	const mostWords = 6
	return len(wordsIn(s)) <= mostWords && !strings.ContainsAny(s, ",;。、，")
}

var sentenceEnd = text.Pattern(`[.!?;] |。|$`)

func clauseEnd(s string) int { return sentenceEnd().FindStringIndex(s)[0] }

// valuesEnd returns where the next label starts, in what follows a label.
func (e entry) valuesEnd(s string) int {
	end := len(s)
	if colon, _, found := colonIn(blankedOut(s)); found {
		end = colon
	}
	for _, m := range number().FindAllStringIndex(s[:end], -1) {
		written, rest := s[m[0]:m[1]], s[m[1]:end]
		word := strings.TrimLeft(rest, " \t,;|")
		word = word[:text.Skip(word, 0, unicode.IsLetter)]
		isAmount := amount().MatchString(written)
		switch {
		case !e.hasColon && nextClause().MatchString(rest):
			return m[1]
		case len(word) < 3 || detect.IsCurrency(word) || strings.HasSuffix(written, "%"):
		case e.hasColon && (!isAmount || !unicode.IsUpper(text.RuneAt(word, 0))):
		case isAmount || !amount().MatchString(rest): // else it is a count, as in "Total 3 items 12.00"
			return m[1]
		}
	}
	return end
}

// firstCell returns the first value in s, of which the first size bytes are the label's.
func firstCell(s string, size int) string {
	cell := s[:size]
	if m := cellEnd().FindStringIndex(cell); m != nil {
		return cell[:m[0]]
	}
	// Words before a colon are the next label, as in "Fax: Order no: 5".
	if _, _, found := colonIn(s[size:min(len(s), size+len("："))]); found && !strings.ContainsFunc(cell, unicode.IsDigit) {
		words := strings.Fields(cell)
		return cell[:len(cell)-len(strings.TrimLeft(cell, " "))] + strings.Join(words[:max(0, len(words)-2)], " ")
	}
	return cell
}

// noValue holds the words with which a value says that there is none.
var noValue = text.SetOf(`n/a na n.a none null nil no not unknown tba tbc tbd pending missing see unspecified
	undisclosed unavailable empty blank keine kein unbekannt entfällt aucun aucune néant inconnu ninguno ninguna
	withheld redacted nicht desconocido nessuno nenhum geen нет なし 不明 未定 无 없음`)

// SaysNone reports whether a value that starts with a word says that there is none, as n/a and "not given" do.
func SaysNone(word string) bool {
	word = text.Fold(strings.TrimFunc(word, func(r rune) bool { return !text.IsWordRune(r) }))
	return noValue[word]
}

func isFilled(value string) bool {
	words := strings.Fields(value)
	if len(words) == 0 || !strings.ContainsFunc(value, text.IsWordRune) || text.HasPrefixFold(value, "to be ") {
		return false
	}
	return !SaysNone(words[0]) && !detect.IsCurrency(strings.TrimSpace(value))
}
