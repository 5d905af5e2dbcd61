package ground

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Find returns a place where the source has s, as a whole value.
func (src *Source) Find(s string) (text.Span, bool) { return src.First(Text(s)) }

// First returns a place of v: as whole tokens, or as the address, phone number, date or number that v is.
func (src *Source) First(v *Value) (text.Span, bool) {
	q := search{Source: src, wanted: v}
	if q.run(); len(q.found) == 0 {
		return text.Span{}, false
	}
	return q.found[0], true
}

// FindAll returns all the places where the source has s, in order.
func (src *Source) FindAll(s string) []text.Span { return src.places(Text(s)) }

// places returns all the places of v, in order. None overlaps another.
func (src *Source) places(v *Value) []text.Span {
	if known, ok := src.placesOf[v.key]; ok {
		return known
	}
	q := search{Source: src, wanted: v, all: true}
	q.run()
	slices.SortStableFunc(q.found, byStart)
	var apart []text.Span
	for _, span := range q.found {
		if len(apart) == 0 || span.Start >= apart[len(apart)-1].End {
			apart = append(apart, span)
		}
	}
	if src.placesOf == nil {
		src.placesOf = map[valueKey][]text.Span{}
	}
	src.placesOf[v.key] = apart
	return apart
}

func byStart(a, b text.Span) int { return a.Start - b.Start }

// search looks for the first place of a value, or for all of them.
type search struct {
	*Source
	wanted *Value
	all    bool
	found  []text.Span
}

func (q *search) done() bool { return !q.all && len(q.found) > 0 }

// lookUp takes the places that an index has under the keys, if they fit.
func (q *search) lookUp(x func() index, fits func(text.Span) bool, keys ...string) {
	for _, key := range keys {
		if q.done() {
			return
		}
		for _, span := range x()[key] {
			if q.take(span, fits); q.done() {
				return
			}
		}
	}
}

// scan takes the places where a stream has the wanted tokens in a row, if they fit.
func (q *search) scan(in func() *stream, wanted *stream, fits func(text.Span) bool) {
	if q.done() {
		return
	}
	for span := range in().find(wanted, q.all) {
		if q.take(span, fits); q.done() {
			return
		}
	}
}

func (q *search) take(span text.Span, fits func(text.Span) bool) {
	if fits(span) {
		q.found = append(q.found, span)
	}
}

func anywhere(text.Span) bool { return true }

func (q *search) run() {
	v := q.wanted
	s := v.key.text
	switch {
	case v.key.isNumber:
		q.lookUp(q.valueIndex, anywhere, s)
		if len(s) >= 7 && !strings.Contains(s, ".") {
			q.lookUp(q.phoneIndex, q.isUnpadded, s+"x")
		}
	case v.isURL:
		q.lookUp(q.addressIndex, anywhere, urlKey(s))
		q.scan(q.plain, v.own.plain(), q.isVerbatimURL)
	case v.isEmail:
		q.lookUp(q.addressIndex, anywhere, text.Fold(s))
		q.scan(q.plain, v.own.plain(), func(span text.Span) bool {
			return !text.Overlapping(q.Emails())(span) && text.Fold(span.Of(q.Text)) == text.Fold(s)
		})
	default:
		if v.phone != "" {
			q.lookUp(q.phoneIndex, anywhere, v.phone)
		}
		q.scan(q.plain, v.own.plain(), q.isWhole)
		if !q.done() {
			q.respelled()
		}
	}
}

// isUnpadded is false of digits that start with a zero, which no JSON number has.
func (q *search) isUnpadded(span text.Span) bool { return q.Text[span.Start] != '0' }

// isVerbatimURL accepts a URL whose end the detector judged otherwise, such as one that ends in a point.
func (q *search) isVerbatimURL(span text.Span) bool {
	next := text.RuneAt(q.Text, span.End)
	return span.Of(q.Text) == q.wanted.key.text && (next == 0 || unicode.IsSpace(next) || text.Unspaced(next))
}

