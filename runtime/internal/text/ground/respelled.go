package ground

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
)

var (
	umlauts  = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "ø", "oe", "å", "aa")
	stroked  = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "æ", "ae", "œ", "oe")
	american = strings.NewReplacer("isation", "ization", "ise ", "ize ", "ised ", "ized ", "yse", "yze", "our", "or",
		"tre ", "ter ", "tres ", "ters ", "ence ", "ense ", "mme ", "m ", "logue", "log", "aed", "ed", "aem", "em")
)

// plainSpellings returns a folded word as it is written without accents, and in American English.
func plainSpellings(word string) []string {
	if text.IsASCII(word) {
		if len(word) > len("four ") {
			word = strings.TrimSpace(american.Replace(word + " "))
		}
		return []string{word}
	}
	if !unicode.Is(unicode.Latin, text.RuneAt(word, 0)) {
		return nil
	}
	bare := strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return r
	}, norm.NFD.String(stroked.Replace(word)))
	return []string{bare, umlauts.Replace(word)}
}

// joinedWith writes two parts of a name as one word, such as wifi for Wi-Fi. It gives "" if they are no such parts.
func joinedWith(s string, first, second text.Span) string {
	gap := s[first.End:second.Start]
	hyphen := text.IsDash(text.RuneAt(gap, 0)) || text.IsApostrophe(text.RuneAt(gap, 0))
	capital := unicode.IsUpper(text.RuneAt(s, first.Start)) || unicode.IsUpper(text.RuneAt(s, second.Start))
	if first.End == 0 || !capital || gap != " " && (!hyphen || len(gap) > len("’")) {
		return ""
	}
	return text.Fold(first.Of(s) + second.Of(s))
}

// shortForms is what a text abbreviates, and what another may.
type shortForms struct {
	acronyms map[string]bool   // its words in capitals, with U.S. as us
	clipped  map[string]bool   // the known abbreviations that it has, such as gov
	regions  map[string]bool   // the likes of CA in "Fresno, CA"
	names    map[rune][]string // its capitalised words, by initial
}

// Each line has the names of one thing.
var aliases = []map[string]bool{
	text.SetOf("us usa america american americans"),
	text.SetOf("uk gb britain british briton britons"),
	text.SetOf("netherlands holland dutch"),
	text.SetOf("°f ℉ fahrenheit"),
	text.SetOf("°c ℃ celsius centigrade"),
}

// A name is held against this many of the other text's with the same initial, which keeps the time linear.
const mostNames = 500

func (src *Source) readShortForms() shortForms {
	s := src.Text
	forms := shortForms{map[string]bool{}, map[string]bool{}, map[string]bool{}, map[rune][]string{}}
	seen := map[string]bool{}
	initials := ""
	for word, span := range text.Runs(s) {
		written, initial := span.Of(s), text.RuneAt(word, 0)
		if !unicode.IsUpper(text.RuneAt(written, 0)) {
			continue
		}
		switch {
		case len(word) == 1 && followsDegrees(s, span.Start):
			forms.acronyms["°"+word] = true
		case len(word) == 1:
			if text.RuneBefore(s, span.Start) != '.' || len(initials) >= longestAcronym {
				initials = ""
			}
			initials += word
			forms.acronyms[initials] = true
		case isRegionCode(s, span):
			forms.regions[word] = true
			fallthrough
		case written == strings.ToUpper(written):
			forms.acronyms[word] = true
		case isClipped(s, word, span):
			forms.clipped[word] = true
		}
		if !seen[word] && len(forms.names[initial]) < mostNames {
			seen[word] = true
			forms.names[initial] = append(forms.names[initial], word)
		}
	}
	forms.acronyms["℉"], forms.acronyms["℃"] = strings.Contains(s, "℉"), strings.Contains(s, "℃")
	for _, group := range aliases {
		known := false
		for name := range group {
			known = known || forms.acronyms[name] || seen[name] && len(name) > len("usa")
		}
		for name := range group {
			forms.acronyms[name] = known
		}
	}
	return forms
}

