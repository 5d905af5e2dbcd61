package detect

import (
	"iter"
	"strconv"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

// atom is a word or a number that may be part of a date.
type atom struct {
	text.Span
	// kind is n for one or two digits, Y for four, 8 for eight, x for others, o for
	// a day in words, M for a month's name, and y, m or d for a number with its CJK sign.
	kind  byte
	value int
	// link is what joins it to the atom before: one of "/.-,' ", or r for a word or sign of a range.
	link   byte
	spaced bool
	shy    bool // of a month
	padded bool // written with two digits
}

var (
	fillers     = text.SetOf("of the de del di den dem le day ngày năm г года году р року r roku st nd rd th er re e ter ten º ª o го е ый t")
	rangeWords  = text.SetOf("to and or through thru until till bis und zum au et al y a até tot en по до и")
	cjkSigns    = map[rune]byte{'年': 'y', '년': 'y', '月': 'm', '월': 'm', '日': 'd', '일': 'd', '号': 'd', '號': 'd'}
	eraOffsets  = map[string]int{"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
	kindsBySize = map[int]byte{1: 'n', 2: 'n', 4: 'Y', 8: '8'}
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
	r.chain, r.link, r.spaced = r.chain[:0], 0, false
}

func (r *atomReader) add(a atom) {
	if a.link, a.spaced = r.link, r.spaced; a.link == 0 {
		a.link = ' '
	}
	r.chain, r.at, r.link, r.spaced = append(r.chain, a), a.End, 0, false
}

// gap reads the signs up to the next word.
func (r *atomReader) gap(to int) {
	signs := r.s[r.at:to]
	if r.at = to; len(r.chain) == 0 {
		return
	}
	if len(signs) > 8 || strings.Count(signs, "\n") > 1 {
		r.cut()
		return
	}
	for _, c := range signs {
		switch c = text.Narrow(c); {
		case unicode.IsSpace(c):
			r.spaced = true
		case text.Invisible(c) || c == '°':
		case text.IsDash(c):
			r.link = '-'
		case text.IsApostrophe(c):
			r.link = '\''
		case c == '/' || c == '.' || c == ',':
			r.link = byte(c)
		case c == '،' || c == '、':
			r.link = ','
		case c == '~' || c == '〜' || c == '&':
			r.link = 'r'
		default:
			r.cut()
		}
	}
}

func (r *atomReader) digits(span text.Span) {
	digits := text.ASCIIDigits(span.Of(r.s))
	a := atom{Span: span, kind: kindsBySize[len(digits)], padded: len(digits) == 2}
	a.value, _ = strconv.Atoi(digits)
	before := text.RuneBefore(r.s, span.Start)
	if a.kind == 0 || before == ':' && unicode.IsDigit(text.RuneBefore(r.s, span.Start-1)) || a.kind == 'n' && text.RuneAt(r.s, span.End) == ':' && unicode.IsDigit(text.RuneAt(r.s, span.End+1)) ||
		text.IsASCIILetter(before) && (len(r.chain) == 0 || r.chain[len(r.chain)-1].End != span.Start) {
		a.kind = 'x'
	}
	if a.kind == 'n' && strings.HasSuffix(strings.ToLower(r.s[max(0, span.Start-len("tháng ")):span.Start]), "tháng ") {
		a.kind = 'M'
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
	a.kind, a.End = cjkSigns[sign], at+len(string(sign))
	if era := max(0, a.Start-len("令和")); a.kind == 'y' && eraOffsets[r.s[era:a.Start]] != 0 {
		a.Start, a.value = era, a.value+eraOffsets[r.s[era:a.Start]]
	}
	return a
}

func (r *atomReader) numerals(span text.Span) {
	for r.at < span.End {
		rest := r.s[r.at:span.End]
		if size := rangeSign(rest); size > 0 {
			r.at, r.link = r.at+size, 'r'
			continue
		}
		a := atom{Span: text.Span{Start: r.at, End: r.at + len(string(text.RuneAt(rest, 0)))}}
		if isHanNumeral(text.RuneAt(rest, 0)) {
			value, end := readNumerals(r.s[:span.End], r.at, nil)
			n, _ := value.Int64()
			a.value, a.End = int(n), max(end, a.End)
			a = r.signed(a)
		} else if strings.HasPrefix(rest, "元年") { // the first of an era
			a.value = 1
			a = r.signed(a)
		}
		if r.at = a.End; a.kind == 0 {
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
	glued := len(r.chain) > 0 && r.chain[len(r.chain)-1].End == span.Start
	switch {
	case m.number != 0:
		verb := (word == "may" || word == "march" || word == "mar") && word == span.Of(r.s)
		r.add(atom{Span: span, kind: 'M', value: m.number, shy: m.shy || verb})
	case word == "t" && glued: // a time follows
		r.cut()
	case fillers[word] && (glued || word != "e" && word != "ten" && word != "o"), word == "tháng", span.Of(r.s) == "º", span.Of(r.s) == "ª":
		if glued {
			r.chain[len(r.chain)-1].End = span.End
		} else if r.link == '-' { // 5-го
			r.link = 0
		}
	case rangeWords[word] || word == "e":
		r.link = 'r'
	default:
		n, ok := r.speller.read(r.s, word, span)
		if !ok {
			r.cut()
			return
		}
		a := atom{Span: n.Span, kind: 'o'}
		if a.value, _ = strconv.Atoi(n.Readings[0]); a.value > 31 {
			a.kind = map[bool]byte{true: 'Y', false: 'x'}[a.value > 1000 && a.value < 3000]
		}
		r.add(a)
	}
}
