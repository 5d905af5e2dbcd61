package table

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cockroachdb/apd/v3"
	"github.com/xuri/nfp"
)

// format is a number format, such as #,##0.00. The zero one is General.
type format struct {
	code     string
	parse    sync.Once
	sections []nfp.Section
}

// builtInFormat returns a format that files refer to by its number alone. Excel shows some by the reader's region:
// dates, which here are as ISO 8601 has them, and amounts, which here have no currency sign.
func builtInFormat(id int) string {
	switch {
	case id == 14, id >= 27 && id <= 31, id == 36, id >= 50 && id <= 58:
		return "yyyy-mm-dd"
	case id >= 32 && id <= 35:
		return "h:mm:ss"
	case id == 5, id == 6, id == 37, id == 38, id == 41, id == 42:
		return "#,##0;(#,##0)"
	case id == 7, id == 8, id == 39, id == 40, id == 43, id == 44:
		return "#,##0.00;(#,##0.00)"
	}
	return map[int]string{
		1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00",
		15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss",
		22: "yyyy-mm-dd h:mm", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0",
	}[id]
}

// cell returns a number with the text that the format shows for it. Where that would hide the number, or is not
// supported, the text is the number in full.
func (f *format) cell(number float64, from1904 bool) Cell {
	cell := Cell{Kind: Number, Value: general(number)}
	tokens, signed := f.sectionFor(number)
	if isClock(tokens) {
		if moment, ok := timeOf(number, from1904); ok {
			cell.Text = showTime(tokens, moment, number)
			if !has(tokens, nfp.TokenTypeElapsedDateTimes) && (number >= 1 || from1904 && showsDay(tokens)) {
				cell.Kind, cell.Value = Date, moment.Format(isoTime)
			}
		}
	} else if !has(tokens, nfp.TokenTypeFraction) {
		cell.Text = showNumber(tokens, math.Abs(number))
		if signed && number < 0 && strings.ContainsAny(cell.Text, "123456789") {
			cell.Text = "-" + cell.Text
		}
	}
	if cell.Text == "" {
		cell.Text = cell.Value
	}
	return cell
}

