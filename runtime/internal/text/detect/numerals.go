package detect

import (
	"strings"
	"unicode"

	"github.com/cockroachdb/apd/v3"

	"github.com/conductor/conductor/runtime/internal/text"
)

var (
	hanDigits = map[rune]int64{
		'〇': 0, '零': 0, '一': 1, '二': 2, '两': 2, '兩': 2, '三': 3, '四': 4, '五': 5, '六': 6, '七': 7, '八': 8, '九': 9,
	}
	// The powers of ten. The Korean ones count only after a digit, being common syllables.
	hanUnits = map[rune]int32{
		'十': 1, '百': 2, '千': 3, '万': 4, '萬': 4, '億': 8, '亿': 8, '兆': 12,
		'십': 1, '백': 2, '천': 3, '만': 4, '억': 8, '조': 12,
	}
)

func isHanNumeral(r rune) bool {
	_, digit := hanDigits[r]
	return digit || hanUnits[r] != 0 && !unicode.Is(unicode.Hangul, r)
}

// unitAt returns the power of the unit at i, unless it starts a word such as 千克, kilogram.
func unitAt(s string, i int) int32 {
	for _, word := range []string{"千克", "千米", "千瓦", "百分", "千葉", "万一", "千万别", "千万不"} {
		if strings.HasPrefix(s[i:], word) && (word != "万一" || !isHanNumeral(text.RuneBefore(s, i))) {
			return 0
		}
	}
	return hanUnits[text.RuneAt(s, i)]
}

// readNumerals reads 三十四, 二〇二五 or 1億2000万 from i on. lead is the value of any digits just before i.
func readNumerals(s string, i int, lead *apd.Decimal) (value *apd.Decimal, end int) {
	// A section is what stands before a unit of ten thousand or more. Digits are pending until their unit comes.
	var total, section, digits apd.Decimal
	pending := lead != nil
	if pending {
		digits.Set(lead)
	}
	for end = i; i < len(s) && total.NumDigits() < 30 && digits.NumDigits() < 30; end = i {
		r, power := text.RuneAt(s, i), unitAt(s, i)
		digit, isDigit := hanDigits[r]
		switch {
		case power >= 4:
			add(&section, &digits)
			if section.IsZero() && total.IsZero() {
				section.SetInt64(1)
			} else if section.IsZero() { // 万亿
				total.Exponent += power
			}
			section.Exponent += power
			add(&total, &section)
			section, digits = apd.Decimal{}, apd.Decimal{}
			pending = false
		case power > 0:
			if !pending {
				digits.SetInt64(1)
			}
			digits.Exponent += power
			add(&section, &digits)
			digits = apd.Decimal{}
			pending = false
		case isDigit && lead == nil:
			digits.Exponent++
			add(&digits, apd.New(digit, 0))
			pending = true
		case lead != nil && !pending && (unicode.IsDigit(r) || r == ' ' && unicode.Is(unicode.Hangul, text.RuneBefore(s, i))):
			from := text.Skip(s[:i+1], i, unicode.IsSpace)
			run := readDigits(s, from)
			if len(run.groups) == 0 || len(run.readings()) == 0 || r == ' ' && !goesOnKorean(s, run) {
				return sum(&total, &section), end
			}
			digits.Set(run.readings()[0])
			i = run.end
			pending = true
			continue
		default:
			return sum(&total, &section, &digits), end
		}
		i += len(string(r))
		if total.Exponent > 30 {
			break
		}
	}
	return sum(&total, &section, &digits), i
}

func add(to, more *apd.Decimal) { _, _ = apd.BaseContext.Add(to, to, more) } // exact, and far from the limits

func sum(parts ...*apd.Decimal) *apd.Decimal {
	total := new(apd.Decimal)
	for _, part := range parts {
		add(total, part)
	}
	return total
}
