package redact

import (
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

// What may follow a name as a literal secret. Code that only names one has none of these.
const (
	// NAME=value, with no space.
	shellValue = `=[^\s"'=&;,()$][^\s"'&;,()]*`
	// The sign after a name, which may be quoted itself.
	assigning      = `\\?["']?\s*(?::=|[=:])\s*`
	quotedValue    = `\\?"[^"\\$]{4,}\\?"|'[^'$]{4,}'`
	valueWithDigit = `(?i:token |bearer |basic )?[\w+/=!@#%^*~-]*\d[\w+/=!@#%^*~-]*`
)

var (
	privateKey = text.Pattern(keyBlock)
	// A name and its value, or else an option and its value.
	literal = text.Pattern(`([\w-]+)(` + shellValue + `|` + assigning + `(?:` + quotedValue + `|` + valueWithDigit + `))` +
		`|--([\w-]+)( +[^\s-]\S*)`)
	// Only a line with one of these is worth the patterns.
	signs = strings.Fields("token secret pass pwd -u mysql mariadb key auth credential cookie bearer :// " +
		"sk- sk_live ghp_ gho_ ghs_ ghu_ github_pat glpat- xox akia eyj cnd_")
)

// Output masks the secrets in a file or a program's output, and keeps its lines.
// Code that only names a secret stays as it is.
func (s Secrets) Output(t string) string {
	t = s.Known(t)
	if strings.Contains(t, "PRIVATE KEY-----") {
		t = privateKey().ReplaceAllStringFunc(t, func(key string) string {
			return Mask + strings.Repeat("\n", strings.Count(key, "\n"))
		})
	}
	var out strings.Builder
	for line := range strings.Lines(t) {
		if containsAny(strings.ToLower(line), signs) {
			line = maskLogins(line)
			line = shapes().ReplaceAllString(line, Mask)
			line = maskIntroduced(line)
			line = literal().ReplaceAllStringFunc(line, maskLiteral)
		}
		out.WriteString(line)
	}
	return out.String()
}

func maskLiteral(found string) string {
	match := literal().FindStringSubmatch(found)
	name, given := match[1]+match[3], match[2]+match[4]
	withClosingQuote := strings.TrimLeft(given, `\"':= `+"\t")
	secret := strings.TrimRight(withClosingQuote, `\"'`)
	if len(secret) < shortest || strings.HasPrefix(secret, Mask) || !isSecretVariable(name) {
		return found
	}
	start := len(found) - len(withClosingQuote)
	return found[:start] + Mask + found[start+len(secret):]
}

func isSecretVariable(name string) bool {
	return IsSecretName(name) ||
		strings.HasSuffix(name, "_KEY") || strings.HasSuffix(name, "_PASS") || strings.HasSuffix(name, "_PWD")
}
