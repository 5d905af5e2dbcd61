package lang

import (
	"cmp"
	"slices"
	"strings"
)

// Fit says how well a text agrees with a language.
type Fit string

// The fits, from best to worst.
const (
	Evident  Fit = "evident"
	Possible Fit = "possible"
	Doubtful Fit = "doubtful"
	Excluded Fit = "excluded"
)

// Languages that are too close for the model to tell apart, or that it knows under another code.
var alike = []string{"bs hr sr", "id ms", "nb nn no", "xh zu"}

// Fit holds the text against a language's name or tag.
func (p *Profile) Fit(language string) Fit {
	codes := Codes(language)
	namesOnly := p.lower == 0 && p.words <= 3 && len(p.hits) == 0 && len(p.letters) == 1 && p.letters["Latn"] > 0
	if len(codes) == 0 || p.words == 0 || namesOnly {
		return Possible
	}
	wanted := scriptsOf(codes[0], language)
	if !p.writtenIn(wanted) {
		return Excluded
	}
	script := slices.MaxFunc(wanted, func(a, b string) int { return p.letters[a] - p.letters[b] })
	if script != "Latn" && p.isEnglishWithQuotes() {
		return Excluded
	}
	own := modelled(codes, script)
	switch {
	case len(own) > 0:
		return p.fitModelled(own, script)
	case script == "Latn":
		return p.fitUnmodelled()
	}
	return Possible
}

// modelled returns the places in the model of some languages and those that are like them, as written in a script.
func modelled(codes []string, script string) []int {
	for _, group := range alike {
		if group := strings.Fields(group); slices.Contains(group, codes[0]) {
			codes = append(codes, group...)
		}
	}
	var places []int
	for i, code := range model().Languages {
		if slices.Contains(codes, code) && modelScripts()[i] == script {
			places = append(places, i)
		}
	}
	return places
}

// isEnglishWithQuotes spots English that has a word or two in another script.
func (p *Profile) isEnglishWithQuotes() bool {
	others := 0
	for script, n := range p.letters {
		if script != "Latn" {
			others += n
		}
	}
	return 4*others < p.letters["Latn"] && p.count(english) >= 3
}

// fitModelled sets the language against each rival in turn.
func (p *Profile) fitModelled(own []int, script string) Fit {
	totals := p.totals(script)
	best := slices.MinFunc(own, func(a, b int) int { return cmp.Compare(totals[a], totals[b]) })
	for rival := range totals {
		if totals[rival] < totals[best] && p.outvotes(rival, best, script) {
			return Excluded
		}
	}
	behindAny := totals[best] - slices.Min(totals)
	behindEnglish := totals[best] - totals[slices.Index(model().Languages, "en")]
	// Among dozens of rivals, one fits a few words better by chance. English is a rival for good reason, though one word
	// of it may be borrowed.
	seemsEnglish := behindEnglish >= 5 || p.words > 1 && (behindEnglish >= 2.5 || behindEnglish > 0 && behindAny >= 4)
	switch {
	case behindAny >= 7 || seemsEnglish:
		return Doubtful
	case behindAny < 1 && p.lower >= 2:
		return Evident
	}
	return Possible
}

// outvotes reports whether the text is plainly in a rival language. A text may quote another language at length, so
// a word that is clearly in its own language counts for more.
func (p *Profile) outvotes(rival, own int, script string) bool {
	const chance = 3.0 // what a word may say for either of two close languages
	lead := 0.0
	for _, v := range p.votes() {
		if v.script == script {
			difference := v.against[own] - v.against[rival]
			lead += difference + min(0, 2*(difference+chance))
		}
	}
	enough := 10.0
	if p.words <= 3 {
		enough = 1.5*(mostOfFirstWord+mostOfWord) + 1 // so two words are never enough
	}
	return lead >= enough && p.perLetter(rival, script) >= ordinaryText
}

// ordinaryText is the least chance for each letter that a language gives to its own texts. A text that has less in
// every language is in none of them, such as one that was typed without its accents.
const ordinaryText = -3.0

// perLetter returns the mean chance in a language of the letters of the words that are no names.
func (p *Profile) perLetter(language int, script string) float64 {
	chance, size := 0.0, 0
	for _, v := range p.votes() {
		if v.script == script && !v.isName {
			chance += v.chance[language]
			size += v.size
		}
	}
	if size == 0 {
		return 2 * ordinaryText
	}
	return chance / float64(size)
}

// fitUnmodelled knows only English as a rival: any other may be a close relative.
func (p *Profile) fitUnmodelled() Fit {
	totals := p.totals("Latn")
	en := slices.Index(model().Languages, "en")
	switch {
	case totals[en] > slices.Min(totals) || p.perLetter(en, "Latn") < ordinaryText || p.count(english) == 0:
		return Possible
	case p.count(english) >= 3 && 5*p.count(english) >= min(p.words, 100):
		return Excluded
	}
	return Doubtful
}
