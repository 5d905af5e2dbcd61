package detect

import (
	"regexp"
	"slices"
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
	// These tie a sentence to the one before. They are among no language's commonest words.
	connectives = text.SetOf(`according accordingly additionally afterwards although besides consequently despite
		finally furthermore hence however instead meanwhile moreover nevertheless nonetheless otherwise overall
		therefore though thus`)
	listMark   = text.Pattern(`^\s*(?:[-*•–‣·]|(?:#+ |\*\*)?\d{1,3}[.)](?:\*\*)?)\s`)
	lowerStart = text.Pattern(`\p{Ll}{4}\. \p{Ll}`)
	gluedStart = text.Pattern(`\pL\p{Ll}\.\p{Lu}\p{Ll}*[ ,'’]`)
)

// IsAbbreviation reports whether a folded word is a known one, such as gov or dept.
func IsAbbreviation(word string) bool { return titles[word] || abbreviations[word] }

// IsTitle reports whether a folded word is an abbreviation that ends no sentence, such as dr.
func IsTitle(word string) bool { return titles[word] }

// IsConnective reports whether a folded word is one such as however.
func IsConnective(word string) bool { return connectives[word] }

// Sentences finds the sentences of s, without the white space around them. It
// starts from Unicode's rules, which know no abbreviations and no wrapped lines.
func Sentences(s string, profile *lang.Profile) []text.Span {
	r := &sentenceReader{s: s}
	for it := sentences.FromString(s); it.Next(); {
		start, segment := it.Start(), it.Value()
		firstWord := text.Skip(s[:it.End()], start, unicode.IsSpace)
		joined := len(r.found) > 0 && goesOn(s, r.last().End, firstWord, profile)
		for _, stop := range stopsWithin(segment, profile) {
			r.add(start, it.Start()+stop+1, joined)
			start = it.Start() + stop + 1
			joined = false
		}
		r.add(start, it.End(), joined)
	}
	return r.found
}

// stopsWithin returns the points at which Unicode's rules end no sentence, though one ends: before a small letter,
// or with no space after them.
func stopsWithin(segment string, profile *lang.Profile) []int {
	if !strings.Contains(strings.TrimRight(segment, ". \n"), ".") {
		return nil
	}
	points := func(pattern *regexp.Regexp) (found []int) {
		for _, m := range pattern.FindAllStringIndex(segment, -1) {
			if point := m[0] + strings.Index(segment[m[0]:], "."); !IsAbbreviation(wordBefore(segment, point)) {
				found = append(found, point)
			}
		}
		return found
	}
	// The point of strings.Builder is no stop. A common word after one shows a writer who leaves the spaces out.
	glued := points(gluedStart())
	beforeCommonWord := func(point int) bool {
		following, _ := nextWord(segment, point+1)
		return opensSentence(following, profile)
	}
	if !slices.ContainsFunc(glued, beforeCommonWord) {
		glued = nil
	}
	return slices.Sorted(slices.Values(append(glued, points(lowerStart())...)))
}

// opensSentence reports whether a folded word has no reason for a capital but the start of a sentence.
func opensSentence(word string, profile *lang.Profile) bool {
	return (profile.IsCommon(word) || connectives[word]) && word != "new" && Month(word) == 0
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

const longestWord = 24

// wordBefore returns the folded word that ends at i, with any points inside it.
func wordBefore(s string, i int) string {
	start := text.SkipBack(s, max(0, i-longestWord), i, func(r rune) bool { return r == '.' || isSpacedWordRune(r) })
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
		return lineGoesOn(s, end, next, profile)
	case beforeClosers < end && (unicode.IsLower(first) || strings.ContainsRune("とっの라", first)):
		return true // "Stop!" she said.
	case unicode.IsLower(first) && stop != '.' && (gap == "" || gap == " " && endsInCapitalised(s, end-1)):
		return true // Yahoo! said so.
	case text.RuneBefore(s, end) != '.':
		return false
	}
	return pointAbbreviates(s, end-1, next, profile)
}

// lineGoesOn reports whether a line that has no stop goes on in the next one.
func lineGoesOn(s string, end, next int, profile *lang.Profile) bool {
	following, after := nextWord(s, next)
	capitalised := unicode.IsUpper(text.RuneAt(s, next)) && unicode.IsLower(text.RuneBefore(s, after))
	mayEnd := text.IsWordRune(text.RuneBefore(s, end)) && !profile.IsCommon(wordBefore(s, end))
	return !mayEnd || !capitalised || !opensSentence(following, profile)
}

func endsInCapitalised(s string, end int) bool {
	return unicode.IsUpper(text.RuneAt(s, text.SkipBack(s, max(0, end-longestWord), end, isSpacedWordRune)))
}

func isCloser(r rune) bool {
	return r == '"' || r == '\'' || unicode.In(r, unicode.Pe, unicode.Pf, unicode.Pi)
}

// pointAbbreviates reports whether a point belongs to the word before it, and does not also end the sentence.
func pointAbbreviates(s string, point, next int, profile *lang.Profile) bool {
	word := wordBefore(s, point)
	following, after := nextWord(s, next)
	// Before a word in small letters, CA and MS are no titles.
	acronym := len(word) > 1 && unicode.IsUpper(text.RuneBefore(s, point)) && unicode.IsLower(text.RuneBefore(s, after))
	if titles[word] && (!acronym || strings.Contains(word, ".")) {
		return true
	}
	first := text.RuneAt(s, next)
	beforeMonth := Month(following) != 0
	abbreviation := abbreviations[word] && (word != "no" || unicode.IsDigit(first))
	lastPart := word[strings.LastIndex(word, ".")+1:]
	initials := unicode.IsLetter(text.RuneAt(word, 0)) && utf8.RuneCountInString(lastPart) == 1
	ordinal := len(word) <= 2 && text.IsDigit(text.RuneAt(word, 0)) &&
		(beforeMonth && !profile.Suggests("en") || profile.Suggests("de"))
	startsSentence := opensSentence(following, profile) && unicode.IsUpper(first) && text.RuneAt(s, next+1) != '.'
	return (abbreviation || initials || ordinal) && !startsSentence
}
