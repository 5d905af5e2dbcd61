package detect

import (
	"slices"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/dialling"
)

var (
	// The stems of words about using a phone.
	telephonyStems = strings.Fields(`call phon teleph telef teléf téléph dial ring rang text messag sms voicemail answer
		whatsapp contact reach appel llam mensaj mensag chiam anruf angerufen nachricht erreich звон позвон сообщен`)
	// What leads to a number that is used rather than counted: "at", "on", "my".
	leadingWords = text.SetOf("at on to from via my our your his her their au al unter an по на")
)

// IsLikely reports whether p is more likely a phone number than anything else, by its whole sentence or by being a
// number of some country. It suits a caller to whom a missed number costs more than a mistaken one.
func (p Phone) IsLikely(s string) bool {
	if p.Plain || p.Other {
		return p.Plain
	}
	form := tidy.Replace(strings.Map(plainForm, p.Of(s)))
	groups := groupsOf(form)
	isWhole := couldCount(form)
	if isWhole && isRound(form) || standsAmongFigures(s, p.Span) {
		return false
	}
	next := text.RuneAt(s, p.FullEnd+1)
	nounFollows := text.RuneAt(s, p.FullEnd) == ' ' && unicode.IsLetter(next) && !isLink(s, p.FullEnd+1)
	if abroad, isAbroad := strings.CutPrefix(p.Digits, "+"); isAbroad { // a small country's, or a gain
		code, _ := dialling.CutCode(abroad)
		return code == groups[0] && dialling.HasPossibleLength(abroad) && (!isWhole || !nounFollows)
	}
	if isWhole && (len(p.Digits) == minPhoneDigits || nounFollows) {
		return false
	}
	if len(groups) == 2 && nounFollows && unicode.IsUpper(next) {
		return false // a flat's and a house's number, before the street
	}
	before := slices.Collect(wordsBefore(s, p.Start))
	isLed := slices.ContainsFunc(before[:min(len(before), 2)], func(word string) bool { return leadingWords[word] })
	// The nearest word on the subject decides, as in "I called about my order, 5550 1432".
	nearest := slices.IndexFunc(before, func(word string) bool { return isAboutPhones(word) || otherWords[word] })
	if nearest >= 0 && otherWords[before[nearest]] {
		return false
	}
	if nearest >= 0 && (isLed || !isWhole || nearest == 0 && len(groups) > 1) {
		return true
	}
	// Figures are often set in a row with spaces between them, and seldom with dashes.
	isSetApart := len(groups) >= 3 && (isLed || strings.ContainsAny(form, "-.") || standsAlone(s, p.Span))
	return !isWhole && isSetApart && len(p.Digits) > minPhoneDigits && dialling.IsNational(groups)
}

func isAboutPhones(word string) bool {
	return isPhoneWord(word) ||
		slices.ContainsFunc(telephonyStems, func(stem string) bool { return strings.HasPrefix(word, stem) })
}

// Words that go on with the sentence after a number, and do not say what it counts.
var linkingWords = text.SetOf(`i and or but so if when because since as at on in to for from after before until is was
	please thanks today tomorrow yesterday now anymore again`)

func isLink(s string, at int) bool {
	return linkingWords[text.Fold(s[at:text.Skip(head(s, at+32), at, isLetterOrMark)])]
}

// standsAmongFigures reports whether another number is right beside the span, as in a row of a table.
func standsAmongFigures(s string, span text.Span) bool {
	isGap := func(r rune) bool { return r == ' ' || r == '.' }
	before := text.RuneBefore(s, text.SkipBack(s, max(0, span.Start-1), span.Start, isGap))
	after := text.RuneAt(s, text.Skip(head(s, span.End+1), span.End, isGap))
	return unicode.IsDigit(before) || unicode.IsDigit(after)
}

// standsAlone reports whether the span has a line to itself, below one that ends in a word, as in a signature.
func standsAlone(s string, span text.Span) bool {
	next := text.RuneAt(s, span.End)
	if text.RuneBefore(s, span.Start) != '\n' || next != '\n' && next != '\r' && next != 0 {
		return false
	}
	const reach = 4
	return unicode.IsLetter(text.RuneBefore(s, text.SkipBack(s, max(0, span.Start-reach), span.Start, notWordRune)))
}
