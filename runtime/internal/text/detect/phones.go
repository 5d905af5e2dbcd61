package detect

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Phone is what may be a phone number in a text.
type Phone struct {
	text.Span
	// Digits starts with + if the number does.
	Digits string
	// Extension is the digits of one, which ends at FullEnd.
	Extension string
	FullEnd   int
	// Plain is set when its layout or the words before it show what it is.
	Plain bool
}

var (
	// These match a number's plain form, in which digits are ASCII and all dashes are hyphens.
	american  = text.Pattern(`^(?:\+?1[-. ]?)?(?:\(\d{3}\)[-. ]?|\d{3}[-. ])\d{3}[-. ]\d{4}$`)
	dialled   = text.Pattern(`^(?:\(?\+|\(?00[1-9]|\(?0\d{1,4}[-. /)]|0[1-9]\d{8,9}$|\(\d{2,5}\)|8 ?\(\d{3}\)|1[3-9]\d[- ]\d{4}[- ]\d{4}$)`)
	assigned  = text.Pattern(`^(?:1[-. ])?[2-9]\d\d[-. ][2-9]\d\d[-. ]\d{4}$`)
	vanity    = text.Pattern(`^(?:\+?1[-. ])?\(?8(?:00|33|44|55|66|77|88)\)?[-. ](?:\d{3}-[A-Z]{4}|[A-Z][A-Z\d-]{6,10})\b`)
	another   = text.Pattern(`^[ ,;/]*(?:or|and|ou|oder|o|или|或|または)?[ ,;/]*$`)
	local     = text.Pattern(`^[2-9]\d\d-\d{4}$`)
	otherKind = text.Pattern(`^(?:\d{1,3}(?:\.\d{1,3}){3}|\+?\d[\d ]*\.\d\d?|\+?\d{1,3}\.\d{5,}|(?:19|20)\d\d ?[-/] ?(?:19|20)\d\d|\d{3}-\d\d-\d{4}|97[89]-[\d-]{13}|\d+0-\d+[05]0|\d\d?\.\d\d ?- ?\d\d?\.\d\d)$`)
	thousands = text.Pattern(`^\+?[1-9]\d{0,2}(?:[ .]\d{3})+$`)
	extension = text.Pattern(`(?i)^[ ,;(]{0,3}(?:extension|extn?|x|poste|доб|内線)[.:=]? ?(\d{1,6})\b`)

	amountAfter = text.Pattern(`(?i)^(?:,\d| ?(?:[%€$£¥円元원]|(?:dollars?|euros?|usd|eur|gbp|yen|pounds|people|users|customers|bytes|km|kg|units|views|times)\b))`)
)

// plainForm maps a character of a phone number to ASCII, to -1 if it is invisible, and others to 0.
func plainForm(r rune) rune {
	switch r = text.ASCIIDigit(text.Narrow(r)); {
	case text.IsDigit(r), r == '+', r == '(', r == ')', r == '.', r == '/', r == '-', r == ' ':
		return r
	case r < utf8.RuneSelf:
		return 0
	case text.IsDash(r), r == 'ー', r == '・', r == '·':
		return '-'
	case unicode.Is(unicode.Zs, r):
		return ' '
	case text.Invisible(r):
		return -1
	}
	return 0
}

// PhoneDigits returns the digits of a text that is written as a phone number is, and those of its extension.
func PhoneDigits(s string) (digits, ext string, ok bool) {
	s = strings.TrimPrefix(strings.TrimSpace(s), "tel:")
	end := text.Skip(s, 0, func(r rune) bool { return plainForm(r) != 0 })
	if rest := strings.TrimSuffix(s[end:], ")"); rest != "" {
		m := extension().FindStringSubmatch(rest)
		if m == nil || len(m[0]) != len(rest) {
			return "", "", false
		}
		ext = m[1]
	}
	digits = digitsOf(strings.Map(plainForm, s[:end]))
	return digits, ext, len(digits) >= 5 && len(digits) <= 17
}

func digitsOf(form string) string {
	plus := strings.HasPrefix(strings.TrimLeft(form, "( "), "+")
	if plus {
		form = strings.Replace(form, "(0)", "", 1)
	}
	digits := strings.Map(func(r rune) rune {
		if text.IsDigit(r) {
			return r
		}
		return -1
	}, form)
	if plus {
		return "+" + digits
	}
	return digits
}

