package message

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"

	"github.com/conductor/conductor/runtime/internal/text/detect"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

// The keywords of CLDR's plural categories, in the order of plural.Form.
var categories = []string{"other", "zero", "one", "two", "few", "many"}

// categoriesOf returns those that a language has for whole numbers. An unknown language has only "other".
func categoriesOf(name string, rules *plural.Rules) map[string]bool {
	has := map[string]bool{"other": true}
	if codes := lang.Codes(name); len(codes) > 0 {
		tag := language.Make(codes[0])
		for n := range 120 {
			has[categories[rules.MatchPlural(tag, n, 0, 0, 0, 0)]] = true
		}
	}
	return has
}

// pairs yields each choice of a translation with the original's that stands in the same branches, or else with the
// first of its name and kind, or else with nil.
func pairs(is, was *contents) iter.Seq2[*choice, *choice] {
	return func(yield func(own, original *choice) bool) {
		inPlace, first := map[string][]*choice{}, map[string]*choice{}
		for _, c := range slices.Backward(was.choices) {
			inPlace[c.path+c.String()] = append(inPlace[c.path+c.String()], c)
			first[c.String()] = c
		}
		for _, c := range is.choices {
			original := first[c.String()]
			if left := inPlace[c.path+c.String()]; len(left) > 0 {
				original, inPlace[c.path+c.String()] = left[len(left)-1], left[:len(left)-1]
			}
			if !yield(c, original) {
				return
			}
		}
	}
}

func choicesDiffer(is, was *contents, language string) string {
	needed := map[string]func() map[string]bool{
		"plural":        sync.OnceValue(func() map[string]bool { return categoriesOf(language, plural.Cardinal) }),
		"selectordinal": sync.OnceValue(func() map[string]bool { return categoriesOf(language, plural.Ordinal) }),
		"select":        func() map[string]bool { return nil },
	}
	kept := map[string]bool{}
	compared := map[*choice]int{}
	for own, original := range pairs(is, was) {
		if original == nil {
			return own.String() + " is new"
		}
		kept[own.String()] = true
		// A translation may repeat a choice in a few branches. Any more would make the time grow with the square.
		const mostRepeats = 16
		if compared[original]++; compared[original] > mostRepeats {
			return own.String() + " is repeated too often"
		}
		if fault := keysDiffer(own, original, needed[own.kind]()); fault != "" {
			return own.String() + " " + fault
		}
		if fault := branchesDiffer(own, original, is); fault != "" {
			return own.String() + " " + fault
		}
	}
	for _, c := range was.choices {
		// A language without plurals may use the number alone.
		isExact := func(key string) bool { return key[0] == '=' && key != "=1" }
		needless := len(needed[c.kind]()) == 1 && is.uses["{"+c.name+"}"] > 0 && !slices.ContainsFunc(c.keys, isExact)
		if !kept[c.String()] && !needless {
			return c.String() + " is lost or broken; keep its braces and keywords, and translate only the branches"
		}
	}
	return ""
}

func (c *choice) has(key string) bool {
	_, found := c.branches[key]
	return found
}

// A branch for one number may stand in for that number's category, and the other way round.
var standIns = map[string]string{"=1": "one", "one": "=1", "zero": "=0", "two": "=2"}

// keysDiffer lets a plural have other categories than the original, since languages differ in those.
func keysDiffer(own, original *choice, needed map[string]bool) string {
	if own.offset != original.offset {
		return "has another offset"
	}
	for _, key := range own.keys {
		if !original.has(key) && (own.kind == "select" || key[0] != '=' && !slices.Contains(categories, key)) {
			return fmt.Sprintf("has the new keyword %q; keywords are not translated", key)
		}
	}
	for _, key := range original.keys {
		excused := own.kind != "select" &&
			(own.offset == "" && own.has(standIns[key]) || key[0] != '=' && !needed[key])
		if !own.has(key) && !excused {
			return fmt.Sprintf("lacks the branch %q", key)
		}
	}
	return ""
}

// usesIn counts the placeholders of some parts. The verbs of printf have no fixed position in a branch.
func usesIn(parts []part) map[string]int {
	uses := map[string]int{}
	for p := range all(parts) {
		if p.kind == named || p.kind == count || p.kind == tag {
			uses[p.meaning()]++
		}
	}
	return uses
}

// branchesDiffer requires each branch to have the placeholders of the original's, unless they have moved out of the
// choice. A branch for one or two things may say its number in words.
func branchesDiffer(own, original *choice, whole *contents) string {
	inChoice := usesIn([]part{{kind: chosen, choice: own}})
	for _, key := range own.keys {
		model := key
		if !original.has(key) {
			model = "other"
			if original.has(standIns[key]) {
				model = standIns[key]
			}
		}
		inWords := own.kind != "select" && key != "other" && key != "few" && key != "many"
		has := usesIn(own.branches[key])
		for _, meaning := range slices.Sorted(maps.Keys(usesIn(original.branches[model]))) {
			isCount := meaning == "{"+own.name+"}"
			if has[meaning] > 0 || whole.uses[meaning] > inChoice[meaning] || isCount && inWords {
				continue
			}
			if isCount && own.kind != "select" {
				meaning = "#"
			}
			return fmt.Sprintf("lacks %s in the branch %q", meaning, key)
		}
	}
	return ""
}

// CopiedBranches returns, for each choice of a translation, the words of the branches that are as in the original.
// It leaves out the language's own names for units, such as the French "minutes".
func CopiedBranches(translation, original, language string) []string {
	in := syntaxOf(original)
	if !in.icu {
		return nil
	}
	var units map[string]bool
	if codes := lang.Codes(language); len(codes) > 0 {
		units = detect.UnitNames(codes[0])
	}
	var copied []string
	wordings := map[*choice]map[string]bool{}
	for own, was := range pairs(read(parse(translation, in)), read(parse(original, in))) {
		if was == nil {
			continue
		}
		if wordings[was] == nil {
			wordings[was] = map[string]bool{}
			for _, branch := range was.branches {
				wordings[was][ownWords(branch)] = true
			}
		}
		var same []string
		for _, key := range own.keys {
			s := ownWords(own.branches[key])
			if wordings[was][s] && strings.ContainsFunc(s, unicode.IsLetter) && !units[strings.ToLower(s)] {
				same = append(same, s)
			}
		}
		if same != nil {
			copied = append(copied, strings.Join(same, ", "))
		}
	}
	return copied
}

// ownWords returns the words of a branch, without those of the choices within it.
func ownWords(branch []part) string {
	var found []string
	for _, p := range branch {
		if p.kind == words {
			found = append(found, strings.Fields(p.written)...)
		}
	}
	return strings.Join(found, " ")
}
