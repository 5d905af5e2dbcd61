package lang

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/language"

	"github.com/conductor/conductor/runtime/internal/text"
)

var notProse = text.Pattern(strings.Join([]string{
	`[A-Za-z]+://[!-~]+`,        // a URL
	`[\w.+-]+@[\w.-]+`,          // an e-mail address
	`\{\{[^{}]*\}\}`, `\{\w+\}`, // placeholders
	`</?[A-Za-z][^<>]*>`,  // a tag
	`%(?:\(\w+\))?[sd]\b`, // a verb of printf
	"`[^`]*`",             // code
}, "|"))

// The scripts of the languages that have a two-letter code, by their ISO 15924 names.
var scripts = []struct {
	name  string
	table *unicode.RangeTable
}{
	{"Latn", unicode.Latin}, {"Hani", unicode.Han}, {"Kana", unicode.Hiragana}, {"Kana", unicode.Katakana},
	{"Cyrl", unicode.Cyrillic}, {"Arab", unicode.Arabic}, {"Hang", unicode.Hangul}, {"Deva", unicode.Devanagari},
	{"Grek", unicode.Greek}, {"Hebr", unicode.Hebrew}, {"Thai", unicode.Thai}, {"Beng", unicode.Bengali},
	{"Taml", unicode.Tamil}, {"Telu", unicode.Telugu}, {"Gujr", unicode.Gujarati}, {"Guru", unicode.Gurmukhi},
	{"Knda", unicode.Kannada}, {"Mlym", unicode.Malayalam}, {"Orya", unicode.Oriya}, {"Sinh", unicode.Sinhala},
	{"Armn", unicode.Armenian}, {"Geor", unicode.Georgian}, {"Ethi", unicode.Ethiopic}, {"Khmr", unicode.Khmer},
	{"Laoo", unicode.Lao}, {"Mymr", unicode.Myanmar}, {"Tibt", unicode.Tibetan}, {"Thaa", unicode.Thaana},
	{"Mong", unicode.Mongolian}, {"Cans", unicode.Canadian_Aboriginal}, {"Yiii", unicode.Yi},
	{"Avst", unicode.Avestan},
}

func scriptOf(r rune) string {
	for _, script := range scripts {
		if unicode.Is(script.table, r) {
			return script.name
		}
	}
	return ""
}

// CLDR gives a language's likeliest script; these have several in use.
var severalScripts = map[string]string{
	"ja": "Hani Kana", "zh": "Hani", "ko": "Hang", "sr": "Cyrl Latn", "bs": "Latn Cyrl", "az": "Latn Cyrl Arab",
	"uz": "Latn Cyrl", "kk": "Cyrl Latn Arab", "tk": "Latn Cyrl", "tt": "Cyrl Latn", "mn": "Cyrl Mong",
	"pa": "Guru Arab", "ku": "Latn Arab", "ms": "Latn Arab", "ha": "Latn Arab", "sd": "Arab Deva", "ks": "Arab Deva",
	"ug": "Arab Latn Cyrl", "iu": "Cans Latn", "cr": "Cans Latn", "oj": "Cans Latn", "pi": "Latn Deva Sinh Thai Mymr",
}

var scriptWords = map[string]string{
	"latin": "Latn", "latn": "Latn", "romaji": "Latn", "pinyin": "Latn", "romanized": "Latn", "romanised": "Latn",
	"cyrillic": "Cyrl", "cyrl": "Cyrl",
}

// scriptsOf heeds a script that the name asks for, as in "Serbian (Latin)".
func scriptsOf(code, name string) []string {
	for _, word := range nameWords(name) {
		if script := scriptWords[word]; script != "" {
			return []string{script}
		}
	}
	if several := severalScripts[code]; several != "" {
		return strings.Fields(several)
	}
	script, _ := language.Make(code).Script()
	return []string{script.String()}
}

// writtenIn lets any language borrow Latin words freely, but not the other way round.
func (p *Profile) writtenIn(wanted []string) bool {
	var own, latin, others int
	for script, n := range p.letters {
		if script == "Hani" || script == "Kana" || script == "Hang" {
			n *= 3 // one says as much as several letters
		}
		switch {
		case slices.Contains(wanted, script):
			own += n
		case script == "Latn":
			latin += n
		default:
			others += n
		}
	}
	han, kana := p.letters["Hani"], p.letters["Kana"]
	switch {
	case slices.Equal(wanted, []string{"Hani"}) && 5*kana > han:
		return false // Japanese, where Chinese is wanted
	case slices.Contains(wanted, "Kana") && kana == 0 && han > 12:
		return false // and the other way round
	case slices.Contains(wanted, "Latn"):
		return 2*own >= 3*others
	}
	return own >= others && 6*own >= latin
}
