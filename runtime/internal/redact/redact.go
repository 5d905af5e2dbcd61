// Package redact keeps secrets out of what is stored, logged and answered.
//
// Start at Secrets, in redact.go, which masks known secrets and likely ones in what is stored or shown. Filter takes
// only known credentials out of a provider's replies, and InSetting finds those in a config. Find says
// where they are in someone's text.
package redact

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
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

// Secrets are values that are masked wherever they occur. Its zero value has none.
type Secrets struct {
	values []string
	// keys has the SHA-256 of secrets that are not known themselves.
	keys map[[sha256.Size]byte]bool
}

// WithHashes returns the secrets and the words that have one of those hashes.
func (s Secrets) WithHashes(hashes map[[sha256.Size]byte]bool) Secrets {
	return Secrets{s.values, hashes}
}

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
		for _, quoted := range []string{string(value.Marshal(secret)), string(byGo), strconv.QuoteToASCII(secret)} {
			values = append(values, quoted[1:len(quoted)-1])
		}
	}
	return Secrets{longestFirst(values), s.keys}
}

// longestFirst sorts secrets so that one is masked before any that is a part of it, and drops the repeats.
func longestFirst(secrets []string) []string {
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(secrets)
}

// keyShapes matches the keys of well-known services, and JSON web tokens.
const keyShapes = `\b(?:sk-|[sr]k_(?:live|test)_|gh[opsur]_|github_pat_|glpat-|xox[abprs]-|AIza)[\w-]{16,}|` +
	`cnd_[a-z2-7]{26}|\bAKIA[A-Z0-9]{16}\b|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`

var (
	keys   = text.Pattern(keyShapes)
	shapes = text.Pattern(keyBlock + "|" + keyShapes)
	// Looking for these first is many times faster than the pattern.
	shapeStarts = strings.Fields("-----BEGIN sk- k_live_ k_test_ gho_ ghp_ ghs_ ghu_ ghr_ github_pat_ glpat- xox " +
		"AIza cnd_ AKIA eyJ")
	// A secret after what introduces it: a scheme of authentication, or the user in a URL.
	introduced    = text.Pattern(`(?P<scheme>\b[Bb]earer |: Basic )[\w.~+/=-]{8,}()|(?P<user>://[^\s/:@]*:)[^\s/@]+(@)`)
	introductions = []string{"earer ", "Basic ", "://"}
	// A name with its sign, as in token=, "token": and --token.
	assigned      = text.Pattern(`(?P<name>[\w-]+)\\?["']? ?[=:] *|--(?P<name>[\w-]+) +`)
	assignedValue = text.Pattern(`^` + someValue)
	// The same in two parts, as in "name": "TOKEN", "value":.
	paired = text.Pattern(`(?i)\b(?:name|key)\\?["']? ?[=:] *\\?["']?(?P<name>[\w-]+)\\?["']?[,\s]+` +
		`\\?["']?value\\?["']? ?[=:] *(?P<value>` + someValue + `)`)
)

// someValue matches a value in escaped, double or single quotes, or a bare one.
const someValue = `(?:\\"[^"\\]*\\"|"(?:[^"\\]|\\.)*"|'[^']*'|(?:(?i:token|bearer|basic|apikey) +)?[^\s"'&,;\\]+)`

// logins are the ways of programs, SQL, XML and webhooks to take a password, which follows each pattern's one group.
var logins = []struct {
	signs   []string
	pattern func() *regexp.Regexp
}{
	{[]string{"-u"}, text.Pattern(`(\s(?:-u ?|--user[ =])["']?[^\s:]+:)[^\s"']+`)},
	{[]string{"mysql", "mariadb"}, text.Pattern(`(\b(?:mysql|mariadb)\w* (?:[^|;&\n]* )?-p)(?:'[^']*'|\S+)`)},
	{[]string{"sshpass", " login "}, text.Pattern(`(\b(?:sshpass|login(?: [^|;&\n]*)?) -p ?)(?:'[^']*'|\S+)`)},
	{[]string{"</"}, text.Pattern(`(?i)(<(?:\w+:)?\w*(?:password|secret|token|apikey)>)[^<]+`)},
	{[]string{"://hooks.", "/webhooks/"}, text.Pattern(`(://(?:hooks\.[\w.]+|[\w.]+/api/webhooks)/)[\w/-]{20,}`)},
	{[]string{"redis-cli"}, text.Pattern(`(\bredis-cli (?:[^|;&\n]* )?-a )(?:'[^']*'|\S+)`)},
	{[]string{"password", "identified"}, text.Pattern(`(?i)(\b(?:password|identified(?: with \w+)? by) +)'[^']*'`)},
}

