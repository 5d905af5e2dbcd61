package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

const cldrUnits = "cldr-units-full@48.2.0"

// The units that translators convert between, and a few that programs count.
var listedUnits = strings.Fields(`length-kilometer length-meter length-centimeter length-millimeter length-mile
	length-yard length-foot length-inch mass-kilogram mass-gram mass-pound mass-ounce mass-stone area-hectare area-acre
	volume-liter volume-milliliter volume-gallon volume-pint speed-kilometer-per-hour speed-mile-per-hour angle-degree
	duration-minute duration-second digital-byte graphics-pixel`)

var unitsFile = regexp.MustCompile(`^main/([a-z]{2}|fil|zh-Hant|sr-Latn|en-GB|pt-PT)/units\.json$`)

// unitTable lists each language's names for some units, as they stand after a number.
func unitTable() ([]byte, error) {
	files, err := npmPackage(cldrUnits)
	if err != nil {
		return nil, err
	}
	names := map[string]map[string]bool{} // by language and unit
	for path, file := range files {
		m := unitsFile.FindStringSubmatch(path)
		if m == nil {
			continue
		}
		type patterns map[string]map[string]string // by unit and form
		var parsed struct {
			Main map[string]struct {
				Units struct{ Long, Short patterns }
			}
		}
		if err := json.Unmarshal([]byte(file), &parsed); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		units := parsed.Main[m[1]].Units
		for _, unit := range listedUnits {
			_, short, _ := strings.Cut(unit, "-")
			heading := codeOf(m[1]) + " " + short
			for _, forms := range []map[string]string{units.Long[unit], units.Short[unit]} {
				for form, pattern := range forms {
					name, afterNumber := strings.CutPrefix(text.Fold(pattern), "{0}")
					if afterNumber && strings.Contains(form, "unitPattern") && name != "" {
						if names[heading] == nil {
							names[heading] = map[string]bool{}
						}
						names[heading][strings.ReplaceAll(strings.Trim(name, " ."), " ", "_")] = true
					}
				}
			}
		}
	}
	table := []byte("# Generated from " + cldrUnits + " by ../tables; DO NOT EDIT.\n")
	for _, heading := range slices.Sorted(maps.Keys(names)) {
		table = fmt.Appendf(table, "%s: %s\n", heading, strings.Join(slices.Sorted(maps.Keys(names[heading])), " "))
	}
	return table, nil
}
