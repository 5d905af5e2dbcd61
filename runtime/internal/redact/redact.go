// Package redact keeps secrets out of what is stored and logged.
package redact

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/wire"
)

const (
	// Mask stands for a secret.
	Mask = "[REDACTED]"
	// mostKept is the most bytes of a text that are kept.
	mostKept = 4096
	// A shorter value would be found in ordinary words.
	shortest = 4
	keyBlock = `(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|$)`
)

// IsSecretName reports whether a key names a secret. It goes by whole words, so author and max_tokens do not.
func IsSecretName(key string) bool {
	previous := ""
	for _, word := range text.IdentifierWords(key) {
		word = strings.ToLower(word)
		single := strings.TrimSuffix(word, "s")
		ends := func(end string) bool { return strings.HasSuffix(single, end) }
		switch {
		case word == "tokens":
			if slices.Contains([]string{"", "access", "refresh", "api", "session", "id"}, previous) {
				return true
			}
		case slices.ContainsFunc([]string{"token", "secret", "authkey", "accesskey", "secretkey"}, ends),
			slices.ContainsFunc([]string{"password", "passwd", "passphrase", "apikey", "privatekey", "credential"}, func(part string) bool { return strings.Contains(word, part) }),
			slices.Contains([]string{"auth", "oauth", "authorization", "authentication", "bearer", "cookie"}, single),
			single == "key" && slices.Contains([]string{"api", "private", "access"}, previous):
			return true
		}
		previous = word
	}
	return false
}

// Secrets are values that are masked wherever they occur. Its zero value has none.
type Secrets struct{ values []string }

// With returns the secrets and some more, each also as JSON and a URL write it.
func (s Secrets) With(more ...string) Secrets {
	if len(more) == 0 {
		return s
	}
	values := slices.Clone(s.values)
	for _, secret := range more {
		if len(secret) < shortest {
			continue
		}
		values = append(values, secret, url.QueryEscape(secret))
		byGo, _ := json.Marshal(secret)
		for _, quoted := range []string{string(wire.Quote(secret)), string(byGo), strconv.QuoteToASCII(secret)} {
			values = append(values, quoted[1:len(quoted)-1])
		}
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return Secrets{slices.Compact(values)}
}

var (
	shapes = text.Pattern(keyBlock + "|" +
		`\b(?:sk-|sk_live_|gh[opsu]_|github_pat_|glpat-|xox[abprs]-)[\w-]{16,}|\bAKIA[A-Z0-9]{16}\b|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`)
	// Looking for these first is many times faster than the pattern.
	shapeStarts = strings.Fields("-----BEGIN sk- sk_live_ gho_ ghp_ ghs_ ghu_ github_pat_ glpat- xox AKIA eyJ")
	introduced  = text.Pattern(`(\b[Bb]earer |: Basic )[\w.~+/=-]{8,}()|(://[^\s/:@]*:)[^\s/@]+(@)`)
	// A name with its sign, as in token=, "token": and --token.
	assigned      = text.Pattern(`([\w-]+)\\?["']? ?[=:] *|--([\w-]+) +`)
	assignedValue = text.Pattern(`^(?:\\"[^"\\]*\\"|"(?:[^"\\]|\\.)*"|'[^']*'|(?:(?i:token|bearer|basic|apikey) +)?[^\s"'&,;\\]+)`)
)

// Text masks the secrets, and what has the shape of one, and cuts the rest to mostKept.
func (s Secrets) Text(t string) string { return Cut(s.mask(t)) }

// Known masks the secrets themselves, and leaves the rest whole.
func (s Secrets) Known(t string) string {
	for _, secret := range s.values {
		t = strings.ReplaceAll(t, secret, Mask)
	}
	return t
}

func (s Secrets) mask(t string) string {
	t = s.Known(t)
	if t = t[:min(len(t), 2*mostKept)]; slices.ContainsFunc(shapeStarts, func(start string) bool { return strings.Contains(t, start) }) {
		t = shapes().ReplaceAllString(t, Mask)
	}
	if strings.Contains(t, "earer ") || strings.Contains(t, "Basic ") || strings.Contains(t, "://") {
		t = introduced().ReplaceAllString(t, "${1}${3}"+Mask+"${4}")
	}
	if !strings.ContainsAny(t, "=:") && !strings.Contains(t, "--") {
		return t
	}
	var out strings.Builder
	for {
		at := assigned().FindStringSubmatchIndex(t)
		if at == nil {
			return out.String() + t
		}
		out.WriteString(t[:at[1]])
		name := t[max(at[2], at[4]):max(at[3], at[5])]
		if t = t[at[1]:]; IsSecretName(name) {
			if given := assignedValue().FindString(t); given != "" {
				out.WriteString(Mask)
				t = t[len(given):]
			}
		}
	}
}

// Cut keeps the first mostKept bytes.
func Cut(t string) string {
	if len(t) <= mostKept {
		return t
	}
	return strings.ToValidUTF8(t[:mostKept], "") + `..."[TRUNCATED]"`
}