func maskLogins(t string) string {
	if !strings.ContainsAny(t, " /") {
		return t
	}
	lower := strings.ToLower(t)
	for _, login := range logins {
		if containsAny(lower, login.signs) {
			t = login.pattern().ReplaceAllString(t, "${1}"+Mask)
		}
	}
	return t
}

func containsAny(t string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(t, part) })
}

// Text masks the secrets, and what has the shape of one, and cuts the rest to mostKept.
func (s Secrets) Text(t string) string { return Cut(s.maskStart(t)) }

// Known masks the secrets themselves, and leaves the rest whole.
func (s Secrets) Known(t string) string { return s.replaceKnown(t, plainMask) }

func plainMask(string) string { return Mask }

func (s Secrets) replaceKnown(t string, mask func(secret string) string) string {
	for _, secret := range s.values {
		if strings.Contains(t, secret) {
			t = strings.ReplaceAll(t, secret, mask(secret))
		}
	}
	return t
}

// replaceKeys tries each word that could be a key. One of small letters alone is taken for an ordinary word.
func (s Secrets) replaceKeys(t string, mask func(secret string) string) string {
	const shortestKey, longestWord = 6, 15
	if len(s.keys) == 0 {
		return t
	}
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`\\,;:&?()<>[]{}", r) }
	var found []string
	for word := range strings.FieldsFuncSeq(t, separates) {
		_, assigned, _ := strings.Cut(word, "=")
		for _, key := range slices.Compact([]string{word, strings.TrimRight(word, ".!"), assigned}) {
			ordinary := len(key) <= longestWord && !strings.ContainsFunc(key, func(r rune) bool { return r < 'a' })
			if len(key) >= shortestKey && !ordinary && s.keys[sha256.Sum256([]byte(key))] {
				found = append(found, key)
			}
		}
	}
	slices.Sort(found)
	return Secrets{values: slices.Compact(found)}.replaceKnown(t, mask)
}

// maskStart masks as much of a text as could be kept, and drops the rest.
func (s Secrets) maskStart(t string) string {
	t = s.Known(t)
	return s.maskGuessed(t[:min(len(t), 2*mostKept)])
}

func (s Secrets) maskGuessed(t string) string {
	t = s.replaceKeys(t, plainMask)
	if containsAny(t, shapeStarts) {
		t = shapes().ReplaceAllString(t, Mask)
	}
	if containsAny(t, introductions) {
		t = maskIntroduced(t)
	}
	t = maskLogins(t)
	if !strings.ContainsAny(t, "=:") && !strings.Contains(t, "--") {
		return t
	}
	if strings.Contains(t, "alue") { // value or Value
		t = paired().ReplaceAllStringFunc(t, maskPair)
	}
	return replaceAssigned(t, func(name, given string) string {
		isSignature := strings.EqualFold(name, "sig") || strings.HasSuffix(strings.ToLower(name), "-signature")
		if IsSecretName(name) || isSignature || mayNameSecret(name) && looksRandom(given) {
			return Mask
		}
		return ""
	})
}

func maskIntroduced(t string) string { return introduced().ReplaceAllString(t, "${1}${3}"+Mask+"${4}") }

func maskPair(pair string) string {
	parts := paired().FindStringSubmatch(pair)
	if parts == nil || !IsSecretName(parts[1]) {
		return pair
	}
	return strings.TrimSuffix(pair, parts[2]) + Mask
}

// replaceAssigned calls replace for each value of a name that may be a secret's. It keeps the value for "".
func replaceAssigned(t string, replace func(name, given string) string) string {
	var out strings.Builder
	for {
		at := assigned().FindStringSubmatchIndex(t)
		if at == nil {
			return out.String() + t
		}
		out.WriteString(t[:at[1]])
		name := t[max(at[2], at[4]):max(at[3], at[5])] // of the two groups, the one that did not match is at -1
		t = t[at[1]:]
		if !IsSecretName(name) && !namesCredential(name) {
			continue
		}
		given := assignedValue().FindString(t)
		if given == "" {
			continue
		}
		// A value that stays may have another name in it. To read a long one again for each would take too long.
		const longestReread = 256
		other := replace(name, given)
		if other != "" || len(given) > longestReread {
			out.WriteString(cmp.Or(other, given))
			t = t[len(given):]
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
