package rule_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/internal/text/corpus"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/value"
)

// Each holds for any texts a and b, whole numbers n and m, decimal x and list of numbers l.
var properties = strings.Split(strings.ReplaceAll(strings.TrimSpace(`
join(graphemes(a)) == a && a startsWith cut(a, n) && len(cut(a, n)) <= n && graphemes(cut(a, n)) == take(graphemes(a), len(graphemes(cut(a, n))))
join(tokens(a)) == replaceAll(a, ´\p{White_Space}´, "") && containsInOrder(a, words(a)) && containsInOrder(a, lines(a))
all(nameParts(a), # matches ´^[\p{L}\p{M}\p{N}]+$´)
containsInOrder(a, sentences(a)) && replaceAll(join(sentences(a)), ´[^\p{L}\p{Nd}]´, "") == replaceAll(a, ´[^\p{L}\p{Nd}]´, "")
containsInOrder(a, urls(a)) && containsInOrder(a, emails(a)) && containsInOrder(a, phones(a))
without(phones(a), phones(a, "possible")) == [] && all(emails(a, "possible"), a contains #)
grounded([urls(a), emails(a), phones(a), dates(a), numbers(a)], a) && grounded(dates(a), {texts: [b, a]})
a not matches ´[\p{L}\p{N}]´ || grounded(a, a) && grounded(replace(a, " ", "\n"), b + "\n\n| " + a)
!grounded("zorvex", a) && !grounded(98761.5, a) && !grounded("1987-11-23", a) && !grounded(" ", a)
numbersNotIn(a, a) == [] && datesNotIn(a, a) == [] && namesNotIn(a, a) == [] && overlap(a, a) == 1 && overlap(a, b) <= 1
"98761" in numbersNotIn("98761; " + a, b) && "23 Nov 1987" in datesNotIn("23 Nov 1987; " + a, b) && "Zorvex" in namesNotIn("we met Zorvex Quil", "the " + b) || languageFit(b, "de") == "evident"
grounded(n * 1000 + 250.5, "It is " + string(n) + ",250.50!") || n == 0
onlyReplaced(a + "§1" + b, a + "¶" + b, "¶") && replacedSpans(a + "§1" + b, a + "¶" + b, "¶") == ["§1"] && !onlyReplaced(a + "§", "!" + a + "§¶", "¶")
onlyReplaced(a + "§ 1 §2", a + "¶ ¶", "¶", ["§ 1", "§2"]) && !onlyReplaced(a + "§ 1", a + "¶ 1", "¶", ["§ 1"])
let v = {(a): [b, x, nil, {}], k: l}; fromJSON(toJSON(v)) == v && repairJSON(toJSON(v)) == v && keepsJSON(v, toJSON(v)) && !keepsJSON(merge(v, {k: 1}), toJSON(v))
let v = {k: [a, {n: n}]}; repairJSON("Here: " + toJSON(v)[:-3]) == v || a contains "´´´"
map(jsonLeaves(toJSON([a, x])), .value) == [a, x] && type(jsonLeaves("{k: " + a + b)) == "array"
minifyJSON(" [ " + toJSON(a) + " ]") == toJSON([a]) && sameJSON(toJSON(a), toJSON(b)) == (a == b)
languageFit(a, "und") == "possible" && all(languageCodes(a), # in languageCodes(#)) && languageFit(a, "fr") in ["evident", "possible", "doubtful", "excluded"]
"{{k}}" in placeholders(a + " {{k}}") && all(placeholders(a), a contains # || # startsWith "<")
fold(fold(a)) == fold(a) && fold(upper(a)) == fold(lower(a)) && normalize(normalize(a)) == normalize(a)
len(asciiDigits(a)) == len(a) && asciiDigits(a) not matches ´(?![0-9])\p{Nd}´ && transliterate(a) not matches ´(?![A-Za-z])\p{L}´
fromBase64(toBase64(a)) == a
trimSuffix(trimPrefix(a + b + a, a), a) == b && hasPrefix(a + b, a) && hasSuffix(a + b, b) && trim(" " + a + " ") == trim(a)
indexOf(a + "§" + b, "§") == len(a) && lastIndexOf(a + "§" + b, "§") == len(a) && a[:n] + a[n:] == a
join(split(a, " "), " ") == a && join(splitAfter(a, " ")) == a && replace(a, " ", "") == join(split(a, " ")) && len(repeat(a, n)) == n * len(a)
a matches "^" + escapePattern(a) + "$" && countAll(a, ´\d+´) == len(findAll(a, ´\d+´)) && map(findGroups(a, ´(\d+)´), #[1]) == findAll(a, ´\d+´) && join(splitAll(a, ´(\d+)´)) == a
x + m - m == x && x * 100 / 100 == x && abs(-x) == abs(x) && floor(x) <= round(x) && round(x) <= ceil(x) && abs(int(x)) <= abs(x) && float(string(x)) == x
min(l) <= median(l) && median(l) <= max(l) && min(l) <= mean(l) && mean(l) <= max(l) && sum(l) == reduce(l, #acc + #, 0)
sort(l) == reverse(sort(l, "desc")) && sortBy(l, -#) == sort(l, "desc") && first(sort(l)) == min(l) && last(sort(l)) == max(l) && get(l, len(l)) == nil
repeated(uniq(l)) == [] && without(l, uniq(l)) == [] && flatten([[l], l]) == concat(l, l) && sort(flatten(values(groupBy(l, # > 0)))) == sort(l)
count(l, # > m) == len(filter(l, # > m)) && any(l, # > m) != none(l, # > m) && one(l, # > m) == (count(l, # > m) == 1)
find(l, # > m) == first(filter(l, # > m)) && findLast(l, # > m) == last(filter(l, # > m)) && findIndex(l, # == l[0]) == 0 && findLastIndex(l, # == l[-1]) == len(l) - 1
let d = addDays("2024-02-28", n * m); daysBetween("2024-02-28", d) == n * m && weekday(addDays(d, 7)) == weekday(d) && weekday(addDays(d, 1)) == weekday(d) % 7 + 1
float(toFixed(x, n)) == round(x, n) && len(split(toFixed(x, n) + ".", ".")[1]) == n && len(padStart(a, n, "é")) == max(n, len(a)) && padStart(a, n, "é") endsWith a
let cell = replace(replace(a, "\r", ""), "\u0000", ""); fromCSV("k;\"" + replace(cell, "\"", "\"\"") + "\"\r\n\n", ";") == [["k", cell]]
urlHost("https://kai@Example.ORG:8080/" + toBase64(a)) == "example.org" && urlHost("https://example.org@example.net") == "example.net"
let o = {(a): 1, (b): 2}; fromPairs(toPairs(o)) == o && keys(o) == sort(uniq([a, b]))
`), "´", "`"), "\n")