// isWhole reports whether the source goes on with nothing that belongs to the wanted text at span.
func (q *search) isWhole(span text.Span) bool {
	s := q.wanted.key.text
	// Neither end may lie within a longer number, such as -7 or 4.2 million.
	cuts := func(end rune, at int) bool {
		point := text.Span{Start: at, End: at}
		return q.inNumber()(point) || unicode.IsDigit(end) && q.wanted.phone != "" && q.inPlainPhone()(point)
	}
	first, last := text.RuneAt(s, 0), text.RuneBefore(s, len(s))
	// After a code, a comma starts the next cell of a row.
	inRow := text.RuneAt(q.Text, span.End) == ',' &&
		unicode.IsLetter(first) && strings.ContainsAny(s, "-_") && !strings.Contains(s, " ")
	firstWord, _, _ := strings.Cut(s, " ")
	switch {
	case strings.ContainsFunc(firstWord, unicode.IsDigit) && cuts(first, span.Start):
		return false
	case unicode.IsDigit(last) && !inRow && cuts(last, span.End):
		return false
	case len(s) <= 2 && unicode.IsDigit(first) && unicode.IsDigit(last) && q.inCompound()(span):
		return false
	}
	return !q.cutsCode(s, span) && !changesCase(s, span.Of(q.Text))
}

// respelled tries the other ways in which the source may write the wanted text.
func (q *search) respelled() {
	s, own := q.wanted.key.text, q.wanted.own
	if q.wraps() {
		q.scan(q.unwrapped, own.unwrapped(), q.isWhole)
	} else if own.wraps() {
		q.scan(q.plain, own.unwrapped(), q.isWhole)
	}
	if text.IsDash(text.RuneBefore(s, len(s))) {
		q.scan(q.plain, newStream(text.Tokens(s+" ")), q.isBeforeDash)
	}
	for _, spelling := range otherSpellings(s) {
		q.scan(q.plain, newStream(text.Tokens(spelling)), q.isWhole)
	}
	// A name that is there as it is written is not worth reading as a date or a number.
	if q.done() || len(q.found) > 0 && q.wanted.startsWithName() || q.typed() {
		return
	}
	if strings.ContainsFunc(s, unicode.IsDigit) || len(own.Numbers()) > 0 {
		q.scan(q.valued, own.valued(), func(span text.Span) bool { return !q.endsInWord(span) && q.isWhole(span) })
	}
	if len(q.found) == 0 {
		q.repunctuated()
	}
}

// endsInWord spots the end of gpt-4 in gpt-4o.
func (q *search) endsInWord(span text.Span) bool {
	next := text.RuneAt(q.Text, span.End)
	return text.IsWordRune(next) && !text.Unspaced(next) && unicode.IsDigit(text.RuneBefore(q.Text, span.End))
}

// isBeforeDash finds the O- of "type O- blood". A dash between a word and a space is no token of the source,
// so it is looked for in the text.
func (q *search) isBeforeDash(span text.Span) bool {
	dash := text.RuneAt(q.Text, span.End)
	return text.IsDash(dash) && unicode.IsSpace(text.RuneAt(q.Text, span.End+utf8.RuneLen(dash))) && q.isWhole(span)
}

// repunctuated finds the wanted words with other punctuation between them. A few words may meet by chance, as
// "Anna Berg" does in "I met Anna. Berg left", so they must be the same words, in one sentence.
func (q *search) repunctuated() {
	const enoughWords = 4
	s := q.wanted.key.text
	if !strings.ContainsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || text.Unspaced(r) }) {
		// The signs within one word may be those of a code.
		if bare := strings.TrimRight(s, ".,;"); bare != s {
			q.scan(q.plain, newStream(text.Tokens(bare)), q.isWhole)
		}
		return
	}
	words := countRuns(s)
	q.scan(q.bare, q.wanted.own.bare(), func(span text.Span) bool {
		sure := words >= enoughWords || countRuns(span.Of(q.Text)) == words && q.inOneSentence(span)
		return sure && q.isWhole(span)
	})
}

