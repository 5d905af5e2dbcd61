package catalog

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestPatternsMatchAsTheirRegularExpressionsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(letters string) string {
		made := make([]byte, random.IntN(7))
		for i := range made {
			made[i] = letters[random.IntN(len(letters))]
		}
		return string(made)
	}
	for range 5000 {
		pattern, name := word("aaB.**"), word("aaBb.")
		expression := "^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$"
		if want := regexp.MustCompile(expression).MatchString(name); Matches(pattern, name) != want {
			t.Fatalf("%q on %q should be %v", pattern, name, want)
		}
	}
}
