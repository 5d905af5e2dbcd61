package ground

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
)

// Names of people, places and firms that are no ordinary words, and so are names wherever they stand.
//
//go:embed names.txt
var nameList string

var wellKnown = sync.OnceValue(func() map[string]bool { return text.SetOf(text.Fold(nameList)) })

var (
	nameEndings = strings.Fields("s es n an ans ian ians ean eans ese ish i is er ers ic a e o y ia")
	peoples     = map[string]string{
		"french": "france", "spanish": "spain", "british": "britain", "dutch": "netherlands", "swiss": "switzerland", "greek": "greece", "irish": "ireland",
		"polish": "poland", "danish": "denmark", "swedish": "sweden", "finnish": "finland", "norwegian": "norway", "english": "england", "scottish": "scotland",
		"welsh": "wales", "portuguese": "portugal", "turkish": "turkey", "thai": "thailand", "belgian": "belgium",
	}
	notNames = text.SetOf("mr mrs ms dr prof sir ok am pm herr frau herrn")
)

// nameForms returns what a name has in common with its other forms: Europe with European, Ивана with Иван.
func (src *Source) nameForms(word string) []string {
	forms := []string{word, peoples[word]}
	if src.Profile().Suggests("en") || text.IsASCII(word) && src.Profile().Silent() {
		for _, ending := range nameEndings {
			if stem, found := strings.CutSuffix(word, ending); found && (len(stem) >= 4 || ending == "s") {
				forms = append(forms, stem)
			}
		}
	} else if letters := []rune(word); len(letters) < 64 {
		for size := len(letters) - 1; size >= max(len(letters)-3, 4) || size == 3 && len(letters) <= 5 && !text.IsASCII(word); size-- {
			forms = append(forms, string(letters[:size]))
		}
	}
	return slices.DeleteFunc(forms, func(form string) bool { return form == "" })
}

var honoured = text.Pattern(`(\p{Han}{2}|\p{Katakana}[\p{Katakana}ー]+)(?:氏|さん|先生|女士|市長|社長|知事|首相|大臣|教授|博士)`)

// NamesNotIn returns the names in src of which other has no form. A name is a
// capitalised word inside a sentence, or in Chinese and Japanese what stands before a title.
func (src *Source) NamesNotIn(other *Source) []string {
	var missing []string
	german := src.Profile().Suggests("de") && !src.Profile().Suggests("en") || other.Profile().Suggests("de") && !other.Profile().Suggests("en")
	inURL := text.Overlapping(src.URLs())
	for _, sentence := range src.Sentences() {
		s := sentence.Of(src.Text)
		var previous text.Span
		suspect, opening := false, true // suspect: the word before is a title or an unknown name
		for word, span := range text.Runs(s) {
			written, gap := span.Of(s), s[previous.End:span.Start]
			first := opening || strings.ContainsAny(gap, ":\"“«„\n")
			unknown := unicode.IsUpper(text.RuneAt(written, 0)) && (!first || hasInnerCapital(written) || speaks(word, s[span.End:]) || wellKnown()[word]) &&
				!src.Profile().IsCommon(word) && !notNames[word] && !other.hasName(word, written, src) && !inURL(text.Span{Start: sentence.Start + span.Start, End: sentence.Start + span.End})
			if month := detect.Month(word); month != 0 && len(word) > 3 && word != "march" { // most languages write it small
				unknown = !other.hasName(word, written, src)
			}
			if text.IsDigit(text.RuneAt(s, span.End)) && unicode.IsUpper(text.RuneAt(written, 0)) && text.IsASCII(word) && !text.IsWordRune(text.RuneBefore(s, span.Start)) {
				for _, token := range text.Tokens(s[span.Start:]) {
					written = token.Of(s[span.Start:])
					break
				}
				unknown = !other.hasCode(written, word)
			}
			// German capitalises every noun, so there one alone shows nothing.
			if unknown && (!german || wellKnown()[word] || detect.Month(word) != 0 || suspect && strings.Trim(gap, ". ") == "") {
				missing = append(missing, written)
			}
			previous, suspect, opening = span, unknown || notNames[word], opening && !unicode.IsLetter(text.RuneAt(word, 0))
		}
	}
	if strings.ContainsAny(src.Text, "氏さ生士長事相臣授") {
		for _, m := range honoured().FindAllStringSubmatch(src.Text, -1) {
			if _, found := other.Find(m[1]); !found {
				missing = append(missing, m[1])
			}
		}
	}
	return missing
}

func hasInnerCapital(word string) bool {
	_, size := utf8.DecodeRuneInString(word)
	return strings.ContainsFunc(word[size:], unicode.IsUpper)
}

var (
	speech      = text.Pattern(`^ (?:said|says|announced|told|wrote)\b`)
	commonNouns = text.Pattern(`(?:s|ment|tion|ship|ing|police|staff|research|council|everyone|someone|nobody)$`)
)

// speaks spots a name at the start of a sentence, where a capital shows nothing.
func speaks(word, rest string) bool {
	return speech().MatchString(rest[:min(len(rest), 16)]) && !commonNouns().MatchString(word)
}

func (src *Source) hasName(word, written string, from *Source) bool {
	v := src.vocabulary()
	acronym := strings.TrimSuffix(written, "s")
	month := detect.Month(word)
	return utf8.RuneCountInString(word) == 1 || slices.ContainsFunc(from.nameForms(word), func(form string) bool { return v.names[form] }) ||
		acronym == strings.ToUpper(acronym) && v.acronyms[strings.ToLower(acronym)] || month != 0 && v.months[month]
}

// hasCode looks for a code such as A380. The third quarter is Q3.
func (src *Source) hasCode(code, letters string) bool {
	_, whole := src.Find(code)
	if ordinal := map[string]string{"Q1": "first", "Q2": "second", "Q3": "third", "Q4": "fourth"}[code]; ordinal != "" && !whole {
		_, whole = src.Find(ordinal + " quarter")
	}
	// As in USD500 and FY2024, whose numbers are checked as such.
	_, number := src.numberIndex()[strings.TrimLeftFunc(code, unicode.IsLetter)]
	return whole || number && len(letters) > 1
}
