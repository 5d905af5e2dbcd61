package ground

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
)

// vocabulary is the words of a text, in the forms by which another's are matched.
type vocabulary struct {
	stems    map[string]bool // of the words that carry its subject
	names    map[string]bool // every word, and what is left of it without an ending
	numbers  map[string]bool // the years and days of its dates, and the years that it shortens
	acronyms map[string]bool // the initials of two to four words in a row
	// spellings has each word, and each two in a row, without what differs from one way of spelling to another.
	spellings map[string]bool
	short     shortForms
	months    [13]bool
	half      bool
}

var halves = text.SetOf("half demi demie media meia mezza mezzo halb половине половина")

func (src *Source) readVocabulary() *vocabulary {
	v := &vocabulary{
		stems:     map[string]bool{},
		names:     map[string]bool{},
		numbers:   map[string]bool{},
		acronyms:  map[string]bool{},
		spellings: map[string]bool{},
		short:     src.readShortForms(),
		half:      strings.ContainsAny(src.Text, "半반"),
	}
	seen := map[string]bool{}
	var initials, ofLongWords []byte
	var previous text.Span
	for word, span := range text.Runs(src.Text) {
		if joined := joinedWith(src.Text, previous, span); joined != "" {
			v.spellings[joined] = true
		}
		previous = span
		if c := word[0]; text.IsASCIILetter(rune(c)) {
			initials = v.noteInitial(initials, c)
			if !src.Profile().IsCommon(word) || src.Text[span.Start] != c {
				ofLongWords = v.noteInitial(ofLongWords, c)
			}
		}
		if seen[word] {
			continue
		}
		seen[word] = true
		v.half = v.half || halves[word]
		src.eachStem(word, func(stem string) { v.stems[stem] = true })
		for _, form := range src.nameForms(word) {
			v.names[form] = true
		}
		for _, spelling := range plainSpellings(word) {
			v.spellings[spelling] = true
		}
		if month := detect.Month(word); month != 0 {
			v.months[month] = true
		}
	}
	for _, d := range src.Dates() {
		for _, reading := range d.Readings {
			month, _ := strconv.Atoi(reading[len("2006-"):len("2006-01")])
			v.months[month] = true
			year, day := reading[:len("2006")], strings.TrimLeft(reading[len("2006-01"):], "-0")
			v.numbers[year] = true
			v.numbers[day] = true
		}
	}
	for _, year := range src.shortYears() {
		v.numbers[year.full] = true
	}
	return v
}

func (v *vocabulary) noteInitial(recent []byte, initial byte) []byte {
	recent = append(recent, initial)
	if len(recent) > 4 {
		recent = append(recent[:0], recent[1:]...)
	}
	for from := range len(recent) - 1 {
		if !v.acronyms[string(recent[from:])] {
			v.acronyms[string(recent[from:])] = true
		}
	}
	return recent
}

// eachStem gives the start of a word that is not a common one. Without spaces, each pair of letters stands for a word.
func (src *Source) eachStem(word string, visit func(stem string)) {
	letters := []rune(word)
	switch {
	case len(letters) == 0 || !unicode.IsLetter(letters[0]):
	case text.Unspaced(letters[0]):
		for i := range len(letters) - 1 {
			if pair := letters[i : i+2]; !slices.ContainsFunc(pair, isGrammar) {
				visit(string(pair))
			}
		}
	case len(letters) > 2 && !src.Profile().IsCommon(word):
		for _, affix := range []string{"ing", "ed", "es", "s", "e"} {
			if stem, found := strings.CutSuffix(word, affix); found && len(stem) > 2 {
				word = stem
				break
			}
		}
		letters = []rune(strings.TrimPrefix(word, "ال"))
		visit(string(letters[:min(len(letters), 5)]))
	}
}

// Japanese writes its endings and particles in hiragana.
func isGrammar(r rune) bool {
	return unicode.Is(unicode.Hiragana, r) || strings.ContainsRune("的了是在和다니습는을를", r)
}

// Overlap returns the share of the distinct content words of src that other
// has too, in any inflection. It is 1 if src has none.
func (src *Source) Overlap(other *Source) float64 {
	own := src.vocabulary().stems
	shared := 0
	for stem := range own {
		if other.vocabulary().stems[stem] {
			shared++
		}
	}
	if len(own) == 0 {
		return 1
	}
	return float64(shared) / float64(len(own))
}
