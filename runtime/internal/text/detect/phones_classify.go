package detect

import (
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/dialling"
)

// These match a number's plain form, in which digits are ASCII and all dashes are hyphens.
var (
	american = text.Pattern(`^(?:\+?1[-. ]?)?(?:\(\d{3}\)[-. ]?|\d{3}[-. ])\d{3}[-. ]\d{4}$`)
	// An American number whose area code and exchange could be in use.
	assigned = text.Pattern(`^(?:1[-. ])?[2-9]\d\d[-. ][2-9]\d\d[-. ]\d{4}$`)
	local    = text.Pattern(`^[2-9]\d\d-\d{4}$`)
	dialled  = text.Pattern(`^` + anyOf(
		`\(?\+`, `\(?00[1-9]`, // from abroad
		`\(?0\d{1,4}[-. /)]`, `0[1-9]\d{8,9}$`, // with a trunk prefix
		`(?:\d ?)?\(\d{2,5}\)`, // an area code in brackets
	))
	otherKind = text.Pattern(`^` + anyOf(
		`\d{1,3}(?:\.\d{1,3}){3}`,                  // an IP address
		`\+? ?\d[\d ]*\.\d\d?(?: \d+(?:\.\d\d)?)*`, // an amount, or a row of them
		`(?:19|20)\d\d ?[-/] ?(?:19|20)\d\d`,       // two years
		`\d{3}-\d\d-\d{4}`,                         // a social security number
		`97[89]-[\d-]{13}`,                         // an ISBN
		`\d+0-\d+[05]0`,                            // a range of round figures
		`\d\d?\.\d\d ?- ?\d\d?\.\d\d`,              // opening hours
	) + `$`)
	coordinate = text.Pattern(`^\+?\d{1,3}\.\d{5,}$`)
	thousands  = text.Pattern(`^\+?[1-9]\d{0,2}(?:[ .]\d{3})+$`)
)

// classify reports whether a span, whose plain form is given, may be a phone number, and whether it plainly is.
func (r phoneReader) classify(span text.Span, form string) (p Phone, ok bool) {
	p = Phone{Span: span, FullEnd: span.End, Digits: dialledDigits(form)}
	n := countDigits(p.Digits)
	balanced := strings.Count(form, "(") == strings.Count(form, ")")
	if n < minCuedDigits || n > maxPhoneDigits || !balanced || r.inDate(span) || r.inEmail(span) {
		return p, false
	}
	isAmerican := american().MatchString(form)
	labelled := labelFollows(r.s, span.End)
	if r.followsCode(span, form) || !labelled && r.leadsIntoCode(span, isAmerican) || otherKind().MatchString(form) {
		return p, false
	}
	cue := cueBefore(r.s, span.Start)
	if cue == labelCue || cue == noCue && labelled {
		cue = phoneCue
		// Such a label may also head a line of a budget.
		if couldCount(form) && (n <= minPhoneDigits || isRound(form) || amountAfter().MatchString(ahead(r.s, span.End))) {
			cue = noCue
		}
	}
	if cue != phoneCue && coordinate().MatchString(form) || n < minPhoneDigits && (cue != phoneCue || isRound(form)) {
		return p, false
	}
	cued := cue == phoneCue || cue == noCue && (r.inColumn(span.Start) || n >= 10 && r.followsPhone(span.Start))
	mayBeAmount := (!cued || len(form) == n) && !isAmerican
	if mayBeAmount && amountAfter().MatchString(ahead(r.s, span.End)) && !r.inColumn(span.Start) {
		return p, false
	}
	if (cue == otherCue || cue == faintCue) && form[0] != '+' && form[0] != '(' {
		isAssigned := assigned().MatchString(form)
		if cue == otherCue || !isAssigned {
			p.Other = true
			return p, isAssigned
		}
	}
	// In a link, digits are mostly an id, unless they are the value of a parameter such as phone=.
	isParameter := text.RuneBefore(r.s, span.Start) == '=' && (cued || form[0] == '+')
	p.Plain = (cued || isLaidOut(form, n, isAmerican) && !r.inAccount(span, form)) && (isParameter || !r.inURL(span))
	return p, true
}

