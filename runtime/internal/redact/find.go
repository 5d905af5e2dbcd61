package redact

import (
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Found is what may be a secret in someone's text.
type Found struct {
	text.Span
	// Plain is set when it can hardly be anything else.
	Plain bool
}

var (
	// A password in a sentence, in the languages whose words for one IsSecretName does not know, and in English.
	told = text.Pattern(`(?i)(?:\b(?:pass(?:word|phrase|code|wort)|kennwort|mot de passe|contraseña|senha|wachtwoord|` +
		`(pin|cvv|cvc|otp)(?: code| number)?)|пароль|パスワード|密码|密碼|비밀번호)` +
		`(?:(?: (?:for|to|of)(?: [^\s:]+){1,3}?)? (?:is|was|ist|lautet|est|es|é|è)\b:?| ?[:：]|[は是为는]|( ))` +
		` *("[^"]+"|'[^']+'|[!-~]+)`)
	toldSigns = strings.Fields("pass kennwort contraseña senha wachtwoord pin cvv cvc otp пароль パスワード 密 비밀번호")
	// What stands where a secret would: a variable, a template's field, a row of stars, or a call in code.
	standIn = text.Pattern(`^(?:\$\{?[A-Za-z_]+\}?|[<{\[%].*[>}\]%]|[*•xX.…_-]+|[A-Za-z_.]+[(\[].*)$`)
)

// Find returns the secrets in a text, in no order; they may overlap. It goes by the same shapes and names as Text, but
// gives each secret's own span, and says which are plain, since prose has many words that only speak of a secret.
func Find(t string) []Found {
	f := finder{}
	if strings.Contains(t, "PRIVATE KEY-----") {
		for _, m := range privateKey().FindAllStringIndex(t, -1) {
			f.found = append(f.found, Found{text.Span{Start: m[0], End: m[1]}, true})
		}
	}
	for line := range strings.Lines(t) {
		f.line = strings.TrimRight(line, "\r\n")
		f.readLine()
		f.start += len(line)
	}
	return append(f.found, repeats(t, f.found)...)
}

// repeats returns each word of a text that is a plain secret, since a password needs its name only once.
func repeats(t string, found []Found) (again []Found) {
	secrets := map[string]bool{}
	for _, f := range found {
		if f.Plain {
			secrets[f.Of(t)] = true
		}
	}
	const around = `"'()[]<>.,;:!?` + "`"
	for at := 0; len(secrets) > 0 && at < len(t); {
		start := text.Skip(t, at, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(around, r) })
		at = text.Skip(t, start, func(r rune) bool { return !unicode.IsSpace(r) })
		if word := strings.TrimRight(t[start:at], around); secrets[word] && looksChosen(word) {
			again = append(again, Found{text.Span{Start: start, End: start + len(word)}, true})
		}
	}
	return again
}

type finder struct {
	found []Found
	line  string
	// start is where the line is in the text.
	start int
}

func (f *finder) add(start, end int, plain bool) {
	if start < end {
		f.found = append(f.found, Found{text.Span{Start: f.start + start, End: f.start + end}, plain})
	}
}

func (f *finder) readLine() {
	lower := strings.ToLower(f.line)
	if containsAny(f.line, shapeStarts) {
		for _, m := range keys().FindAllStringIndex(f.line, -1) {
			f.add(m[0], m[1], true)
		}
	}
	if containsAny(f.line, introductions) {
		f.readIntroduced()
	}
	for _, login := range logins {
		if !containsAny(lower, login.signs) {
			continue
		}
		for _, m := range login.pattern().FindAllStringSubmatchIndex(f.line, -1) {
			// docker run -u 1000:1000 names a user and a group.
			f.addValue(m[3], m[1], func(value string) bool { return strings.ContainsFunc(value, unicode.IsLetter) })
		}
	}
	namesSecret := containsAny(lower, signs) || containsAny(lower, toldSigns)
	if namesSecret || strings.Contains(lower, "sig") {
		f.readAssigned()
	}
	if containsAny(lower, toldSigns) {
		f.readTold()
	}
	f.readRandom(namesSecret)
}

// addValue adds a value without the quotes or the sentence's punctuation around it, and as not plain with them.
func (f *finder) addValue(start, end int, isPlain func(value string) bool) {
	written := f.line[start:end]
	value := strings.TrimLeft(written, `\"'`+"`")
	from := end - len(value)
	if value == written {
		value = strings.TrimRight(value, `.,;:)}>"'`+"`")
	} else {
		value = strings.TrimRight(strings.TrimRight(value, ".,;"), `\"'`+"`")
	}
	if value == "" || standIn().MatchString(value) || standIn().MatchString(written) || switches[strings.ToLower(value)] {
		return
	}
	if scheme, rest, has := strings.Cut(value, " "); has && switches[strings.ToLower(scheme)] {
		f.add(from, from+len(value), false)
		from, value = from+len(scheme)+1, rest
	}
	f.add(from, from+len(value), isPlain(value))
	f.add(start, end, false)
}