func countRuns(s string) int {
	n := 0
	for run := range text.Runs(s) {
		if text.Unspaced(text.RuneAt(run, 0)) {
			n += (utf8.RuneCountInString(run) + 1) / 2 // a word has about two characters
		} else {
			n++
		}
	}
	return n
}

func (src *Source) inOneSentence(span text.Span) bool {
	written := span.Of(src.Text)
	// In capitals alone, a point is as likely to end an abbreviation.
	if !strings.ContainsAny(written, ".!?。！？") || written == strings.ToUpper(written) && text.IsASCII(written) {
		return true
	}
	return len(overlapping(src.Sentences(), span)) <= 1
}

func otherSpellings(s string) []string {
	var spellings []string
	// Arabic and Hebrew write "and", "the" and "in" on to the next word.
	for _, prefix := range prefixesFor(text.RuneAt(s, 0)) {
		spellings = append(spellings, prefix+s)
	}
	if bare, definite := strings.CutPrefix(s, "ال"); definite {
		spellings = append(spellings, "لل"+bare)
	}
	return append(spellings, strings.Fields(currencySigns[s])...)
}

var currencySigns = map[string]string{
	"USD": "$", "EUR": "€ euro euros", "GBP": "£", "JPY": "円 yen ¥", "CNY": "元 yuan ¥",
	"INR": "₹", "KRW": "₩", "RUB": "₽",
}

func prefixesFor(first rune) []string {
	switch {
	case unicode.Is(unicode.Arabic, first):
		return []string{"ال", "و", "ب", "ل", "ف", "ك", "وال", "بال", "لل", "كال", "فال", "وب", "ول"}
	case unicode.Is(unicode.Hebrew, first):
		return []string{"ה", "ו", "ב", "ל", "מ", "ש", "כ", "וה", "וב", "ול", "מה", "שה", "שב"}
	}
	return nil
}

var timestamp = text.Pattern(`^(?:(\d{4}-\d\d-\d\d)[T ])?(\d\d?):(\d\d)(?::00(?:\.0+)?)?Z?$`)

// typed looks by value for a text that is wholly a date, a time or an amount, and reports whether it is one.
func (q *search) typed() bool {
	s, own := q.wanted.key.text, q.wanted.own
	if !strings.ContainsFunc(s, unicode.IsDigit) && len(own.Numbers()) == 0 {
		return false
	}
	if m := timestamp().FindStringSubmatch(s); m != nil {
		hour, _ := strconv.Atoi(m[2])
		q.time(m[1], fmt.Sprintf("%02d:%s", hour, m[3]))
		return true
	}
	if len(q.dateIndex()[s]) > 0 {
		q.lookUp(q.dateIndex, anywhere, s)
		return true
	}
	if readings := q.wanted.dateReadings(); readings != nil {
		q.lookUp(q.dateIndex, anywhere, readings...)
		return true
	}
	readings, currency := q.wanted.amount()
	if readings == nil {
		return false
	}
	// The currency's sign may stand on either side.
	q.lookUp(q.valueIndex, func(span text.Span) bool {
		return strings.Contains(q.Text[max(0, span.Start-6):min(len(q.Text), span.End+6)], currency)
	}, readings...)
	return currency == "" || len(q.found) > 0
}

// time takes "" for any day. Midnight is found wherever its day is.
func (q *search) time(day, clock string) {
	key := clock
	if day != "" {
		key = day + "T" + clock
	}
	q.lookUp(q.numberIndex, anywhere, key)
	if len(q.found) == 0 && clock == "00:00" {
		q.lookUp(q.dateIndex, anywhere, day)
	}
}
