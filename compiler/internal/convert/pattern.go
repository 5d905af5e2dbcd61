package convert

import (
	"regexp"
	"strings"
	"sync"

	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/runtime/schema"
)

// foreignSyntax matches what Go or .NET allow in a pattern and JavaScript does
// not. An escape is matched as a unit, so that `\\A` and `\(?i` are left alone.
var foreignSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\\[AzZQG]|\\[pP][^{]|\\x\{|\[:\^?[a-z]+:\]|\(\?[^:=!<])|\\.`)
})

// checkPattern refuses a pattern that a client could not compile, or would read differently.
func (c *Converter) checkPattern(pattern string, at diag.Pos) {
	if strings.Contains(pattern, "\b") {
		c.diags.Errorf(at, "changed-by-quoting",
			`the quotes turned \b into a backspace; use single quotes in YAML, #"..."# in CUE, or \\b`)
		return
	}
	for _, m := range foreignSyntax().FindAllStringSubmatch(pattern, -1) {
		if m[1] != "" {
			c.diags.Errorf(at, "unpublishable", "JSON Schema patterns are ECMAScript, which has no `%s`; "+
				"use ^, $, \\p{L} or [Aa], or move the test into a rule", m[1])
			return
		}
	}
	if err := schema.Of("pattern", pattern).Check(); err != nil {
		c.diags.Errorf(at, "bad-pattern", "%v", err)
	}
}