func (f *finder) readIntroduced() {
	for _, m := range introduced().FindAllStringSubmatchIndex(f.line, -1) {
		if inURL := m[6] >= 0; inURL {
			f.addValue(m[7], m[8], func(string) bool { return true })
			f.add(m[6]+len("://"), m[8], false) // with its user
		} else if !isWord(strings.TrimRight(f.line[m[3]:m[1]], ".")) { // as in "bearer instrument"
			f.addValue(m[3], m[1], func(string) bool { return true })
			f.add(text.Skip(f.line, m[2], func(r rune) bool { return !unicode.IsLetter(r) }), m[1], false)
		}
	}
}

func (f *finder) readAssigned() {
	done := 0
	for _, m := range assigned().FindAllStringSubmatchIndex(f.line, -1) {
		name, start := f.line[max(m[2], m[4]):max(m[3], m[5])], m[1]
		if start < done || !IsSecretName(name) && !namesCredential(name) {
			continue
		}
		end := start + len(assignedValue().FindString(f.line[start:]))
		// In a sentence, a password runs to the next space, whatever signs it has.
		if end > start && f.line[start-1] == ' ' && !strings.ContainsAny(f.line[start:start+1], `"'\`) {
			end = text.Skip(f.line, end, func(r rune) bool { return r > ' ' && r <= '~' })
		}
		done = end
		// A single word is a password if nothing shows it to be the start of a sentence.
		standsOut := f.line[start-1] == '=' || end == len(f.line) || strings.ContainsRune(`"'`, text.RuneBefore(f.line, end))
		if !isCredential(name, f.line[start:end]) {
			continue
		}
		f.addValue(start, end, func(value string) bool {
			if mayNameSecret(name) && !IsSecretName(name) {
				return looksRandom(value)
			}
			return len(value) >= shortest && (looksChosen(value) || namesPassword(name) && standsOut)
		})
	}
	if strings.Contains(f.line, "alue") { // value or Value
		for _, m := range paired().FindAllStringSubmatchIndex(f.line, -1) {
			if namesCredential(f.line[m[2]:m[3]]) {
				f.addValue(m[4], m[5], looksChosen)
			}
		}
	}
}

func (f *finder) readTold() {
	for _, m := range told().FindAllStringSubmatchIndex(f.line, -1) {
		isCode, isBare, value := m[2] >= 0, m[4] >= 0, f.line[m[6]:m[7]]
		hasDigit := strings.ContainsFunc(value, text.IsDigit)
		if (isCode || isBare) && !hasDigit { // as in "password reset"
			continue
		}
		f.addValue(m[6], m[7], func(value string) bool {
			if isCode {
				return len(value) >= len("123") && !strings.ContainsFunc(value, unicode.IsLetter)
			}
			isNumber := !strings.ContainsFunc(value, unicode.IsLetter)
			return len(value) >= shortest && looksChosen(value) && !(isBare && isNumber)
		})
	}
}

// readRandom adds the words that may be a key of unknown shape. A hash or an id has letters of one case, so such a
// word counts only on a line that speaks of a secret.
func (f *finder) readRandom(namesSecret bool) {
	const shortestKey = 16
	inKey := func(r rune) bool { return isAlphanumeric(r) || strings.ContainsRune("_-+/.", r) }
	for at := 0; at < len(f.line); {
		start := text.Skip(f.line, at, func(r rune) bool { return !isAlphanumeric(r) })
		at = text.Skip(f.line, start, inKey)
		word := strings.TrimRight(f.line[start:at], ".")
		if len(word) < shortestKey || !looksRandom(word) {
			continue
		}
		if namesSecret || strings.ToLower(word) != word && strings.ToUpper(word) != word {
			f.add(start, start+len(word), false)
			f.add(start, text.Skip(f.line, start+len(word), func(r rune) bool { return r == '=' }), false)
		}
	}
}

// isWord reports whether a value is written as an ordinary word is.
func isWord(value string) bool {
	rest := value[min(len(value), len(string(text.RuneAt(value, 0)))):]
	return !strings.ContainsFunc(rest, func(r rune) bool { return !unicode.IsLower(r) && r != '-' })
}

// looksChosen reports whether a value has what people put in a password, and words and names in code do not have.
func looksChosen(value string) bool {
	value = strings.TrimRight(value, "!?")
	return looksRandom(value) || !strings.Contains(value, "://") && !strings.Contains(value, " ") &&
		(strings.ContainsFunc(value, text.IsDigit) || strings.ContainsAny(value, "!@#$%^&*+~"))
}
