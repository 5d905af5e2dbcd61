package pattern

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Class is a pattern of one character class, alone or with a +. It is the commonest
// kind, and a table of the library's answers runs it several times faster on a long text.
type Class struct {
	re       *regexp2.Regexp
	repeated bool
	ascii    [utf8.RuneSelf]bool
}

var (
	classSyntax = text.Pattern(`^(\[\^?([^\[\]\\]|\\.)+\]|\\[dDsSwW]|\\[pP]\{[\w=]+\})\+?$`)
	classes, _  = lru.New[string, *Class](512)
)

// ClassOf returns nil for any other pattern, and for one that does not compile.
func ClassOf(source string) *Class {
	c, known := classes.Get(source)
	if known {
		return c
	}
	if re, err := For(source, ""); err == nil && classSyntax().MatchString(source) {
		c = &Class{re: re, repeated: strings.HasSuffix(source, "+")}
		for r := range c.ascii {
			c.ascii[r] = c.ask(rune(r))
		}
	}
	classes.Add(source, c)
	return c
}

func (c *Class) ask(r rune) bool {
	for {
		// One character runs out of time only if the process was suspended.
		if found, err := c.re.MatchString(string(r)); err == nil {
			return found
		}
	}
}

func (c *Class) askOnce(r rune, answers map[rune]bool) bool {
	in, known := answers[r]
	if !known {
		in = c.ask(r)
		answers[r] = in
	}
	return in
}

// Matches yields the start and end of each match, in bytes.
func (c *Class) Matches(text string) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		others := map[rune]bool{}
		from := -1
		for i, r := range text {
			var in bool
			if r < utf8.RuneSelf {
				in = c.ascii[r]
			} else {
				in = c.askOnce(r, others)
			}
			if from >= 0 && (!in || !c.repeated) {
				if !yield(from, i) {
					return
				}
				from = -1
			}
			if in && from < 0 {
				from = i
			}
		}
		if from >= 0 {
			yield(from, len(text))
		}
	}
}
