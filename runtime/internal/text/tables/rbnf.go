package main

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ruleSets are a language's rule-based number formats, by name. UTS #35, part 3, describes them.
type ruleSets map[string][]rule

// rule spells the numbers from its base up to that of the next rule.
type rule struct {
	base, divisor int64
	body          string
}

var (
	setName      = regexp.MustCompile(`^(%[%\w-]+):$`)
	wholeRule    = regexp.MustCompile(`^(\d+)(?:/(\d+))?(>*): *'?(.*);$`)
	substitution = regexp.MustCompile(`<[^<]*<<?|>[^>]*>>?|=[^=]*=`)
	optional     = regexp.MustCompile(`\[([^|\]]*)\|?([^\]]*)\]`)
	plural       = regexp.MustCompile(`\$\(\w+,(.*?)\)\$`)
	pluralForm   = regexp.MustCompile(`\{(.*?)\}`)
)

// read adds the rules for whole numbers in a file.
func (sets ruleSets) read(file string) {
	name := ""
	for line := range strings.Lines(file) {
		line = strings.TrimSpace(line)
		if m := setName.FindStringSubmatch(line); m != nil {
			name = m[1]
			sets[name] = nil
		}
		m := wholeRule.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		base, _ := strconv.ParseInt(m[1], 10, 64)
		radix, err := strconv.ParseInt(m[2], 10, 64)
		if err != nil {
			radix = 10
		}
		divisor := int64(1)
		for divisor <= base/radix {
			divisor *= radix
		}
		for range m[3] {
			divisor = max(1, divisor/radix)
		}
		sets[name] = append(sets[name], rule{base, divisor, m[4]})
	}
}

// spell returns n in words, once for each plural form that a word in it has. What has no words comes out as digits.
func (sets ruleSets) spell(name string, n int64) []string {
	rules := sets[name]
	at := len(rules) - 1
	for at >= 0 && rules[at].base > n {
		at--
	}
	if at < 0 {
		return []string{strconv.FormatInt(n, 10)}
	}
	r := rules[at]
	// A rule such as that for 21 does not serve 30, which goes back to the rule before it.
	if at > 0 && n%r.divisor == 0 && r.base%r.divisor != 0 && strings.Contains(r.body, ">") {
		r = rules[at-1]
	}
	body := optional.ReplaceAllString(r.body, "$1")
	if n%r.divisor == 0 {
		body = optional.ReplaceAllString(r.body, "$2")
	}
	body = substitution.ReplaceAllStringFunc(body, func(token string) string {
		part := map[byte]int64{'<': n / r.divisor, '>': n % r.divisor, '=': n}[token[0]]
		if named := strings.Trim(token, "<>="); named != "" {
			return sets.spell(named, part)[0]
		}
		return sets.spell(name, part)[0]
	})
	choice := plural.FindStringSubmatch(body)
	if choice == nil {
		return []string{body}
	}
	var forms []string
	for _, form := range slices.Backward(pluralForm.FindAllStringSubmatch(choice[1], -1)) {
		forms = append(forms, strings.Replace(body, choice[0], form[1], 1))
	}
	return forms
}
