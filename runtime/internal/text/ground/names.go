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
	nameEndings = strings.Fields("s es n an ans ian ians ean eans ese ish i is er ers ic a e o y ia " +
		"al ern vian ism ist ists ite ites ity ianity")
	peoples = map[string]string{
		"french": "france", "spanish": "spain", "british": "britain", "dutch": "netherlands", "swiss": "switzerland",
		"greek": "greece", "irish": "ireland", "polish": "poland", "danish": "denmark", "swedish": "sweden",
		"finnish": "finland", "norwegian": "norway", "english": "england", "scottish": "scotland", "welsh": "wales",
		"portuguese": "portugal", "turkish": "turkey", "thai": "thailand", "belgian": "belgium",
	}
	honorifics = text.SetOf("mr mrs ms dr prof sir herr frau herrn")
	// These have capitals, and are ordinary words.
	notNames = text.SetOf("ok am pm tv id pc vip faq ceo cfo coo cto")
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
		shortest := max(len(letters)-3, 4)
		if (len(letters) == 4 || len(letters) == 5) && !text.IsASCII(word) {
			shortest = 3
		}
		for size := len(letters) - 1; size >= shortest; size-- {
			forms = append(forms, string(letters[:size]))
		}
	}
	return slices.DeleteFunc(forms, func(form string) bool { return form == "" })
}

var honoured = text.Pattern(`(\p{Han}{2}|\p{Katakana}[\p{Katakana}ー]+)(?:氏|さん|先生|女士|市長|社長|知事|首相|大臣|教授|博士)`)

