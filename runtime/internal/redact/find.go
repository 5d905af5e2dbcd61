package redact

import (
	"iter"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

// Found is what may be a secret in someone's text.
type Found struct {
	text.Span
	// Plain is set when it can hardly be anything else.
	Plain bool
}

// A short code in a sentence, as in "my PIN is 4821".
var (
	codeWords = strings.Fields("pin cvv cvc otp")
	toldCode  = text.Pattern(`(?i)\b(?:` + strings.Join(codeWords, "|") + `)(?: code| number)?` +
		`(?:(?: (?:for|to|of)(?: [^\s:]+){1,3}?)? (?:` + strings.Join(copulas, "|") + `)[: ]| ?[:：]|[` + particles + ` ])` +
		` *(?P<code>"[^"]+"|'[^']+'|[!-~]+)`)
	cookie = text.Pattern(`^(?P<name>[\w.-]+)=(?P<value>[^\s;"']*)(?:; *)?`)
)

// Find returns the secrets in a text, in no order; they may overlap. It goes by the same shapes and names as Text, but
// gives each secret's own span, and says which are plain, since prose has many words that only speak of a secret.
func Find(t string) []Found {
	f := finder{text: t}
	f.profile = sync.OnceValue(func() *lang.Profile { return lang.Read(t) })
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

// finder reads a text line by line. All its places are places in the whole text.
type finder struct {
	text    string
	profile func() *lang.Profile
	found   []Found
	// line starts at start.
	line  string
	start int
	table table
}

func (f *finder) add(start, end int, plain bool) {
	if start < end {
		f.found = append(f.found, Found{text.Span{Start: start, End: end}, plain})
	}
}

// match is a pattern's match, and the spans of its groups, which are empty if they took no part.
type match struct {
	text.Span
	pattern *regexp.Regexp
	groups  []text.Span
}

func newMatch(pattern *regexp.Regexp, places []int, offset int) match {
	m := match{pattern: pattern}
	for i := 0; i < len(places); i += 2 {
		m.groups = append(m.groups, text.Span{Start: offset + max(0, places[i]), End: offset + max(0, places[i+1])})
	}
	m.Span = m.groups[0]
	return m
}

// group returns the group of that name which took part.
func (m match) group(name string) text.Span {
	for i, other := range m.pattern.SubexpNames() {
		if other == name && m.groups[i].Start < m.groups[i].End {
			return m.groups[i]
		}
	}
	return text.Span{}
}

func (f *finder) matches(pattern *regexp.Regexp) iter.Seq[match] {
	return func(yield func(match) bool) {
		for _, places := range pattern.FindAllStringSubmatchIndex(f.line, -1) {
			if !yield(newMatch(pattern, places, f.start)) {
				return
			}
		}
	}
}

func (f *finder) lineEnd() int { return f.start + len(f.line) }

func (f *finder) readLine() {
	lower := strings.ToLower(f.line)
	if containsAny(f.line, shapeStarts) {
		for m := range f.matches(keys()) {
			f.add(m.Start, m.End, true)
		}
	}
	if containsAny(f.line, introductions) {
		f.readIntroduced()
	}
	for _, login := range logins {
		if !containsAny(lower, login.signs) {
			continue
		}
		for m := range f.matches(login.pattern()) {
			lead := m.groups[1]
			// docker run -u 1000:1000 names a user and a group.
			f.addValue(text.Span{Start: lead.End, End: m.End}, hasLetter)
		}
	}
	speaksOfPassword, speaksOfCode := containsAny(lower, passwordWords), containsAny(lower, codeWords)
	namesSecret := speaksOfPassword || speaksOfCode || containsAny(lower, signs)
	if namesSecret || strings.Contains(lower, "sig") {
		f.readAssigned()
	}
	if speaksOfPassword {
		f.readPasswords()
	}
	if speaksOfCode {
		f.readCodes()
	}
	f.readRow(speaksOfPassword)
	f.readRandom(namesSecret)
}

// bare returns a value without the quotes, the bold type or the sentence's punctuation around it.
func (f *finder) bare(span text.Span) text.Span {
	const quotes, bold, reach = `\"'“”„‘’«»` + "`", "**", 64
	written := span.Of(f.text)
	value := strings.TrimLeft(strings.TrimPrefix(written, bold), quotes)
	start := span.End - len(value)
	if inner := strings.Trim(value, "*"); inner != "" && value == "*"+inner+"*" { // in italics
		return text.Span{Start: start + 1, End: span.End - 1}
	}
	if strings.Count(f.text[max(0, start-reach):start], bold)%2 == 1 {
		value = strings.TrimSuffix(strings.TrimRight(value, ".,;"), bold)
	}
	if start > span.Start {
		return text.Span{Start: start, End: start + len(strings.TrimRight(strings.TrimRight(value, ".,;"), quotes))}
	}
	size := len(strings.TrimRight(value, `.,;:)}>"'`+"`"))
	// A bracket that the value opens is its own.
	if i := strings.IndexRune(")}>", text.RuneAt(value, size)); i >= 0 && strings.Contains(value[:size], "({<"[i:i+1]) {
		size++
	}
	return text.Span{Start: start, End: start + size}
}

// addValue adds a bare value, and as not plain with what is around it. It reports whether the value is plain.
func (f *finder) addValue(written text.Span, isPlain func(value string) bool) bool {
	bare := f.bare(written)
	value := bare.Of(f.text)
	if value == "" || isStandIn(value) || isStandIn(written.Of(f.text)) || switches[strings.ToLower(value)] {
		return false
	}
	if scheme, rest, has := strings.Cut(value, " "); has && switches[strings.ToLower(scheme)] {
		f.add(bare.Start, bare.End, false)
		bare.Start, value = bare.End-len(rest), rest
	}
	plain := isPlain(value)
	f.add(bare.Start, bare.End, plain)
	f.add(written.Start, written.End, false)
	return plain
}

func always(string) bool { return true }

func (f *finder) readIntroduced() {
	for m := range f.matches(introduced()) {
		if user := m.group("user"); user.End > 0 {
			password := text.Span{Start: user.End, End: m.End - len("@")}
			f.addValue(password, always)
			f.add(password.Start, password.End, false)
			f.add(user.Start+len("://"), password.End, false)
			continue
		}
		token := text.Span{Start: m.group("scheme").End, End: m.End}
		if !isWord(strings.TrimRight(token.Of(f.text), ".")) { // as in "bearer instrument"
			f.addValue(token, always)
			f.add(text.Skip(f.text, m.Start, func(r rune) bool { return !unicode.IsLetter(r) }), m.End, false)
		}
	}
}

func (f *finder) readAssigned() {
	done, line := 0, f.text[:f.lineEnd()]
	for m := range f.matches(assigned()) {
		name, start := m.group("name").Of(line), m.End
		if start < done || !IsSecretName(name) && !namesCredential(name) {
			continue
		}
		if _, last := ending(name); last == "cookie" && cookie().MatchString(line[start:]) {
			done = f.readCookies(start)
			continue
		}
		end := start + len(assignedValue().FindString(line[start:]))
		// In a sentence, a password runs to the next space, whatever signs it has.
		if end > start && line[start-1] == ' ' && !strings.ContainsAny(line[start:start+1], `"'\`) {
			end = text.Skip(line, end, func(r rune) bool { return r > ' ' && r <= '~' })
		}
		done = end
		// A single word is a password if nothing shows it to be the start of a sentence.
		standsOut := line[start-1] == '=' || end == len(line) || strings.ContainsRune(`"'`, text.RuneBefore(line, end))
		if !isCredential(name, line[start:end]) {
			continue
		}
		f.addValue(text.Span{Start: start, End: end}, func(value string) bool {
			if mayNameSecret(name) && !IsSecretName(name) {
				return looksRandom(value)
			}
			return len(value) >= shortest && (looksChosen(value) || namesPassword(name) && standsOut)
		})
	}
	if strings.Contains(f.line, "alue") { // value or Value
		for m := range f.matches(paired()) {
			if namesCredential(m.group("name").Of(line)) {
				f.addValue(m.group("value"), looksChosen)
			}
		}
	}
}

// readCookies adds the values of a Cookie header, which may also be hidden with their names. It returns their end.
func (f *finder) readCookies(start int) (end int) {
	for end = start; ; {
		places := cookie().FindStringSubmatchIndex(f.text[end:f.lineEnd()])
		if places == nil {
			return end
		}
		m := newMatch(cookie(), places, end)
		name, given := m.group("name").Of(f.text), m.group("value")
		isLogin := IsSecretName(name) || containsAny(strings.ToLower(name), []string{"sess", "sid"})
		f.addValue(given, func(value string) bool { return looksRandom(value) || isLogin && len(value) >= shortest })
		f.add(m.Start, given.End, false)
		f.add(start, given.End, false)
		end = m.End
	}
}

func (f *finder) readCodes() {
	for m := range f.matches(toldCode()) {
		if code := m.group("code"); strings.ContainsFunc(code.Of(f.text), text.IsDigit) {
			f.addValue(code, func(value string) bool { return len(value) >= len("123") && !hasLetter(value) })
		}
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
			padded := text.Skip(f.line, start+len(word), func(r rune) bool { return r == '=' })
			f.add(f.start+start, f.start+start+len(word), false)
			f.add(f.start+start, f.start+padded, false)
		}
	}
}