// Phones finds the phone numbers in s. They are told from dates, amounts, IP
// addresses and codes by their layout and the words around them.
func Phones(s string, dates []Date) []Phone {
	var taken []text.Span
	for _, d := range dates {
		if d.Plain {
			taken = append(taken, d.Span)
		}
	}
	r := phoneReader{s: s, inDate: text.Overlapping(taken), inEmail: text.Overlapping(Emails(s)), inURL: text.Overlapping(URLs(s)), inColumn: phoneColumn(s)}
	var found []Phone
	for at := 0; at < len(s); {
		at = text.Skip(s, at, func(c rune) bool { c = plainForm(c); return !text.IsDigit(c) && c != '+' && c != '(' })
		if ahead := ahead(s, at); strings.Contains(ahead[:min(len(ahead), 5)], "8") && !text.IsWordRune(text.RuneBefore(s, at)) {
			if m := vanity().FindString(ahead); m != "" {
				found = append(found, Phone{Span: text.Span{Start: at, End: at + len(m)}, FullEnd: at + len(m), Digits: digitsOf(m), Plain: true})
				at += len(m)
				continue
			}
		}
		pieces := r.pieces(at)
		if len(pieces) == 0 {
			at += utf8.RuneLen(max(text.RuneAt(s, at), ' '))
			continue
		}
		p, ok := r.best(pieces)
		// A stray number, such as a house's, may stand before a phone number.
		if ok && !p.Plain && len(pieces) > 1 {
			if next, _ := r.best(r.pieces(pieces[1].Start)); next.Plain {
				p = next
			}
		}
		if at = pieces[0].End; ok {
			if found, at = append(found, p), p.FullEnd; p.Plain {
				r.afterPhone = at
			}
		}
	}
	return found
}

type phoneReader struct {
	s                      string
	inDate, inEmail, inURL func(text.Span) bool
	inColumn               func(at int) bool
	// afterPhone is the end of the last plain number, whose cue the next may share.
	afterPhone int
}

// pieces returns the parts, between spaces, of the digits and signs at i: as many as one number may have.
func (r phoneReader) pieces(i int) []text.Span {
	var pieces []text.Span
	for digits := 0; len(pieces) < 8 && digits < 15; {
		const longest = 128
		inPiece := func(c rune) bool { c = plainForm(c); return c != 0 && c != ' ' }
		end := text.Skip(r.s[:min(len(r.s), i+longest)], i, inPiece)
		piece := text.Span{Start: i, End: end}
		if end == i || len(pieces) > 0 && (r.inDate(piece) || plainForm(text.RuneAt(r.s, i)) == '+') {
			break
		}
		form := strings.Map(plainForm, piece.Of(r.s))
		own := len(strings.TrimPrefix(digitsOf(form), "+"))
		// Two numbers with a slash between them are not one.
		if slash := strings.Index(piece.Of(r.s), "/"); slash >= 0 && digits+len(digitsOf(strings.Map(plainForm, r.s[i:i+slash]))) >= 7 && slash > 0 {
			return append(pieces, text.Span{Start: i, End: i + slash})
		}
		if end-i > longest-utf8.UTFMax {
			piece.End = text.Skip(r.s, end, func(c rune) bool { return inPiece(c) && c != '/' })
			return append(pieces, piece)
		}
		// As the 24 of "020 7946 0321 24 hours".
		if n := len(pieces); digits >= 10 && own <= 2 && pieces[n-1].End-pieces[n-1].Start >= 4 {
			break
		}
		pieces, digits = append(pieces, piece), digits+own
		if strings.HasSuffix(form, "-") && digits >= 3 && digits < 10 && strings.HasPrefix(strings.TrimPrefix(r.s[end:], "\r"), "\n") { // a wrapped line
			i = end + strings.IndexByte(r.s[end:], '\n') + 1
			continue
		}
		space := text.RuneAt(r.s, end)
		if plainForm(space) != ' ' || strings.HasSuffix(form, ".") || strings.ContainsAny(form, "-.") && (digits >= 9 || local().MatchString(form)) {
			break
		}
		i = end + utf8.RuneLen(space)
	}
	return pieces
}

// tidy joins "202 - 555", and drops the line breaks, for which plainForm gives 0.
var tidy = strings.NewReplacer(" - ", "-", "\x00", "")