// NamesNotIn returns the names in src of which other has no form. A name is a
// capitalised word inside a sentence, or in Chinese and Japanese what stands before a title.
func (src *Source) NamesNotIn(other *Source) []string {
	search := &nameSearch{
		src:       src,
		other:     other,
		german:    src.isGerman() || other.isGerman(),
		inURL:     text.Overlapping(src.URLs()),
		inHeading: text.Overlapping(src.headings()),
		respelled: text.Overlapping(src.respelledIn(other)),
	}
	var missing []string
	for _, sentence := range src.Sentences() {
		missing = append(missing, search.inSentence(sentence)...)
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

func (src *Source) isGerman() bool {
	return src.Profile().Suggests("de") && !src.Profile().Suggests("en")
}

// nameSearch looks for the names in src that other lacks.
type nameSearch struct {
	src, other                  *Source
	german                      bool
	inURL, inHeading, respelled func(text.Span) bool
}

func (n *nameSearch) inSentence(sentence text.Span) (missing []string) {
	s := sentence.Of(n.src.Text)
	var previous text.Span
	opening := true
	afterName := false // the word before is a title, or a name that is missing
	for word, span := range text.Runs(s) {
		written, gap := span.Of(s), s[previous.End:span.Start]
		capital := unicode.IsUpper(text.RuneAt(written, 0))
		month := detect.Month(word)
		inText := text.Span{Start: sentence.Start + span.Start, End: sentence.Start + span.End}
		// In a heading, and where a sentence or a quotation starts, a capital shows nothing.
		first := opening || strings.ContainsAny(gap, ":\"“«„\n•") || n.inHeading(inText) ||
			mayEndSentence(s, previous) && commonNouns().MatchString(word)
		unknown := false
		switch {
		case capital && startsCode(s, word, span):
			written = firstToken(s[span.Start:])
			unknown = !n.other.hasCode(written, word)
		case month != 0 && len(word) > 3 && word != "march": // most languages write it small
			unknown = !n.other.hasName(word, written, n.src)
		case capital && (!first || hasInnerCapital(written) || speaks(word, s[span.End:]) || wellKnown()[word]):
			unknown = n.isMissing(word, inText)
		}
		// German capitalises every noun, so there one alone shows nothing.
		if unknown && (!n.german || wellKnown()[word] || month != 0 || afterName && strings.Trim(gap, ". ") == "") {
			missing = append(missing, written)
		}
		previous = span
		afterName = unknown || honorifics[word]
		opening = opening && !unicode.IsLetter(text.RuneAt(word, 0))
	}
	return missing
}

func (n *nameSearch) isMissing(word string, span text.Span) bool {
	if n.src.isFunctionWord(word) || honorifics[word] || notNames[strings.TrimSuffix(word, "s")] {
		return false
	}
	return !n.other.hasName(word, span.Of(n.src.Text), n.src) && !n.inURL(span) && !n.respelled(span)
}

// headings returns the lines that head others, and have a capital on each word that matters.
func (src *Source) headings() []text.Span {
	var found []text.Span
	at := 0
	for line := range strings.Lines(strings.TrimSpace(src.Text)) {
		at += strings.Index(src.Text[at:], line)
		span := text.Span{Start: at, End: at + len(line)}
		at = span.End
		words, small := 0, false
		for word, inLine := range text.Runs(line) {
			words++
			small = small || unicode.IsLower(text.RuneAt(line, inLine.Start)) && len(word) > 1 && !src.isFunctionWord(word)
		}
		// A few words with no such mark may be a name in a list.
		trimmed := strings.TrimSpace(line)
		marked := strings.HasPrefix(trimmed, "#") || strings.HasSuffix(trimmed, "**") || strings.HasSuffix(trimmed, ":")
		long := words >= 4 && !strings.HasSuffix(trimmed, ".") && (span.Start == 0 || !strings.Contains(line, ","))
		if !small && (marked || long && !strings.ContainsAny(line[:1], "-*")) && strings.HasSuffix(line, "\n") {
			found = append(found, span)
		}
	}
	return found
}

// mayEndSentence reports whether a word has a point after it, as U.S. and Inc. do, and is no title or initial.
func mayEndSentence(s string, word text.Span) bool {
	isInitial := word.End-word.Start == 1 && text.RuneBefore(s, word.Start) != '.'
	return text.RuneAt(s, word.End) == '.' && !isInitial && !detect.IsTitle(text.Fold(word.Of(s)))
}

// startsCode reports whether a word is the letters of a code such as A380.
func startsCode(s, word string, span text.Span) bool {
	return text.IsDigit(text.RuneAt(s, span.End)) && text.IsASCII(word) && !text.IsWordRune(text.RuneBefore(s, span.Start))
}

func firstToken(s string) string {
	for _, span := range text.Tokens(s) {
		return span.Of(s)
	}
	return ""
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

// hasName reports whether the source has some form of a word of another text. An initial counts as found.
func (src *Source) hasName(word, written string, from *Source) bool {
	v := src.vocabulary()
	if utf8.RuneCountInString(word) == 1 {
		return true
	}
	if slices.ContainsFunc(from.nameForms(word), func(form string) bool { return v.names[form] }) {
		return true
	}
	if slices.ContainsFunc(plainSpellings(word), func(spelling string) bool { return v.spellings[spelling] }) {
		return true
	}
	acronym := strings.TrimSuffix(written, "s")
	if acronym == strings.ToUpper(acronym) && v.acronyms[strings.ToLower(acronym)] {
		return true
	}
	month := detect.Month(word)
	return month != 0 && v.months[month]
}

var quarters = map[string]string{"Q1": "first", "Q2": "second", "Q3": "third", "Q4": "fourth"}

// hasCode looks for a code such as A380. The third quarter is Q3.
func (src *Source) hasCode(code, letters string) bool {
	_, whole := src.Find(code)
	if ordinal := quarters[code]; ordinal != "" && !whole {
		_, whole = src.Find(ordinal + " quarter")
	}
	// As in USD500 and FY2024, whose numbers are checked as such.
	_, number := src.numberIndex()[strings.TrimLeftFunc(code, unicode.IsLetter)]
	return whole || number && len(letters) > 1
}
