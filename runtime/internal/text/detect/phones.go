package detect

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/dialling"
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
	// Other is set when they suggest something else, such as an order's number.
	Other bool
}

// These match the text as it is written.
var (
	// A toll-free number with letters, such as 1-800-FLOWERS.
	vanity = text.Pattern(`^(?:\+?1[-. ])?\(?8(?:00|33|44|55|66|77|88)\)?[-. ](?:\d{3}-[A-Z]{4}|[A-Z][A-Z\d-]{6,10})\b`)
	// What stands between the numbers of a list.
	listSeparator = text.Pattern(`^[ ,;/]*(?:or|and|ou|oder|o|или|或|または)?[ ,;/]*$`)
	extension     = text.Pattern(`(?i)^[ ,;(（]{0,3}(?:` + extensionWords + `)[.:=：]? ?(\d{1,6})\b`)
	// One after a sign alone, unless a second number or a date starts there.
	signedExtension = text.Pattern(`^(?: ?#|/)(\d{1,5})[.,;)]?(?:$|\s\D|\s$)`)
	amountAfter     = text.Pattern(`(?i)^(?:,\d| ?(?:[%€$£¥円元원]|` + unitWords + `\b))`)
)

const extensionWords = `extension|extn?|x|poste|int|interno|anexo|ramal|durchwahl|dw|доб|内線|内线|分机|分機|转|轉|내선`

const unitWords = `(?:dollars?|euros?|usd|eur|gbp|yen|pounds|people|users|customers|bytes|km|kg|units|views|times)`

// A phone number has this many digits. After a word such as "phone" it may have fewer.
const minCuedDigits, minPhoneDigits, maxPhoneDigits = 6, 7, 15

// Phones finds the phone numbers in s. They are told from dates, amounts, IP
// addresses and codes by their layout and the words around them.
func Phones(s string, dates []Date) []Phone {
	var plainDates []text.Span
	for _, d := range dates {
		if d.Plain {
			plainDates = append(plainDates, d.Span)
		}
	}
	r := phoneReader{
		s:        s,
		inDate:   text.Overlapping(plainDates),
		inEmail:  text.Overlapping(Emails(s)),
		inURL:    text.Overlapping(URLs(s)),
		inColumn: columnOf(s, phoneWords),
	}
	var found []Phone
	for at := 0; at < len(s); {
		at = text.Skip(s, at, startsNoPhone)
		if p, ok := vanityAt(s, at); ok {
			found = append(found, p)
			at = p.End
			continue
		}
		pieces := r.pieces(at)
		if len(pieces) == 0 {
			at += utf8.RuneLen(max(text.RuneAt(s, at), ' '))
			continue
		}
		p, ok := r.best(pieces)
		if !ok {
			at = pieces[0].End
			continue
		}
		// A stray number, such as a house's, may stand before a phone number.
		if !p.Plain && len(pieces) > 1 {
			if next, _ := r.best(r.pieces(pieces[1].Start)); next.Plain {
				p = next
			}
		}
		found = append(found, p)
		at = p.FullEnd
		if p.Plain {
			r.afterPhone = at
		}
	}
	return found
}

func startsNoPhone(r rune) bool {
	r = plainForm(r)
	return !text.IsDigit(r) && r != '+' && r != '('
}

func vanityAt(s string, at int) (Phone, bool) {
	rest := ahead(s, at)
	if !strings.Contains(head(rest, 5), "8") || text.IsWordRune(text.RuneBefore(s, at)) {
		return Phone{}, false
	}
	written := vanity().FindString(rest)
	span := text.Span{Start: at, End: at + len(written)}
	return Phone{Span: span, FullEnd: span.End, Digits: digitsOf(written), Plain: true}, written != ""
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
	const mostPieces, longest = 8, 128
	var pieces []text.Span
	for digits := 0; len(pieces) < mostPieces && digits < maxPhoneDigits; {
		end := text.Skip(head(r.s, i+longest), i, inPiece)
		piece := text.Span{Start: i, End: end}
		if end == i || len(pieces) > 0 && (r.inDate(piece) || plainForm(text.RuneAt(r.s, i)) == '+') {
			break
		}
		// Two numbers with a slash between them are not one.
		first, _, slashed := strings.Cut(piece.Of(r.s), "/")
		if slashed && first != "" && digits+len(digitsOf(strings.Map(plainForm, first))) >= minPhoneDigits {
			return append(pieces, text.Span{Start: i, End: i + len(first)})
		}
		if end-i > longest-utf8.UTFMax {
			piece.End = text.Skip(r.s, end, func(c rune) bool { return inPiece(c) && c != '/' })
			return append(pieces, piece)
		}
		form := strings.Map(plainForm, piece.Of(r.s))
		own := countDigits(digitsOf(form))
		// As the 24 of "020 7946 0321 24 hours".
		if digits >= 10 && own <= 2 && len(pieces[len(pieces)-1].Of(r.s)) >= 4 {
			break
		}
		pieces = append(pieces, piece)
		digits += own

		endsLine := strings.HasPrefix(r.s[end:], "\n") || strings.HasPrefix(r.s[end:], "\r\n")
		if endsLine && strings.HasSuffix(form, "-") && digits >= 3 && digits < 10 { // it is wrapped
			i = end + strings.IndexByte(r.s[end:], '\n') + 1
			continue
		}
		space := text.RuneAt(r.s, end)
		if plainForm(space) != ' ' || endsNumber(form, digits) {
			break
		}
		i = end + utf8.RuneLen(space)
	}
	return pieces
}