func followsDegrees(s string, at int) bool {
	before := strings.TrimSuffix(s[max(0, at-len("degrees ")):at], " ")
	last := text.RuneBefore(before, len(before))
	return strings.HasSuffix(before, "degrees") || last == '°' || last == 'º' || text.IsDigit(last)
}

func isRegionCode(s string, span text.Span) bool {
	code := span.Of(s)
	return len(code) == 2 && code == strings.ToUpper(code) && strings.HasSuffix(s[:span.Start], ", ") &&
		code != "UK" && code != "US"
}

// isClipped reports whether a word is a known abbreviation, or has a point that ends no sentence.
func isClipped(s, word string, span text.Span) bool {
	if text.RuneAt(s, span.End) != '.' {
		return detect.IsAbbreviation(word)
	}
	next := text.RuneAt(s, text.Skip(s[:min(len(s), span.End+2)], span.End+1, unicode.IsSpace))
	return detect.IsAbbreviation(word) || next == ',' || unicode.IsLower(next) && len(word) <= len("calif")
}

// shortens reports whether short is the start of long, or else its first letter and some others, as sgt is of sergeant.
func shortens(short, long string) bool {
	if len(short) >= len(long) || short[0] != long[0] {
		return false
	}
	if strings.HasPrefix(long, short) {
		return true
	}
	// Beyond two letters, a contraction keeps the last one or drops the vowels.
	if len(short) > 2 && short[len(short)-1] != long[len(long)-1] && strings.ContainsAny(short[1:], "aeiou") {
		return false
	}
	for _, r := range short {
		var found bool
		if _, long, found = strings.Cut(long, string(r)); !found {
			return false
		}
	}
	return true
}

const longestAcronym = 6

// respelledIn returns the words of src that other has in a shorter or a longer form, in order.
func (src *Source) respelledIn(other *Source) []text.Span {
	s, v := src.Text, other.vocabulary()
	var found []text.Span
	mark := func(span text.Span) {
		for len(found) > 0 && found[len(found)-1].End > span.Start {
			span.Start = min(span.Start, found[len(found)-1].Start)
			found = found[:len(found)-1]
		}
		found = append(found, span)
	}
	var previous text.Span
	var row []text.Span // the last words of a name
	for word, span := range text.Runs(s) {
		if joined := joinedWith(s, previous, span); joined != "" && v.spellings[joined] {
			mark(text.Span{Start: previous.Start, End: span.End})
		}
		capital := unicode.IsUpper(text.RuneAt(s, span.Start))
		if strings.Trim(s[previous.End:span.Start], " -&") != "" || !capital && !src.isFunctionWord(word) {
			row = nil
		}
		previous = span
		if !capital {
			continue
		}
		row = append(row[max(0, len(row)+1-longestAcronym):], span)
		if start, ok := v.short.acronymOf(s, row); ok {
			mark(text.Span{Start: start, End: span.End})
		} else if !v.names[word] && v.short.hasFormOf(s, word, span) {
			mark(span)
		}
	}
	return found
}

// acronymOf returns the start of the longest end of a row of words whose initials the text has as one word.
func (f shortForms) acronymOf(s string, row []text.Span) (start int, ok bool) {
	initials := ""
	for i, span := range slices.Backward(row) {
		initials = string(unicode.ToLower(text.RuneAt(s, span.Start))) + initials
		if i < len(row)-1 && f.acronyms[initials] {
			start, ok = span.Start, true
		}
	}
	return start, ok
}

// hasFormOf reports whether the text abbreviates a word of s, spells it out, or has another name for it.
func (f shortForms) hasFormOf(s, word string, span text.Span) bool {
	if f.acronyms[word] {
		return true
	}
	written := span.Of(s)
	short, acronym := isClipped(s, word, span) || isRegionCode(s, span), written == strings.ToUpper(written)
	return slices.ContainsFunc(f.names[text.RuneAt(word, 0)], func(name string) bool {
		// A long acronym may gain a letter and mean the same.
		grown := acronym && f.acronyms[name] && min(len(name), len(word)) >= 4 &&
			(name == word[:len(word)-1] || word == name[:len(name)-1])
		return grown || short && shortens(word, name) || (f.clipped[name] || f.regions[name]) && shortens(name, word)
	})
}
