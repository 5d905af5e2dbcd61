// Package pattern runs ECMAScript patterns in Unicode mode under a time limit. Start at Match and For.
package pattern

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	lru "github.com/hashicorp/golang-lru/v2"
)

// The library's own limit fails `^a+(-a+)*$` on a valid text of 200 KB.
const stackSlots = 1 << 24

type key struct {
	source    string
	megabytes int
}

var compiled, _ = lru.New[key, *regexp2.Regexp](512)

// For returns the pattern with a time limit that suits text: one second for a
// match, and two more for each megabyte that it begins.
func For(source, text string) (*regexp2.Regexp, error) {
	const small = 16 << 10
	k := key{source, (len(text) - small + 1<<20) >> 20}
	if re, ok := compiled.Get(k); ok {
		return re, nil
	}
	const mode = regexp2.ECMAScript | regexp2.Unicode
	re, err := regexp2.Compile(source, mode, regexp2.OptionMaxBacktrackingStackSize(stackSlots))
	if err != nil {
		reason := strings.TrimPrefix(err.Error(), "error parsing regexp: ")
		reason, _, _ = strings.Cut(reason, " in `")
		return nil, fmt.Errorf("bad pattern `%s`: %s (patterns are ECMAScript in Unicode mode)", source, reason)
	}
	re.MatchTimeout = time.Duration(1+2*k.megabytes) * time.Second
	compiled.Add(k, re)
	return re, nil
}

// Match reports whether the pattern occurs in text.
func Match(source, text string) (bool, error) {
	if class := ClassOf(source); class != nil {
		for range class.Matches(text) {
			return true, nil
		}
		return false, nil
	}
	re, err := For(source, text)
	if err != nil {
		return false, err
	}
	found, err := re.MatchString(text)
	return found, Explain(source, err)
}

// Explain words an error from matching. The library's own message quotes the
// whole text, which may be private.
func Explain(source string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, regexp2.ErrBacktrackingStackLimit):
		return fmt.Errorf("the pattern `%s` ran out of memory; repeat a character class in place of a group", source)
	}
	return fmt.Errorf("the pattern `%s` ran out of time; simplify its nested repetition", source)
}