// isLaidOut reports whether the form of a number of so many digits shows that it is a phone number.
func isLaidOut(form string, digits int, isAmerican bool) bool {
	// A long id is often padded with zeros.
	if abroad, ok := strings.CutPrefix(form, "00"); ok && len(form) == digits {
		return dialling.HasPossibleLength(abroad)
	}
	longEnough := digits >= 9 || digits == 8 && !text.IsDigit(rune(form[0]))
	if isAmerican || longEnough && dialled().MatchString(form) {
		if !thousands().MatchString(form) || form[0] == '+' && digits > 9 {
			return true
		}
	}
	if digits >= 10 && !thousands().MatchString(form) {
		groups := groupsOf(form)
		return len(groups) >= 3 && len(groups[len(groups)-1]) >= 4 && dialling.IsNational(groups)
	}
	return local().MatchString(form)
}

// couldCount reports whether a form could be that of a whole number.
func couldCount(form string) bool { return digitsOf(form) == form || thousands().MatchString(form) }

func isRound(form string) bool { return strings.HasSuffix(form, "000") }

func groupsOf(form string) []string {
	return strings.FieldsFunc(form, func(r rune) bool { return !text.IsDigit(r) })
}

var (
	accountStart = text.Pattern(`\b(?:[A-Z]{2}\d\d|[A-Z\d]{4} [A-Z\d]{4}) $`)
	accountRest  = text.Pattern(`^\d{4} \d{4} `)
)

// inAccount spots the later groups of a long number that is written in fours.
func (r phoneReader) inAccount(span text.Span, form string) bool {
	return accountRest().MatchString(form) && accountStart().MatchString(r.s[max(0, span.Start-12):span.Start])
}

// followsPhone reports whether a place comes next in a list, after a plain phone number.
func (r phoneReader) followsPhone(at int) bool {
	const longestSeparator = 12
	near := r.afterPhone > 0 && at >= r.afterPhone && at-r.afterPhone < longestSeparator
	return near && listSeparator().MatchString(r.s[r.afterPhone:at])
}

// isCodeRune leaves out the scripts from Hebrew on, which write words on to a number.
func isCodeRune(r rune) bool { return r < 0x590 && text.IsWordRune(r) || r == '_' }

// followsCode spots digits that go on from a code, such as a UUID, or from a time.
func (r phoneReader) followsCode(span text.Span, form string) bool {
	if !unicode.IsDigit(text.RuneAt(r.s, span.Start)) {
		return false
	}
	const longestLabel = 16
	end := text.SkipBack(r.s, max(0, span.Start-1), span.Start, func(c rune) bool { return c == '-' })
	word := text.Fold(r.s[text.SkipBack(r.s, max(0, end-longestLabel), end, unicode.IsLetter):end])
	// No code has an area code's brackets.
	if word != "" && (phoneWords[word] || lineLabels[word] || strings.Contains(form, "(")) {
		return false
	}
	before, earlier := text.RuneBefore(r.s, span.Start), text.RuneBefore(r.s, span.Start-1)
	switch before {
	case '-':
		return isCodeRune(earlier)
	case ':', ',':
		return text.IsDigit(earlier) && span.End-span.Start < 10
	}
	return isCodeRune(before)
}

// leadsIntoCode is followsCode for the other end.
func (r phoneReader) leadsIntoCode(span text.Span, laidOut bool) bool {
	after, later := text.RuneAt(r.s, span.End), text.RuneAt(r.s, span.End+1)
	switch after {
	case '-':
		return !laidOut && isCodeRune(later)
	case ':':
		return text.IsDigit(later)
	}
	return isCodeRune(after) && !extension().MatchString(ahead(r.s, span.End))
}
