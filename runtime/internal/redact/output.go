package redact

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

var (
	privateKey = text.Pattern(keyBlock)
	// A name and what may be a literal secret: NAME=value, a quoted value, or one with a digit in it.
	literal = text.Pattern(`([\w-]+)(=[^\s"'=&;,()$][^\s"'&;,()]*|\\?["']?\s*(?::=|[=:])\s*(?:\\?"[^"\\$]{4,}\\?"|'[^'$]{4,}'|(?i:token |bearer |basic )?[\w+/=!@#%^*~-]*\d[\w+/=!@#%^*~-]*))|--([\w-]+)( +[^\s-]\S*)`)
	signs   = strings.Fields("token secret pass pwd -u mysql mariadb key auth credential cookie bearer :// " +
		"sk- sk_live ghp_ gho_ ghs_ ghu_ github_pat glpat- xox akia eyj cnd_")
)

// Output masks the secrets in a file or a program's output, and keeps its lines. Code that only names a secret stays as it is.
func (s Secrets) Output(t string) string {
	if t = s.Known(t); strings.Contains(t, "PRIVATE KEY-----") {
		t = privateKey().ReplaceAllStringFunc(t, func(key string) string { return Mask + strings.Repeat("\n", strings.Count(key, "\n")) })
	}
	var out strings.Builder
	for line := range strings.Lines(t) {
		if lower := strings.ToLower(line); slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(lower, sign) }) {
			line = maskLogins(line)
			line = literal().ReplaceAllStringFunc(introduced().ReplaceAllString(shapes().ReplaceAllString(line, Mask), "${1}${3}"+Mask+"${4}"), maskLiteral)
		}
		out.WriteString(line)
	}
	return out.String()
}

func maskLiteral(found string) string {
	m := literal().FindStringSubmatch(found)
	name, given := m[1]+m[3], m[2]+m[4]
	value := strings.TrimLeft(given, `\"':= `+"\t")
	secret := strings.TrimRight(value, `\"'`)
	if len(secret) < shortest || strings.HasPrefix(secret, Mask) || !IsSecretName(name) && !slices.ContainsFunc([]string{"_KEY", "_PASS", "_PWD"}, func(end string) bool { return strings.HasSuffix(name, end) }) {
		return found
	}
	return found[:len(found)-len(value)] + Mask + value[len(secret):]
}
