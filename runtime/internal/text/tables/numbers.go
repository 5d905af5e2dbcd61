package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

const (
	cldrRules   = "cldr-rbnf@48.2.0"
	cldrNumbers = "cldr-numbers-full@48.2.0"
)

// spellings gives the value of each word or phrase. The first value that it is given stays.
type spellings map[string]int64

// add folds a phrase, and writes _ between its words.
func (s spellings) add(phrase string, value int64) {
	if words := wordsOf(phrase); words != nil {
		if _, taken := s[strings.Join(words, "_")]; !taken {
			s[strings.Join(words, "_")] = value
		}
	}
}

func wordsOf(phrase string) []string {
	if strings.ContainsFunc(phrase, unicode.IsDigit) {
		return nil
	}
	return strings.FieldsFunc(text.Fold(phrase), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
}

func (s spellings) line(heading string) string {
	if len(s) == 0 {
		return ""
	}
	byValue := map[int64][]string{}
	for _, phrase := range slices.Sorted(maps.Keys(s)) {
		byValue[s[phrase]] = append(byValue[s[phrase]], phrase)
	}
	line := heading + ":"
	for _, value := range slices.Sorted(maps.Keys(byValue)) {
		line += fmt.Sprintf(" %d %s", value, strings.Join(byValue[value], " "))
	}
	return line + "\n"
}

// numerals are one language's words for numbers. The value of a scale is its power of ten.
type numerals struct{ cardinals, ordinals, scales spellings }

var (
	rulesFile   = regexp.MustCompile(`^rbnf/([a-z]{2}|fil)(_\w+)?-SpelloutRules\.txt$`)
	numbersFile = regexp.MustCompile(`^main/([a-z]{2}|fil|sr-Latn|pt-PT)/numbers\.json$`)
)

// codeOf returns the code by which the rest of the program knows the language of a locale.
func codeOf(locale string) string {
	code, _, _ := strings.Cut(locale, "-")
	return cmp.Or(map[string]string{"fil": "tl", "no": "nb"}[code], code)
}

// numberTable lists each language's words for numbers and scales.
func numberTable() ([]byte, error) {
	rules, err := npmPackage(cldrRules)
	if err != nil {
		return nil, err
	}
	formats, err := npmPackage(cldrNumbers)
	if err != nil {
		return nil, err
	}
	all := map[string]numerals{}
	of := func(locale string) numerals {
		locale = codeOf(locale)
		if _, known := all[locale]; !known {
			all[locale] = numerals{spellings{}, spellings{}, spellings{}}
		}
		return all[locale]
	}
	// A language comes before its regions, whose scales may differ.
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(formats))) {
		if m := numbersFile.FindStringSubmatch(path); m != nil {
			if err := of(m[1]).addCompactScales(formats[path]); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(rules)) {
		if m := rulesFile.FindStringSubmatch(path); m != nil {
			sets := ruleSets{}
			sets.read(rules["rbnf/"+m[1]+"-SpelloutRules.txt"])
			sets.read(rules[path])
			of(m[1]).addSpelled(sets)
		}
	}
	delete(all, "zh") // these have signs, which detect reads by rule
	delete(all, "ja")
	table := "# Generated from " + cldrRules + " and " + cldrNumbers + " by ../tables; DO NOT EDIT.\n"
	for _, code := range slices.Sorted(maps.Keys(all)) {
		n := all[code]
		table += n.cardinals.line(code+" cardinal") + n.ordinals.line(code+" ordinal") + n.scales.line(code+" scale")
	}
	return []byte(table), nil
}

// addCompactScales takes the words of patterns such as "00 million" and "0 Mio.". The shortest, such as
// the Portuguese mm, are as often units.
func (n numerals) addCompactScales(file string) error {
	type compact struct{ DecimalFormat map[string]string }
	var parsed struct {
		Main map[string]struct {
			Numbers struct {
				Formats struct{ Long, Short compact } `json:"decimalFormats-numberSystem-latn"`
			}
		}
	}
	if err := json.Unmarshal([]byte(file), &parsed); err != nil {
		return err
	}
	for _, locale := range parsed.Main {
		for _, style := range []compact{locale.Numbers.Formats.Long, locale.Numbers.Formats.Short} {
			for _, key := range slices.Sorted(maps.Keys(style.DecimalFormat)) {
				size, _, _ := strings.Cut(key, "-")
				pattern, _, _ := strings.Cut(style.DecimalFormat[key], ";")
				words := wordsOf(strings.ReplaceAll(pattern, "0", ""))
				zeros := strings.Count(pattern, "0")
				if zeros > 0 && len(words) == 1 && len(words[0]) > 2 && len([]rune(words[0])) > 1 {
					n.scales.add(words[0], int64(len(size)-zeros))
				}
			}
		}
	}
	return nil
}

// addSpelled spells what a reader cannot put together from smaller words: the numbers up to 100 and the hundreds.
// Ordinals, and the cases of a language that has many, stop at 31 and go on in tens.
func (n numerals) addSpelled(sets ruleSets) {
	const fewSets = 16
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		if !strings.HasPrefix(name, "%spellout-") || strings.Contains(name, "year") || strings.Contains(name, "days") {
			continue
		}
		into, every := n.cardinals, int64(100)
		if strings.Contains(name, "ordinal") {
			into, every = n.ordinals, 31
		} else if strings.Count(name, "-") > 2 && len(sets) > fewSets {
			every = 31
		}
		for value := range int64(1000) {
			if value <= every || value <= 100 && value%10 == 0 || value%100 == 0 {
				into.add(sets.spell(name, value)[0], value)
			}
		}
		if !strings.Contains(name, "ordinal") {
			n.addHundred(sets, name)
			n.addLarge(sets, name)
		}
	}
}

// addHundred takes "hundred" out of "one hundred" and "einhundert".
func (n numerals) addHundred(sets ruleSets, name string) {
	hundred := strings.Join(wordsOf(sets.spell(name, 100)[0]), "_")
	for i := range hundred {
		if n.cardinals[hundred[:i]] == 1 && len(hundred)-i > 3 {
			n.cardinals.add(hundred[i:], 100)
		}
	}
}

// addLarge finds the word for each scale in its multiples. Some have a word of their own, as 2000 has in Arabic.
func (n numerals) addLarge(sets ruleSets, name string) {
	for _, power := range []int64{3, 6, 9, 12, 5, 7} {
		for _, times := range []int64{5, 2, 1} {
			value := times * int64(math.Pow10(int(power)))
			for _, phrase := range sets.spell(name, value) {
				words := wordsOf(phrase)
				isMultiple := len(words) == 2 && n.cardinals[words[0]] == times && n.cardinals[words[1]] == 0
				switch {
				case isMultiple && (power%3 == 0 || times == 1): // a lakh or a crore
					n.scales.add(words[1], power)
				case len(words) == 1 && times < 5 && power%3 == 0 && n.scales[words[0]] == 0:
					n.cardinals.add(words[0], value)
				}
			}
		}
	}
}
