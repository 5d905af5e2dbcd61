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
	titles = text.SetOf(`mr mrs ms mx dr prof rev hon gov sen rep gen col lt sgt capt cpt maj adm pres supt mt ft vs
		v cf e.g i.e viz messrs fig figs eq mme mlle mm sr sra srta dra dott ing sig sig.ra hr fr frau z.b bzw ca vgl
		ggf inkl sog dhr mevr ул им проф акад тов т.е`)
	// These may, which the word after them shows.
	abbreviations = text.SetOf(`inc ltd co corp bros jr st ave rd blvd dept univ assn est no nos nr vol ch sec pp p
		ed eds al etc approx appt min max misc incl excl jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues
		wed thu thur thurs fri sat sun tel ext oz lb lbs sq mio mrd usw str janv févr juil déc calif mass fla aprox pág
		ud uds av avda núm г гг руб тыс млн млрд др стр`)
	listMark   = text.Pattern(`^\s*(?:[-*•–‣·]|\d{1,3}[.)])\s`)
	lowerStart = text.Pattern(`\p{Ll}{4}\. \p{Ll}`)
)

// Sentences finds the sentences of s, without the white space around them. It
// starts from Unicode's rules, which know no abbreviations and no wrapped lines.
func Sentences(s string, profile *lang.Profile) []text.Span {
	r := &sentenceReader{s: s}
	for it := sentences.FromString(s); it.Next(); {
		start, segment := it.Start(), it.Value()
		firstWord := text.Skip(s[:it.End()], start, unicode.IsSpace)
		joined := len(r.found) > 0 && goesOn(s, r.last().End, firstWord, profile)
		// Unicode's rules end no sentence before a small letter.
		if strings.Contains(strings.TrimRight(segment, ". "), ". ") {
			for _, m := range lowerStart().FindAllStringIndex(segment, -1) {
				stop := it.Start() + m[0] + strings.Index(segment[m[0]:], ".")
				if word := wordBefore(s, stop); !titles[word] && !abbreviations[word] {
					r.add(start, stop+1, joined)
					start = stop + 1
					joined = false
				}
			}
		}
		r.add(start, it.End(), joined)
	}
	return r.found
}

type sentenceReader struct {
	s     string
	found []text.Span
	// hasLetter is set once the last sentence has one, and so is more than the number of a list's item.
	hasLetter bool
}

func (r *sentenceReader) last() *text.Span { return &r.found[len(r.found)-1] }

// add takes a part of the text as a sentence, or as more of the last one.
func (r *sentenceReader) add(start, end int, joined bool) {
	span := text.Span{
		Start: text.Skip(r.s[:end], start, unicode.IsSpace),
		End:   text.SkipBack(r.s, start, end, unicode.IsSpace),
	}
	if span.Start >= span.End {
		return
	}
	hasWord := strings.ContainsFunc(span.Of(r.s), text.IsWordRune)
	switch {
	case len(r.found) > 0 && (joined || !hasWord || r.lastIsListMark()):
		r.last().End = span.End
	case hasWord:
		r.found = append(r.found, span)
		r.hasLetter = false
	}
	r.hasLetter = r.hasLetter || strings.ContainsFunc(span.Of(r.s), unicode.IsLetter)
}

func (r *sentenceReader) lastIsListMark() bool {
	return !r.hasLetter && listMark().MatchString(ahead(r.s, r.last().Start))
}

// wordBefore returns the folded word that ends at i, with any points inside it.
func wordBefore(s string, i int) string {
	const longest = 24
	start := text.SkipBack(s, max(0, i-longest), i, func(r rune) bool { return r == '.' || isSpacedWordRune(r) })
	return text.Fold(s[start:i])
}

// goesOn reports whether the text from next on belongs to the sentence that seems to end at end.
func goesOn(s string, end, next int, profile *lang.Profile) bool {
	const longestGap = 64
	if next-end > longestGap {
		return false
	}
	gap := s[end:next]
	if breaks := strings.Count(gap, "\n"); breaks > 1 || breaks == 1 && listMark().MatchString(ahead(s, next)) {
		return false
	}
	beforeClosers := text.SkipBack(s, max(0, end-8), end, isCloser)
	stop, first := text.RuneBefore(s, beforeClosers), text.RuneAt(s, next)
	switch {
	case !unicode.Is(unicode.Sentence_Terminal, stop):
		return true // a wrapped line
	case beforeClosers < end && (unicode.IsLower(first) || strings.ContainsRune("とっの라", first)):
		return true // "Stop!" she said.
	case unicode.IsLower(first) && stop != '.' && gap == "":
		return true
	case text.RuneBefore(s, end) != '.':
		return false
	}
	return pointAbbreviates(s, end-1, next, profile)
}

func isCloser(r rune) bool {
	return r == '"' || r == '\'' || unicode.In(r, unicode.Pe, unicode.Pf, unicode.Pi)
}

// pointAbbreviates reports whether a point belongs to the word before it, and does not also end the sentence.
func pointAbbreviates(s string, point, next int, profile *lang.Profile) bool {
	word := wordBefore(s, point)
	if titles[word] {
		return true
	}
	following, _, _ := nextWord(s, next)
	first := text.RuneAt(s, next)
	beforeMonth := Month(following) != 0
	abbreviation := abbreviations[word] && (word != "no" || unicode.IsDigit(first))
	lastPart := word[strings.LastIndex(word, ".")+1:]
	initials := unicode.IsLetter(text.RuneAt(word, 0)) && utf8.RuneCountInString(lastPart) == 1
	ordinal := len(word) <= 2 && text.IsDigit(text.RuneAt(word, 0)) &&
		(beforeMonth && !profile.Suggests("en") || profile.Suggests("de"))
	startsSentence := profile.IsCommon(following) && unicode.IsUpper(first) &&
		text.RuneAt(s, next+1) != '.' && !beforeMonth && following != "new"
	return (abbreviation || initials || ordinal) && !startsSentence
}
