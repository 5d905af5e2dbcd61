package detect

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
)

var (
	ssnWords = text.SetOf("ssn ssns ss itin tin")
	// The name in words has one of each.
	socialWords, securityWords = text.SetOf("social soc"), text.SetOf("security sec seguro")
	ssnForm                    = text.Pattern(`^\d{3}[-. ]?\d\d[-. ]?\d{4}`)
)

// SSNs finds the social security numbers of the United States in s. They have no check digit, so one is plain if it has
// its two dashes and could have been issued, or if it follows a word such as SSN.
func SSNs(s string) []Identifier {
	var found []Identifier
	inColumn := columnOf(s, ssnWords)
	for at := 0; ; {
		at = text.Skip(s, at, func(r rune) bool { return !unicode.IsDigit(r) })
		if at == len(s) {
			return found
		}
		if ssn, ok := ssnAt(s, at, inColumn); ok {
			found = append(found, ssn)
		}
		at = text.Skip(s, at, unicode.IsDigit)
	}
}

func ssnAt(s string, start int, inColumn func(int) bool) (Identifier, bool) {
	const digits, longest = 9, len("123-45-6789")
	var plain []byte
	for _, r := range head(s[start:], longest*utf8.UTFMax) {
		if r = plainForm(r); r <= 0 || len(plain) == longest {
			break
		}
		plain = append(plain, byte(r))
	}
	if len(plain) < digits {
		return Identifier{}, false
	}
	form := string(ssnForm().Find(plain))
	span := text.Span{Start: start, End: start}
	for range form {
		span.End += utf8.RuneLen(text.RuneAt(s, span.End))
	}
	if form == "" || unicode.IsDigit(text.RuneAt(s, span.End)) {
		return Identifier{}, false
	}
	named := mentions(s, start, ssnWords, nil) || inColumn(start) ||
		mentions(s, start, socialWords, nil) && mentions(s, start, securityWords, nil)
	leadsOn := text.RuneAt(s, span.End) == '-' && text.IsDigit(text.RuneAt(s, span.End+1))
	if isInCode(s, span, named) || leadsOn {
		return Identifier{}, false
	}
	if named {
		// Social security is also what is paid.
		isAmount := strings.ContainsRune("$€£¥", text.RuneBefore(s, start)) || amountAfter().MatchString(ahead(s, span.End))
		return Identifier{span, true}, !isAmount || len(form) == longest
	}
	isPlain := strings.Count(form, "-") == 2 && cueBefore(s, start) != otherCue
	return Identifier{span, isPlain}, len(form) == longest && couldBeIssued(digitsOf(form))
}

func couldBeIssued(digits string) bool {
	area, group, serial := digits[:3], digits[3:5], digits[5:]
	return area != "000" && area != "666" && area[0] != '9' && group != "00" && serial != "0000"
}
