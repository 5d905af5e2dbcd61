package detect

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

// atom is a word or a number that may be part of a date.
type atom struct {
	text.Span
	kind  byte
	value int
	// link is what joins it to the atom before: one of "/.-,' ", or rangeLink.
	link   byte
	spaced bool
	// ambiguous marks a month's name that may be an ordinary word, and padded a number of two digits.
	ambiguous, padded bool
}

// The kinds of atom. They are letters so that a row of them reads as a shape, such as "nnY" for 03/04/2025.
const (
	shortNumber = 'n' // one or two digits
	fullYear    = 'Y' // four digits
	compactDate = '8' // eight digits
	otherNumber = 'x'
	spelledDay  = 'o'
	monthName   = 'M'
	romanMonth  = 'I'
	// A number with its Chinese, Japanese or Korean sign.
	signedYear  = 'y'
	signedMonth = 'm'
	signedDay   = 'd'
)

// rangeLink stands for a word or a sign of a range, such as "to".
const rangeLink = 'r'

var (
	fillers = text.SetOf(`of the de del di den dem le day ngày năm г года году р року r roku st nd rd th er re e
		ter ten º ª o го е ый t`)
	rangeWords = text.SetOf("to and or through thru until till bis und zum au et al y a até tot en по до и")
	cjkSigns   = map[rune]byte{
		'年': signedYear, '년': signedYear,
		'月': signedMonth, '월': signedMonth,
		'日': signedDay, '일': signedDay, '号': signedDay, '號': signedDay,
	}
	eraOffsets = map[string]int{
		"令和": 2018, "平成": 1988, "昭和": 1925, "大正": 1911, "明治": 1867, "民國": 1911, "民国": 1911,
	}
	kindsBySize = map[int]byte{1: shortNumber, 2: shortNumber, 4: fullYear, 8: compactDate}
)

// atomReader cuts a text into chains: atoms with nothing between them that a date could not hold.
type atomReader struct {
	s       string
	speller *speller
	chain   []atom
	yield   func([]atom) bool
	// link and spaced describe the text from the last atom up to at.
	at     int
	link   byte
	spaced bool
}

func chains(s string, profile *lang.Profile) iter.Seq[[]atom] {
	return func(yield func([]atom) bool) {
		r := &atomReader{s: s, speller: newSpeller(profile), yield: yield}
		for run, span := range text.Runs(s) {
			if span.End <= r.at {
				continue
			}
			if span.Start < r.at {
				span.Start = r.at
				run = span.Of(s)
			}
			r.gap(span.Start)
			switch first := text.RuneAt(s, span.Start); {
			case unicode.IsDigit(first):
				r.digits(span)
			case text.Unspaced(first) && months()[run].number == 0:
				r.numerals(span)
			default:
				r.word(run, span)
			}
		}
		r.cut()
	}
}

func (r *atomReader) cut() {
	if len(r.chain) > 0 {
		r.yield(r.chain)
	}
	r.chain = r.chain[:0]
	r.link, r.spaced = 0, false
}

func (r *atomReader) add(a atom) {
	a.link, a.spaced = cmp.Or(r.link, ' '), r.spaced
	r.chain = append(r.chain, a)
	r.at = a.End
	r.link, r.spaced = 0, false
}

// touchesChain reports whether the last atom ends right at i.
func (r *atomReader) touchesChain(i int) bool {
	return len(r.chain) > 0 && r.chain[len(r.chain)-1].End == i
}

// gap reads the signs up to the next word.
func (r *atomReader) gap(to int) {
	signs := r.s[r.at:to]
	r.at = to
	if len(r.chain) == 0 {
		return
	}
	if len(signs) > 8 || strings.Count(signs, "\n") > 1 {
		r.cut()
		return
	}
	for _, c := range signs {
		c = text.Narrow(c)
		switch {
		case unicode.IsSpace(c):
			r.spaced = true
		case text.Invisible(c) || c == '°':
		case text.IsDash(c) || c == '_':
			r.link = '-'
		case text.IsApostrophe(c):
			r.link = '\''
		case c == '/' || c == '.' || c == ',':
			r.link = byte(c)
		case c == '،' || c == '、':
			r.link = ','
		case c == '~' || c == '〜' || c == '&':
			r.link = rangeLink
		default:
			r.cut()
		}
	}
}

// vietnameseMonth stands before a month's number.
const vietnameseMonth = "tháng "

