package lang

import (
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Names in use that CLDR does not have, or gives to one language of several.
var otherNames = map[string]string{
	"farsi": "fa", "dari": "fa", "mandarin": "zh", "cantonese": "zh", "putonghua": "zh", "castilian": "es",
	"castellano": "es", "flemish": "nl", "norwegian": "no nb nn", "norsk": "no nb nn", "bokmål": "nb no",
	"bokmal": "nb no", "nynorsk": "nn no", "norwegian bokmål": "nb no", "norwegian bokmal": "nb no",
	"norwegian nynorsk": "nn no", "norsk bokmål": "nb no", "tagalog": "tl", "filipino": "tl", "bengali": "bn",
	"slovene": "sl", "panjabi": "pa", "moldovan": "ro", "kirghiz": "ky", "oriya": "or", "sinhalese": "si",
	"pushto": "ps", "myanmar": "my", "gaelic": "gd ga", "valencian": "ca", "sesotho": "st", "sotho": "st",
	"haitian": "ht", "azeri": "az", "uighur": "ug", "cambodian": "km", "laotian": "lo", "frisian": "fy",
	"chichewa": "ny", "dhivehi": "dv", "twi": "tw ak", "serbo croatian": "sr hr bs", "montenegrin": "sr",
	"greenlandic": "kl", "kurmanji": "ku", "sorani": "ku", "setswana": "tn", "bahasa": "id ms", "简体中文": "zh",
	"繁體中文": "zh", "汉语": "zh", "普通话": "zh",
}

// Withdrawn codes, which the parser still takes.
var withdrawn = text.SetOf("iw in ji jw mo sh bh")

func nameWords(name string) []string {
	var words []string
	for word := range text.Runs(name) {
		words = append(words, word)
	}
	return words
}

var byName = sync.OnceValue(func() map[string][]string {
	all := map[string][]string{}
	for name, codes := range otherNames {
		all[name] = strings.Fields(codes)
	}
	namers := []display.Namer{display.English.Languages(), display.Self}
	for _, d := range []*display.Dictionary{
		display.French, display.German, display.Spanish, display.Portuguese, display.Italian, display.Russian,
		display.Japanese, display.Chinese, display.Korean,
	} {
		namers = append(namers, d.Languages())
	}
	for _, namer := range namers {
		for i := range 26 * 26 {
			code := string([]byte{byte('a' + i/26), byte('a' + i%26)})
			if !isCode(code) {
				continue
			}
			if name := strings.Join(nameWords(namer.Name(language.Raw.Make(code))), " "); name != "" && all[name] == nil {
				all[name] = []string{code}
			}
		}
	}
	return all
})

func isCode(code string) bool {
	_, err := language.ParseBase(code)
	return err == nil && len(code) == 2 && !withdrawn[code]
}

const longestName = 200

// Codes returns the ISO 639-1 codes that a language's name or tag may stand for, the likeliest first.
func Codes(name string) []string {
	if len(name) > longestName {
		return nil
	}
	words := nameWords(name)
	if codes := byName()[strings.Join(words, " ")]; codes != nil {
		return slices.Clone(codes)
	}
	if tag, err := language.Raw.Parse(strings.TrimSpace(name)); err == nil && len(words) > 0 && len(words[0]) <= 3 {
		if base, _, _ := tag.Raw(); isCode(base.String()) {
			return []string{base.String()}
		}
	}
	// As in "Brazilian Portuguese" and "Latin American Spanish": the noun comes last, before any bracket.
	head, _, _ := strings.Cut(name, "(")
	head, _, _ = strings.Cut(head, ",")
	for _, word := range slices.Backward(nameWords(head)) {
		if codes := byName()[word]; codes != nil {
			return slices.Clone(codes)
		}
	}
	return nil
}
