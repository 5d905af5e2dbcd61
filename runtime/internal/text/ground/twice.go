package ground

import (
	"slices"
	"strings"
)

// DatesReadTwice returns the dates of src, such as 03/04/2025, of which dates has more readings than src has days for.
func (src *Source) DatesReadTwice(dates []string) []string {
	listed := map[string]bool{}
	for _, date := range dates {
		listed[date] = true
	}
	// A day that is the only listed reading of some date needs no other to account for it.
	accounted := map[string]bool{}
	open := func(readings []string) []string {
		return slices.DeleteFunc(slices.Clone(readings), func(day string) bool { return !listed[day] })
	}
	for _, d := range src.Dates() {
		if days := open(d.Readings); len(days) == 1 {
			accounted[days[0]] = true
		}
	}
	// 03/04 and 04/03 are two days between them, but 03/04 twice is one.
	ways := map[string]map[string]bool{}
	unaccounted := func(readings []string) (key string, count int) {
		days := slices.DeleteFunc(open(readings), func(day string) bool { return accounted[day] })
		slices.Sort(days)
		return strings.Join(days, " "), len(days)
	}
	for _, d := range src.Dates() {
		key, _ := unaccounted(d.Readings)
		if ways[key] == nil {
			ways[key] = map[string]bool{}
		}
		ways[key][d.Readings[0]] = true
	}
	var twice []string
	for _, d := range src.Dates() {
		if key, count := unaccounted(d.Readings); count > len(ways[key]) {
			twice = append(twice, d.Of(src.Text))
		}
	}
	return twice
}