func (r *atomReader) digits(span text.Span) {
	digits := text.ASCIIDigits(span.Of(r.s))
	a := atom{Span: span, kind: kindsBySize[len(digits)], padded: len(digits) == 2}
	a.value, _ = strconv.Atoi(digits)
	before := text.RuneBefore(r.s, span.Start)
	isMinute := before == ':' && unicode.IsDigit(text.RuneBefore(r.s, span.Start-1))
	isHour := a.kind == shortNumber && text.RuneAt(r.s, span.End) == ':' && unicode.IsDigit(text.RuneAt(r.s, span.End+1))
	inCode := text.IsASCIILetter(before) && !r.touchesChain(span.Start)
	if a.kind == 0 || isMinute || isHour || inCode {
		a.kind = otherNumber
	}
	lead := r.s[max(0, span.Start-len(vietnameseMonth)):span.Start]
	if a.kind == shortNumber && strings.HasSuffix(strings.ToLower(lead), vietnameseMonth) {
		a.kind = monthName
	}
	r.add(r.signed(a))
}

// signed takes in the 年, 月 or 日 after a number, and the era before it.
func (r *atomReader) signed(a atom) atom {
	at := text.Skip(r.s[:min(len(r.s), a.End+1)], a.End, unicode.IsSpace)
	sign := text.RuneAt(r.s, at)
	if cjkSigns[sign] == 0 {
		return a
	}
	a.kind = cjkSigns[sign]
	a.End = at + len(string(sign))
	era := max(0, a.Start-len("令和"))
	if offset := eraOffsets[r.s[era:a.Start]]; a.kind == signedYear && offset != 0 {
		a.Start = era
		a.value += offset
	}
	return a
}

func (r *atomReader) numerals(span text.Span) {
	for r.at < span.End {
		rest := r.s[r.at:span.End]
		if size := rangeSign(rest); size > 0 {
			r.at += size
			r.link = rangeLink
			continue
		}
		if number, size := thaiMonthAt(r.s[r.at:]); size > 0 {
			r.add(atom{Span: text.Span{Start: r.at, End: r.at + size}, kind: monthName, value: number})
			continue
		}
		a := atom{Span: text.Span{Start: r.at, End: r.at + len(string(text.RuneAt(rest, 0)))}}
		if isHanNumeral(text.RuneAt(rest, 0)) {
			value, end := readNumerals(r.s[:span.End], r.at, nil)
			n, _ := value.Int64()
			a.value = int(n)
			a.End = max(end, a.End)
			a = r.signed(a)
		} else if strings.HasPrefix(rest, "元年") { // the first of an era
			a.value = 1
			a = r.signed(a)
		}
		r.at = a.End
		if a.kind == 0 {
			r.cut()
		} else {
			r.add(a)
		}
	}
}

func rangeSign(s string) int {
	for _, sign := range []string{"至", "到", "から", "と", "和", "부터"} {
		if strings.HasPrefix(s, sign) {
			return len(sign)
		}
	}
	return 0
}

func (r *atomReader) word(word string, span text.Span) {
	r.at = span.End
	m, named := months()[word]
	if !named {
		m.number = Month(word)
	}
	written := span.Of(r.s)
	glued := r.touchesChain(span.Start)
	// Apart from a number, these three are words of their own.
	isFiller := fillers[word] && (glued || word != "e" && word != "ten" && word != "o")
	switch {
	case m.number != 0:
		verb := written == "may" || written == "march" || written == "mar"
		r.add(atom{Span: span, kind: monthName, value: m.number, ambiguous: m.ambiguous || verb})
	case word == "t" && glued: // a time follows
		r.cut()
	case isFiller, word == "tháng", written == "º", written == "ª":
		if glued {
			r.chain[len(r.chain)-1].End = span.End
		} else if r.link == '-' { // 5-го
			r.link = 0
		}
	case rangeWords[word] || word == "e":
		r.link = rangeLink
	default:
		r.spelledNumber(word, span)
	}
}

func (r *atomReader) spelledNumber(word string, span text.Span) {
	afterNumber := len(r.chain) > 0 && r.chain[len(r.chain)-1].kind != monthName
	if i := slices.Index(romanMonths, span.Of(r.s)); i >= 0 && afterNumber {
		r.add(atom{Span: span, kind: romanMonth, value: i + 1})
		return
	}
	n, ok := r.speller.read(r.s, word, span)
	if !ok {
		r.cut()
		return
	}
	a := atom{Span: n.Span, kind: otherNumber}
	a.value, _ = strconv.Atoi(n.Readings[0])
	if a.value <= 31 {
		a.kind = spelledDay
	} else if a.value > 1000 && a.value < 3000 {
		a.kind = fullYear
	}
	r.add(a)
}
