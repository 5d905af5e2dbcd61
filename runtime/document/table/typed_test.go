package table_test

import (
	"encoding/json"
	"testing"

	"github.com/conductor/conductor/runtime/document/table"
	"github.com/conductor/conductor/testdata/support/expect"
)

func TestReadNumber(t *testing.T) {
	for typed, want := range map[string]table.Readings{
		"007": {"7", "7"}, "1200": {"1200", "1200"}, "1.250": {"1.25", "1250"}, "1,250": {"1250", "1.25"},
		"0.125": {"0.125"}, "1234.567": {"1234.567"}, "12,5": {1: "12.5"}, ".5": {"0.5"}, "1.5E3": {"1500"},
		"1.234,50 €": {1: "1234.5"}, "-$1,234.50": {"-1234.5"}, "1\u00a0234": {"1234", "1234"}, "1’234.5": {"1234.5"},
		"(3.00)": {"-3"}, "3-": {"-3", "-3"}, "−３": {"-3", "-3"}, "12%": {"0.12", "0.12"}, "EUR 12,-": {"12", "12"},
		"Rs. 1,23,456.50": {"123456.5"}, "R$ 5": {"5", "5"}, "-0": {"0", "0"},
		"12 kg": {}, "5k": {}, "1-2": {}, "1.2.3": {}, "1,23,4": {}, "--3": {}, "ca. 5": {}, "<5": {}, "NaN": {}, "(3": {},
	} {
		expect.Equal(t, typed, table.ReadNumber(typed), want)
	}
}

func TestReadDate(t *testing.T) {
	const day, swapped = "2025-03-04T00:00:00", "2025-04-03T00:00:00"
	for typed, want := range map[string]table.Readings{
		"2025-03-04": {day, day}, "2025/3/4": {day, day}, "20250304": {day, day}, "2025年3月4日": {day, day},
		"4 Mar 2025": {day, day}, "March 4th, 2025": {day, day}, "4. März 2025": {day, day}, "04-Mar-25": {day, day},
		"Tuesday, March 4, 2025": {day, day}, "4 de marzo de 2025": {day, day}, "04/03/2025": {day, swapped},
		"31.1.99": {"1999-01-31T00:00:00"}, "1/31/2025 12:05 AM": {1: "2025-01-31T00:05:00"},
		"2025-03-04 18:00:01.5+0100": {"2025-03-04T18:00:01.5+01:00", "2025-03-04T18:00:01.5+01:00"},
		"2025-02-30":                 {}, "March 2025": {}, "45720": {}, "2025-03-04 25:00": {}, "4 Foo 2025": {},
	} {
		expect.Equal(t, typed, table.ReadDate(typed), want)
	}
}

func FuzzTyped(f *testing.F) {
	f.Add("-1.234,5 €")
	f.Add("4 March 2025 3:04 PM")
	f.Fuzz(func(t *testing.T, typed string) {
		table.ReadDate(typed)
		for _, number := range table.ReadNumber(typed) {
			if number != "" && !json.Valid([]byte(number)) {
				t.Errorf("%q is not JSON", number)
			}
		}
	})
}