// best returns the phone number that starts with the first piece.
func (r phoneReader) best(pieces []text.Span) (best Phone, ok bool) {
	if len(pieces) == 0 || pieces[len(pieces)-1].End-pieces[0].Start < 7 {
		return best, false
	}
	for n := len(pieces); n > 0; n-- {
		span := r.trim(text.Span{Start: pieces[0].Start, End: pieces[n-1].End})
		if size := span.End - span.Start; size < 7 || size > 100 {
			continue
		}
		form := tidy.Replace(strings.Map(plainForm, span.Of(r.s)))
		p, is := r.classify(span, form)
		if is && (!ok || american().MatchString(form)) {
			best, ok = p, true
		}
		if !is && !ok && len(strings.TrimPrefix(p.Digits, "+")) <= 15 && !text.IsWordRune(text.RuneAt(r.s, span.End)) {
			break // an amount's first digits are no phone number either
		}
	}
	if m := extension().FindStringSubmatch(ahead(r.s, best.End)); ok && m != nil {
		if best.Extension, best.FullEnd = m[1], best.End+len(m[0]); strings.Contains(m[0], "(") && text.RuneAt(r.s, best.FullEnd) == ')' {
			best.FullEnd++
		}
	}
	return best, ok
}

// trim drops the signs that belong to the sentence, such as a bracket that is not closed within the number.
func (r phoneReader) trim(span text.Span) text.Span {
	span.End = text.SkipBack(r.s, span.Start, span.End, func(c rune) bool { return !unicode.IsDigit(c) })
	if first := text.RuneAt(r.s, span.Start); plainForm(first) == '(' && strings.Count(span.Of(r.s), string(first)) > strings.Count(span.Of(r.s), ")")+strings.Count(span.Of(r.s), "）") {
		span.Start += utf8.RuneLen(first)
	}
	return span
}

func (r phoneReader) classify(span text.Span, form string) (p Phone, ok bool) {
	p = Phone{Span: span, FullEnd: span.End, Digits: digitsOf(form)}
	n := len(strings.TrimPrefix(p.Digits, "+"))
	if n < 7 || n > 15 || strings.Count(form, "(") != strings.Count(form, ")") || r.inDate(span) || r.inEmail(span) || r.insideCode(span, american().MatchString(form)) || otherKind().MatchString(form) {
		return p, false
	}
	cue := cueBefore(r.s, span.Start)
	cued := cue == phoneCue || cue == noCue && (r.inColumn(span.Start) || r.afterPhone > 0 && span.Start-r.afterPhone < 12 && span.Start >= r.afterPhone && n >= 10 && another().MatchString(r.s[r.afterPhone:span.Start]))
	laidOut := american().MatchString(form) || dialled().MatchString(form) && (n >= 9 || n == 8 && !text.IsDigit(rune(form[0])))
	switch {
	case (!cued || len(form) == n) && amountAfter().MatchString(ahead(r.s, span.End)) && !american().MatchString(form) && !r.inColumn(span.Start):
		return p, false
	case cue == faintCue && assigned().MatchString(form):
	case (cue == otherCue || cue == faintCue) && form[0] != '+' && form[0] != '(':
		return p, assigned().MatchString(form)
	}
	p.Plain = (cued || laidOut && (!thousands().MatchString(form) || form[0] == '+' && n > 9) || local().MatchString(form)) && !r.inURL(span)
	return p, true
}

// insideCode spots digits that go on from, or into, a code such as a UUID.
func (r phoneReader) insideCode(span text.Span, laidOut bool) bool {
	letter := func(c rune) bool { return c < 0x590 && text.IsWordRune(c) || c == '_' }
	before, after := text.RuneBefore(r.s, span.Start), text.RuneAt(r.s, span.End)
	word := strings.ToLower(r.s[text.SkipBack(r.s, max(0, span.Start-6), span.Start, func(c rune) bool { return text.IsASCIILetter(c) || c == '-' }):span.Start])
	labelled := strings.HasPrefix(word, "tel") || strings.HasPrefix(word, "fax") || strings.HasPrefix(word, "phone") || !unicode.IsDigit(text.RuneAt(r.s, span.Start))
	return !labelled && (letter(before) || before == '-' && letter(text.RuneBefore(r.s, span.Start-1)) || (before == ':' || before == ',') && text.IsDigit(text.RuneBefore(r.s, span.Start-1)) && span.End-span.Start < 10) ||
		letter(after) && !extension().MatchString(ahead(r.s, span.End)) || after == '-' && !laidOut && letter(text.RuneAt(r.s, span.End+1)) || after == ':' && text.IsDigit(text.RuneAt(r.s, span.End+1))
}
