package functions

import (
	"fmt"
	"time"

	"github.com/conductor/conductor/runtime/value"
)

func dateFunctions() []*Function {
	return []*Function{
		define("addDays(date, n)", addDays,
			"The date n days later. Dates are strings such as `2025-03-05`, which compare in order."),
		define("daysBetween(from, to)", daysBetween,
			"The days from one date to another; negative if to is the earlier."),
		define("weekday(date)", weekday, "The day of the week, from 1 for Monday to 7 for Sunday."),
	}
}

const secondsPerDay = 24 * 60 * 60

func parseDate(s string) (time.Time, error) {
	t, err := time.Parse(time.DateOnly, s)
	if err != nil {
		return t, fmt.Errorf("%s is not a date such as 2025-03-05", value.Brief(s))
	}
	return t, nil
}

func addDays(date string, n int) (string, error) {
	t, err := parseDate(date)
	if err != nil {
		return "", err
	}
	const allDays = 366 * 10_000 // more would overflow, and is out of range anyway
	t = t.AddDate(0, 0, max(-allDays, min(n, allDays)))
	if t.Year() < 0 || t.Year() > 9999 {
		return "", fmt.Errorf("%d days from %s is outside the years 0 to 9999", n, date)
	}
	return t.Format(time.DateOnly), nil
}

func daysBetween(from, to string) (int, error) {
	start, err := parseDate(from)
	if err != nil {
		return 0, err
	}
	end, err := parseDate(to)
	if err != nil {
		return 0, err
	}
	return int((end.Unix() - start.Unix()) / secondsPerDay), nil
}

func weekday(date string) (int, error) {
	t, err := parseDate(date)
	if err != nil {
		return 0, err
	}
	if t.Weekday() == time.Sunday {
		return 7, nil
	}
	return int(t.Weekday()), nil
}

func datesReadTwice(c *Call, dates []string, source value.Value) ([]string, error) {
	src, err := c.source(source)
	if err != nil {
		return nil, err
	}
	return src.DatesReadTwice(dates), nil
}