func inPiece(r rune) bool {
	r = plainForm(r)
	return r != 0 && r != ' '
}

func countDigits(digits string) int { return len(strings.TrimPrefix(digits, "+")) }

// endsNumber reports whether a piece ends its sentence, or completes a number that is written with signs.
func endsNumber(piece string, digits int) bool {
	return strings.HasSuffix(piece, ".") ||
		strings.ContainsAny(piece, "-.") && (digits >= 9 || local().MatchString(piece))
}

// tidy joins "202 - 555", and drops the line breaks, for which plainForm gives 0.
var tidy = strings.NewReplacer(" - ", "-", "\x00", "")

// best returns the phone number that starts with the first piece.
func (r phoneReader) best(pieces []text.Span) (best Phone, ok bool) {
	if len(pieces) == 0 || pieces[len(pieces)-1].End-pieces[0].Start < minCuedDigits {
		return best, false
	}
	for n := len(pieces); n > 0; n-- {
		span := r.trim(text.Span{Start: pieces[0].Start, End: pieces[n-1].End})
		if size := span.End - span.Start; size < minCuedDigits || size > 100 {
			continue
		}
		form := tidy.Replace(strings.Map(plainForm, span.Of(r.s)))
		p, is := r.classify(span, form)
		if main, has := r.withDashedExtension(span, form); has {
			return main, true
		}
		if is && (!ok || american().MatchString(form)) {
			best, ok = p, true
		}
		if !is && !ok && countDigits(p.Digits) <= maxPhoneDigits && !text.IsWordRune(text.RuneAt(r.s, span.End)) {
			break // an amount's first digits are no phone number either
		}
	}
	if ok {
		r.addExtension(&best)
	}
	return best, ok
}

// withDashedExtension reads a number that is too long to be one, such as +86 20 55500143-2210.
func (r phoneReader) withDashedExtension(span text.Span, form string) (Phone, bool) {
	const longestExtension = 5
	dash := strings.LastIndexByte(form, '-')
	if dash < 0 || len(form)-dash-1 > longestExtension || countDigits(digitsOf(form)) <= maxPhoneDigits {
		return Phone{}, false
	}
	mainForm := strings.TrimSpace(form[:dash])
	abroad, isAbroad := strings.CutPrefix(dialledDigits(mainForm), "+")
	if isAbroad && !dialling.HasPossibleLength(abroad) || !isAbroad && !dialled().MatchString(mainForm) {
		return Phone{}, false
	}
	ext := text.SkipBack(r.s, span.Start, span.End, unicode.IsDigit)
	main := r.trim(text.Span{Start: span.Start, End: ext})
	// The reader sees a text that ends with the number, or it would take the dash for a code's.
	r.s = r.s[:main.End]
	p, _ := r.classify(main, mainForm)
	p.Extension, p.FullEnd = form[dash+1:], span.End
	return p, p.Plain && (isAbroad || cueBefore(r.s, span.Start) == phoneCue)
}

func (r phoneReader) addExtension(p *Phone) {
	m := extension().FindStringSubmatch(ahead(r.s, p.End))
	if m == nil {
		m = signedExtension().FindStringSubmatch(ahead(r.s, p.End))
	}
	if m == nil {
		return
	}
	p.Extension = m[1]
	p.FullEnd = p.End + strings.LastIndex(m[0], m[1]) + len(m[1])
	if strings.Contains(m[0], "(") && text.RuneAt(r.s, p.FullEnd) == ')' {
		p.FullEnd++
	}
}

// trim drops the signs that belong to the sentence, such as a bracket that is not closed within the number.
func (r phoneReader) trim(span text.Span) text.Span {
	span.End = text.SkipBack(r.s, span.Start, span.End, func(c rune) bool { return !unicode.IsDigit(c) })
	if first := text.RuneAt(r.s, span.Start); plainForm(first) == '(' {
		written := span.Of(r.s)
		if strings.Count(written, string(first)) > strings.Count(written, ")")+strings.Count(written, "）") {
			span.Start += utf8.RuneLen(first)
		}
	}
	return span
}