// general keeps the 15 digits that a spreadsheet does, which drops the noise of binary fractions.
func general(number float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'e', 14, 64), 64)
	if size := math.Abs(rounded); size >= 1e21 || size < 1e-9 && size > 0 {
		return strconv.FormatFloat(number, 'g', 15, 64)
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// sectionFor returns the part of the format that applies to a number, and whether it leaves the minus sign to us.
func (f *format) sectionFor(number float64) (_ []nfp.Token, signed bool) {
	f.parse.Do(func() {
		defer func() { _ = recover() }() // the parser indexes past the end of some malformed codes, which count as General
		if parser := nfp.NumberFormatParser(); f.code != "" && len(f.code) <= 1024 {
			isText := func(s nfp.Section) bool { return s.Type == nfp.TokenSectionText }
			f.sections = slices.DeleteFunc(parser.Parse(f.code), isText)
		}
	})
	for i, section := range f.sections {
		at := slices.IndexFunc(section.Items, func(t nfp.Token) bool { return t.TType == nfp.TokenTypeCondition })
		last := i == len(f.sections)-1
		switch {
		case at >= 0 && meets(number, section.Items[at]):
			writesSign := func(t nfp.Token) bool {
				return t.TType == nfp.TokenTypeLiteral && strings.ContainsAny(t.TValue, "-(")
			}
			return section.Items, !slices.ContainsFunc(section.Items, writesSign)
		case at >= 0:
		case i == 1 && number < 0 && !has(f.sections[0].Items, nfp.TokenTypeCondition):
			return section.Items, onlyColoured(section.Items)
		case last, i == 0 && (number > 0 || number == 0 && len(f.sections) == 2), i == 1 && number < 0:
			return section.Items, true
		}
	}
	return nil, true
}

// onlyColoured reports whether the section for negative numbers has no sign, so that its text would read as positive.
func onlyColoured(tokens []nfp.Token) bool {
	return has(tokens, nfp.TokenTypeColor) && !slices.ContainsFunc(tokens, func(t nfp.Token) bool {
		return t.TType == nfp.TokenTypeLiteral && strings.ContainsAny(t.TValue, "-−(▲△")
	})
}

func meets(number float64, condition nfp.Token) bool {
	if len(condition.Parts) != 2 {
		return false
	}
	operator := condition.Parts[0].Token.TValue
	operand, _ := strconv.ParseFloat(condition.Parts[1].Token.TValue, 64)
	return number < operand && strings.Contains(operator, "<") || number > operand && strings.Contains(operator, ">") ||
		number == operand && strings.Contains(operator, "=")
}

func has(tokens []nfp.Token, kind string) bool {
	return slices.ContainsFunc(tokens, func(t nfp.Token) bool { return t.TType == kind })
}

func isPlaceholder(t nfp.Token) bool {
	return t.TType == nfp.TokenTypeZeroPlaceHolder || t.TType == nfp.TokenTypeHashPlaceHolder ||
		t.TType == nfp.TokenTypeDigitalPlaceHolder
}

// layout is what a section's tokens ask of a number's digits.
type layout struct {
	// whole and fraction are the placeholders on each side of the point.
	whole, fraction string
	grouped         bool
	// scale is the power of ten by which percent signs and trailing commas multiply.
	scale int32
}

func layoutOf(tokens []nfp.Token) (l layout) {
	pastPoint, afterDigits := false, false
	for i, t := range tokens {
		isComma := t.TType == nfp.TokenTypeThousandsSeparator || t.TValue == "," && afterDigits
		beforeDigits := i+1 < len(tokens) && isPlaceholder(tokens[i+1])
		switch {
		case t.TType == nfp.TokenTypeExponential:
			return l
		case isPlaceholder(t) && pastPoint:
			l.fraction += t.TValue
		case isPlaceholder(t):
			l.whole += t.TValue
		case t.TType == nfp.TokenTypeDecimalPoint:
			pastPoint = true
		case t.TType == nfp.TokenTypePercent:
			l.scale += 2
		case isComma && beforeDigits:
			l.grouped = l.grouped || t.TType == nfp.TokenTypeThousandsSeparator
		case isComma:
			l.scale -= 3
		}
		afterDigits = isPlaceholder(t) || isComma
	}
	return l
}

// digits returns a number's digits on each side of the point, rounded and padded.
func (l layout) digits(number float64) (whole, fraction string) {
	exact, _, err := apd.NewFromString(general(number))
	if err != nil {
		return "", ""
	}
	exact.Exponent += l.scale
	rounding := apd.BaseContext.WithPrecision(4000)
	rounding.Rounding = apd.RoundHalfUp
	_, _ = rounding.Quantize(exact, exact, -int32(len(l.fraction))) // the precision is ample
	whole, fraction, _ = strings.Cut(exact.Text('f'), ".")
	whole = strings.TrimLeft(whole, "0")
	if first := strings.IndexByte(l.whole, '0'); first >= 0 {
		whole = strings.Repeat("0", max(0, len(l.whole)-first-len(whole))) + whole
	}
	kept := max(len(strings.TrimRight(fraction, "0")), strings.LastIndexByte(l.fraction, '0')+1)
	return whole, fraction[:min(kept, len(fraction))]
}

// showNumber writes a number that is not negative.
func showNumber(tokens []nfp.Token, number float64) string {
	l := layoutOf(tokens)
	if has(tokens, nfp.TokenTypeExponential) {
		return strconv.FormatFloat(number, 'E', len(l.fraction), 64)
	}
	whole, fraction := l.digits(number)
	var out strings.Builder
	places := len(l.whole) // those that are still to be filled
	writeWhole := func() {
		for ; len(whole) > places; whole = whole[1:] {
			out.WriteByte(whole[0])
			if l.grouped && len(whole) > 1 && len(whole)%3 == 1 {
				out.WriteByte(',')
			}
		}
	}
	pastPoint := false
	for i, t := range tokens {
		switch {
		case isPlaceholder(t) && pastPoint:
			n := min(len(t.TValue), len(fraction))
			out.WriteString(fraction[:n])
			fraction = fraction[n:]
		case isPlaceholder(t):
			places -= len(t.TValue)
			writeWhole()
		case t.TType == nfp.TokenTypeDecimalPoint && l.whole+l.fraction != "":
			writeWhole()
			if pastPoint = true; fraction != "" {
				out.WriteByte('.')
			}
		case t.TType == nfp.TokenTypeGeneral:
			out.WriteString(general(number))
		case t.TValue == "," && i > 0 && tokens[i-1].TValue == ",":
		default:
			out.WriteString(literal(t))
		}
	}
	return strings.TrimSpace(out.String())
}

// literal returns what a token shows whatever the number is.
func literal(t nfp.Token) string {
	switch t.TType {
	case nfp.TokenTypeLiteral, nfp.TokenTypePercent, nfp.TokenTypeDateTimes, nfp.TokenTypeDecimalPoint,
		nfp.TokenTypeDenominator:
		return t.TValue
	case nfp.TokenTypeCurrencyLanguage:
		for _, part := range t.Parts {
			if part.Token.TType == nfp.TokenSubTypeCurrencyString {
				return part.Token.TValue
			}
		}
	}
	return ""
}
