package detect

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

func isKorean(r rune) bool { return unicode.Is(unicode.Hangul, r) }

// Korean numerals are common syllables too, so they count only before a word that counts things.
var (
	afterAnyNumeral = text.Pattern(`^ ?(?:원|달러|유로|엔|퍼센트|프로|명|개|권|대|장|마리|살|세|시간|시|분|초|년|월|일|주|층|회|번|` +
		`병|잔|곳|가지|사람|건|점|미터|킬로|그램|톤|평)`)
	sinoKorean = text.Pattern(`^(?:[일이삼사오육칠팔구]?[십백천]|[일이삼사오육칠팔구]?[만억] ?)+[일이삼사오육칠팔구]?`)
	// asHan writes the syllables as the Chinese signs that they stand for.
	asHan = strings.NewReplacer("일", "一", "이", "二", "삼", "三", "사", "四", "오", "五", "육", "六", "칠", "七", "팔", "八",
		"구", "九", " ", "")
)

// korean reads a number that starts a word, such as 오만 원 or 다섯 개. It reports whether there is one.
func (r *numberReader) korean(word text.Span) bool {
	if text.IsDigit(text.RuneBefore(r.s, word.Start)) {
		return false
	}
	const longest = 96
	rest := head(r.s[word.Start:], longest)
	found := func(size int, reading string) bool {
		span := text.Span{Start: word.Start, End: word.Start + size}
		r.found = append(r.found, Number{Span: span, Readings: []string{reading}, Spelled: true, Weak: true})
		return true
	}
	const syllable = len("만")
	// The last syllable may be the counter's, as in 삼십일, thirty days.
	for written := sinoKorean().FindString(rest); written != ""; {
		written = strings.TrimSpace(written)
		after := rest[len(written):]
		spaced := strings.HasPrefix(after, " ")
		standsAlone := len(written) >= 3*syllable && !isKorean(text.RuneAt(after, 0))
		if standsAlone || afterAnyNumeral().MatchString(after) && (spaced || len(written) > syllable) {
			value, _ := readNumerals(asHan.Replace(written), 0, nil)
			return found(len(written), Canonical(value))
		}
		written = sinoKorean().FindString(written[:len(written)-syllable])
	}
	for size := min(4*syllable, word.End-word.Start); size > 0; size -= syllable {
		n, after := lexiconOf("ko").words[rest[:size]], rest[size:]
		// Alone before a space, 이 is "this", and 일 is "work".
		isClear := size > syllable || strings.HasPrefix(after, " ") && !strings.ContainsAny(rest[:size], "이일공영")
		if n.whole && isClear && afterAnyNumeral().MatchString(after) {
			return found(size, strconv.FormatInt(n.value, 10))
		}
	}
	return false
}

// goesOnKorean reports whether digits after a space are more of the number before it, as in 3억 2천 and 24만 5,000원.
func goesOnKorean(s string, run digitRun) bool {
	rest := ahead(s, run.end)
	isDate := strings.ContainsRune("년월일시", text.RuneAt(rest, 0))
	isRest := len(strings.Join(run.groups, "")) <= 4 && !isDate && afterAnyNumeral().MatchString(rest)
	return isRest || unitAt(s, run.end) != 0
}
