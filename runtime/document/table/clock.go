package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/xuri/nfp"
)

const (
	isoTime      = "2006-01-02T15:04:05"
	secondsInDay = 24 * 60 * 60
	// lastDay is the serial number of 31 December 9999.
	lastDay = 2958465
)

func epoch(from1904 bool) time.Time {
	if from1904 {
		return time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	return time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
}

// timeOf returns the moment that a serial number stands for.
func timeOf(serial float64, from1904 bool) (time.Time, bool) {
	if serial < 0 || serial >= lastDay+1 {
		return time.Time{}, false
	}
	if !from1904 && serial < 60 { // Excel counts a 29 February 1900
		serial++
	}
	return time.UnixMilli(epoch(from1904).UnixMilli() + int64(math.Round(serial*secondsInDay*1000))).UTC(), true
}

// serialOf reads a date that is stored as ISO 8601, as strict workbooks do.
func serialOf(stored string, from1904 bool) (float64, bool) {
	for _, layout := range []string{isoTime, time.DateOnly} {
		if moment, err := time.Parse(layout, strings.TrimSuffix(stored, "Z")); err == nil {
			return float64(moment.UnixMilli()-epoch(from1904).UnixMilli()) / 1000 / secondsInDay, true
		}
	}
	return 0, false
}

// isClock reports whether a section shows a date or a time. The letters in `0.00 EUR` do not make it one.
func isClock(tokens []nfp.Token) bool {
	first := slices.IndexFunc(tokens, isClockPart)
	return first >= 0 && !slices.ContainsFunc(tokens[:first], isPlaceholder) && !has(tokens, nfp.TokenTypeHashPlaceHolder)
}

func isClockPart(t nfp.Token) bool { return letterOf(t) != 0 }

// letterOf returns y, m, d, h or s for a part of a date or a time, and 0 for any other token.
func letterOf(t nfp.Token) byte {
	isPart := t.TType == nfp.TokenTypeDateTimes || t.TType == nfp.TokenTypeElapsedDateTimes
	if !isPart || t.TValue == "" || !strings.Contains("ymdhs", string(t.TValue[0]|' ')) {
		return 0
	}
	return t.TValue[0] | ' '
}

func showsDay(tokens []nfp.Token) bool {
	return slices.ContainsFunc(tokens, func(t nfp.Token) bool { return letterOf(t) == 'd' || letterOf(t) == 'y' })
}

func isHalfOfDay(t nfp.Token) bool {
	return t.TType == nfp.TokenTypeDateTimes && strings.Contains(t.TValue, "/")
}

func showTime(tokens []nfp.Token, moment time.Time, serial float64) string {
	if !slices.ContainsFunc(tokens, isPlaceholder) {
		moment = moment.Round(time.Second)
	}
	var out strings.Builder
	for i, t := range tokens {
		letter, width := letterOf(t), len(t.TValue)
		number := func(n int) { _, _ = fmt.Fprintf(&out, "%0*d", min(width, 2), n) }
		switch {
		case t.TType == nfp.TokenTypeElapsedDateTimes && letter != 0:
			number(int(math.Round(serial*secondsInDay)) / max(1, map[byte]int{'h': 3600, 'm': 60}[letter]))
		case isHalfOfDay(t):
			out.WriteString(moment.Format("PM"))
		case letter == 'y' && width <= 2:
			out.WriteString(moment.Format("06"))
		case letter == 'y', t.TType == nfp.TokenTypeDateTimes && strings.EqualFold(t.TValue, "e"):
			out.WriteString(moment.Format("2006"))
		case letter == 'm' && width <= 2 && isMinute(tokens, i):
			number(moment.Minute())
		case letter == 'm' && width <= 2:
			number(int(moment.Month()))
		case letter == 'm':
			out.WriteString(shortened(moment.Month().String(), width))
		case letter == 'd' && width <= 2:
			number(moment.Day())
		case letter == 'd':
			out.WriteString(shortened(moment.Weekday().String(), width))
		case letter == 'h' && slices.ContainsFunc(tokens, isHalfOfDay):
			number((moment.Hour()+11)%12 + 1)
		case letter == 'h':
			number(moment.Hour())
		case letter == 's':
			number(moment.Second())
		case isPlaceholder(t):
			out.WriteString(moment.Format(".000")[1 : 1+min(width, 3)])
		case t.TType == nfp.TokenTypeThousandsSeparator, t.TType == nfp.TokenTypeFraction:
			out.WriteString(t.TValue)
		case t.TType != nfp.TokenTypeDateTimes: // the eras of other calendars are left out
			out.WriteString(literal(t))
		}
	}
	return strings.TrimSpace(out.String())
}

func shortened(name string, width int) string {
	if width == 3 {
		return name[:3]
	}
	return name
}

// isMinute tells a minute from a month: it follows an hour, or comes before a second.
func isMinute(tokens []nfp.Token, at int) bool {
	for _, before := range slices.Backward(tokens[:at]) {
		if letterOf(before) == 'h' {
			return true
		}
		if isClockPart(before) {
			break
		}
	}
	next := slices.IndexFunc(tokens[at+1:], isClockPart)
	return next >= 0 && letterOf(tokens[at+1+next]) == 's'
}
