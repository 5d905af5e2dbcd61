package ground

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
)

var (
	beforeHour = text.SetOf(`at from to until till by before after between past um ab bis von gegen à vers las alle dalle
		às om tot в с до к`)
	afterHour = text.SetOf("am pm a p o uhr")
)

// clockTimes holds times of day as 14:30, and as 14 those of which only the hour is known.
type clockTimes map[string]bool

func (t clockTimes) has(clock string) bool { return t[clock] || t[clock[:2]] }

// timesOf returns the times of day that a time may be.
func timesOf(n detect.Number) []string {
	if n.Definite {
		return []string{n.Clock}
	}
	hour, _ := strconv.Atoi(n.Clock[:2])
	return inEitherHalf(hour, n.Clock[2:])
}

func inEitherHalf(hour int, minutes string) []string {
	return []string{fmt.Sprintf("%02d%s", hour%12, minutes), fmt.Sprintf("%02d%s", hour%12+12, minutes)}
}

// clockTimes returns the times that the text may state. A bare number may be an hour, unless it counts something.
func (src *Source) clockTimes() clockTimes {
	numbers := src.Numbers()
	// Where some times are past 12 and none has am or pm, 9:00 is in the morning.
	inHalves := func(n detect.Number) bool { return n.Definite && (n.Clock < "13" || n.Readings[0] != n.Clock[:2]) }
	pastTwelve := func(n detect.Number) bool { return n.Clock >= "13" && strings.Contains(n.Of(src.Text), ":") }
	wholeDay := slices.ContainsFunc(numbers, pastTwelve) && !slices.ContainsFunc(numbers, inHalves)
	times := clockTimes{}
	for _, n := range numbers {
		if n.Clock != "" {
			n.Definite = n.Definite || wholeDay
			for _, clock := range timesOf(n) {
				times[clock], times[clock[:2]+":00"] = true, true // which may stand for it roughly
			}
			continue
		}
		whole, _, _ := strings.Cut(n.Readings[0], ".")
		hour, err := strconv.Atoi(whole)
		after := nextWord(src.Text, n.End)
		counts := after != "" && !src.isFunctionWord(after) && !afterHour[after] &&
			!beforeHour[previousWord(src.Text, n.Start)]
		if err == nil && hour >= 0 && hour <= 24 && !counts {
			for _, either := range inEitherHalf(hour, "") {
				times[either] = true
			}
		}
	}
	return times
}
