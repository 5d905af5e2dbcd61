package detect

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

var (
	// These never end a sentence.
	titles = text.SetOf("mr mrs ms mx dr prof rev hon gov sen rep gen col lt sgt capt cpt maj adm pres supt mt ft vs v cf e.g i.e viz messrs fig figs eq " +
		"mme mlle mm sr sra srta dra dott ing sig sig.ra hr fr frau z.b bzw ca vgl ggf inkl sog dhr mevr ул им проф акад тов т.е")
	// These may, which the word after them shows.
	abbreviations = text.SetOf("inc ltd co corp bros jr st ave rd blvd dept univ assn est no nos nr vol ch sec pp p ed eds al etc approx appt min max misc incl excl " +
		"jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thur thurs fri sat sun tel ext oz lb lbs sq mio mrd usw str janv févr juil déc " +
		"calif mass fla aprox pág ud uds av avda núm г гг руб тыс млн млрд др стр")
	listMark   = text.Pattern(`^\s*(?:[-*•–‣·]|\d{1,3}[.)])\s`)
	lowerStart = text.Pattern(`\p{Ll}{4}\. \p{Ll}`)
)

// Sentences finds the sentences of s, without the white space around them. It
// starts from Unicode's rules, which know no abbreviations and no wrapped lines.
func Sentences(s string, profile *lang.Profile) []text.Span {
	var found []text.Span
	worded := false // whether the last one has a letter yet
	add := func(start, end int, joined bool) {
		span := text.Span{Start: text.Skip(s[:end], start, unicode.IsSpace), End: text.SkipBack(s, start, end, unicode.IsSpace)}
		switch n := len(found); {
		case span.Start >= span.End:
			return
		case n > 0 && (joined || !strings.ContainsFunc(span.Of(s), text.IsWordRune) || !worded && listMark().MatchString(ahead(s, found[n-1].Start))):
			found[n-1].End = span.End
		case strings.ContainsFunc(span.Of(s), text.IsWordRune):
			found, worded = append(found, span), false
		}
		worded = worded || strings.ContainsFunc(span.Of(s), unicode.IsLetter)
	}
	for it := sentences.FromString(s); it.Next(); {
		start := it.Start()
		joined := len(found) > 0 && goesOn(s, found[len(found)-1].End, text.Skip(s[:it.End()], start, unicode.IsSpace), profile)
		// Unicode's rules end no sentence before a small letter.
		if strings.Contains(strings.TrimRight(it.Value(), ". "), ". ") {
			for _, m := range lowerStart().FindAllStringIndex(it.Value(), -1) {
				stop := it.Start() + m[0] + strings.Index(it.Value()[m[0]:], ".")
				if word := wordBefore(s, stop); !titles[word] && !abbreviations[word] {
					add(start, stop+1, joined)
					start, joined = stop+1, false
				}
			}
		}
		add(start, it.End(), joined)
	}
	return found
}

// wordBefore returns the folded word that ends at i, with any points inside it.
func wordBefore(s string, i int) string {
	const longest = 24
	return text.Fold(s[text.SkipBack(s, max(0, i-longest), i, func(r rune) bool { return r == '.' || text.IsWordRune(r) && !text.Unspaced(r) }):i])
}

// goesOn reports whether the text from next on belongs to the sentence that seems to end at end.
func goesOn(s string, end, next int, profile *lang.Profile) bool {
	if next-end > 64 {
		return false
	}
	gap, last, first := s[end:next], text.RuneBefore(s, end), text.RuneAt(s, next)
	if strings.Count(gap, "\n") > 1 || strings.Contains(gap, "\n") && listMark().MatchString(ahead(s, next)) {
		return false
	}
	closed := text.SkipBack(s, max(0, end-8), end, func(r rune) bool { return r == '"' || r == '\'' || unicode.In(r, unicode.Pe, unicode.Pf, unicode.Pi) })
	switch stop := text.RuneBefore(s, closed); {
	case !unicode.Is(unicode.Sentence_Terminal, stop):
		return true // a wrapped line
	case closed < end && (unicode.IsLower(first) || first == 'と' || first == 'っ' || first == 'の' || first == '라'), unicode.IsLower(first) && stop != '.' && gap == "":
		return true // "Stop!" she said.
	case last != '.':
		return false
	}
	word := wordBefore(s, end-1)
	following, _, _ := nextWord(s, next)
	initials := unicode.IsLetter(text.RuneAt(word, 0)) && (utf8.RuneCountInString(word) == 1 || strings.Contains(word, ".") && utf8.RuneCountInString(word[strings.LastIndex(word, "."):]) == 2)
	ordinal := len(word) <= 2 && text.IsDigit(text.RuneAt(word, 0)) && (Month(following) != 0 && !profile.Suggests("en") || profile.Suggests("de"))
	starter := profile.IsCommon(following) && unicode.IsUpper(first) && text.RuneAt(s, next+1) != '.' && Month(following) == 0 && following != "new"
	return titles[word] || (abbreviations[word] && (word != "no" || unicode.IsDigit(first)) || initials || ordinal) && !starter
}