func TestProperties(t *testing.T) {
	l := library(t)
	for i, source := range properties {
		program, err := l.Compile(source)
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		random := rand.New(rand.NewPCG(uint64(i), 1))
		for range rounds() {
			x, _ := value.ParseNumber(strings.Join([]string{string(value.Marshal(random.IntN(2000) - 1000)), string(value.Marshal(random.IntN(1000)))}, "."))
			vars := value.NewObject("a", corpus.Text(random), "b", corpus.Text(random), "n", random.IntN(20), "m", random.IntN(9)-4, "x", x,
				"l", []value.Value{random.IntN(9) - 4, x, random.IntN(9) - 4, random.IntN(9) - 4}[:1+random.IntN(4)])
			if holds, why, err := program.Test(t.Context(), &rule.Env{Vars: value.Plain(vars).(map[string]any)}); !holds {
				t.Errorf("%s\n  %s%v\n  for %s", source, why, err, value.Marshal(vars))
				break
			}
		}
	}
}

func rounds() int {
	if testing.Short() {
		return 50
	}
	return 400
}

func TestEveryFunctionHasAProperty(t *testing.T) {
	all := strings.Join(properties, "\n")
	for _, f := range library(t).Reference() {
		name, _, _ := strings.Cut(f.Signature, "(")
		// These three have no value of their own; the tests of the loop cover them.
		if name != "fail" && name != "recompute" && name != "satisfies" && !regexp.MustCompile(`\b`+name+`\(`).MatchString(all) {
			t.Errorf("no property calls %s", name)
		}
	}
}
