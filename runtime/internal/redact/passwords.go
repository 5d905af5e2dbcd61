package redact

import (
	"slices"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

// In Japanese, Chinese and Korean, these do the work of "is".
const particles = "は是为為는"

var (
	// A word comes before any that it starts with.
	passwordWords = append(strings.Fields("password passphrase passcode passwort passord passwd pass pwd pw kennwort "+
		"contraseña senha wachtwoord lösenord adgangskode salasana hasło heslo jelszó şifre "+
		"пароль パスワード 密码 密碼 비밀번호"),
		"mot de passe", "palavra-passe")
	passwordWord = text.Pattern(`(?i)` + strings.Join(passwordWords, "|"))
	copulas      = strings.Fields("is was be ist lautet war est es era é è är er jest")
	// After these, a word such as bob123 names something else.
	otherLeads = text.SetOf("for on in of from at by my the user username login account id ticket order error version")
	// What makes a label of the word before it, as in "**Password:** x", "Password (new) - x" and "| Password | x |".
	labelEnd = text.Pattern(`^(?:\d| \([^()\n]{1,30}\)| (?:for|to|of)(?: [^\s:]+){1,3}?)?[*_"'\\\]` + "`" + `]{0,3}` +
		`(?: *(?:=>|->|:=|==*|[:：→|\t])| +[-–—] |[` + particles + `])(?:[*_]{1,2}(?:\s|$)|</\w+>)?\s*`)
	// The next field of a query, of a connection string or of an object.
	nextField = text.Pattern(`[&;,][\w.-]+[=:]|;[A-Z]\w* \w+=|</?\w+/?>`)
)

// So many words, and so many bytes, on either side of "password" are near it.
const nearWords, nearBytes = 8, 400

// A password of ordinary words has at least so many.
const fewestInPhrase = 3

// readPasswords adds what follows a label such as "Password:", and what looks chosen near such a word.
func (f *finder) readPasswords() {
	for m := range f.matches(passwordWord()) {
		word := strings.ToLower(m.Of(f.text))
		if text.RuneAt(f.text, m.End) == 's' {
			m.End++
		}
		isShort := len(word) <= len("pass")
		if f.isWithinWord(m.Span, isShort) {
			continue
		}
		near := f.text[:min(len(f.text), m.End+nearBytes)]
		isFound := false
		if end := labelEnd().FindString(near[m.End:]); end != "" {
			isFound = f.readLabelled(m.Span, f.words(near, m.End+len(end), 3*nearWords))
		} else if word == "pass" { // an ordinary word, so only the next word counts, and only with a sign
			for _, next := range f.words(near, m.End, 1) {
				if value := f.bare(next).Of(f.text); looksMadeUp(value) {
					f.addValue(next, hasSign)
				}
			}
			continue
		}
		f.readAfter(f.words(near, m.End, nearWords), isFound)
		f.readBefore(m.Start)
	}
}

// isWithinWord is true of passwordless and bypass. A long word may end another, as in dbPassword.
func (f *finder) isWithinWord(word text.Span, isShort bool) bool {
	before, after := text.RuneBefore(f.text, word.Start), text.RuneAt(f.text, word.End)
	return isShort && text.IsWordRune(before) || text.IsASCIILetter(text.RuneBefore(f.text, word.End)) &&
		(text.IsASCIILetter(after) || after == '_' && text.IsWordRune(text.RuneAt(f.text, word.End+1)))
}

func isInValue(r rune) bool {
	return r > ' ' && r <= '~' || unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek, unicode.Sc)
}

// words returns the first few words of s from at on. What is in quotes is one word.
func (f *finder) words(s string, at, most int) (words []text.Span) {
	for len(words) < most {
		start := text.Skip(s, at, func(r rune) bool { return !isInValue(r) })
		at = text.Skip(s, start, isInValue)
		if start == at || at == len(s) && isInValue(text.RuneAt(f.text, at)) {
			break
		}
		line, _, _ := strings.Cut(s[start:], "\n")
		if strings.ContainsAny(line[:1], `"'\`) && !text.IsWordRune(text.RuneBefore(s, start)) {
			at = max(start+len(assignedValue().FindString(line)), start+1)
		} else if field := nextField().FindStringIndex(s[start:text.Skip(s, min(at+1, len(s)), isInValue)]); field != nil &&
			field[0] > 0 && start+field[0] < at {
			return append(words, text.Span{Start: start, End: start + field[0]})
		}
		words = append(words, text.Span{Start: start, End: at})
	}
	return words
}

// phrase returns the first words, as far as they could be one password with spaces in it.
func (f *finder) phrase(words []text.Span) []text.Span {
	for i := 1; i < len(words); i++ {
		last, word := words[i-1], words[i].Of(f.text)
		if f.text[last.End:words[i].Start] != " " || f.bare(last) != last || strings.ContainsAny(word, "=:(|") {
			return words[:i]
		}
	}
	return words
}

// allow lets the start of a phrase be hidden, whatever it looks like.
func (f *finder) allow(phrase []text.Span) {
	for _, word := range phrase {
		f.add(phrase[0].Start, word.End, false)
		f.add(f.bare(phrase[0]).Start, f.bare(word).End, false)
	}
}

// readLabelled reads the words after a label, and reports whether they plainly start with a password.
func (f *finder) readLabelled(label text.Span, words []text.Span) bool {
	if len(words) == 0 {
		return false
	}
	phrase := f.phrase(words)
	first, last := phrase[0], phrase[len(phrase)-1]
	onNextLine := first.Start > f.lineEnd()
	if onNextLine && strings.HasSuffix(first.Of(f.text), ":") { // the next field of a form
		return false
	}
	f.allow(phrase)
	// Only in a field of its own is an ordinary word more likely a password than a remark about one.
	opensLine := label.Start-f.start < nearBytes && !hasLetter(f.text[f.start:label.Start])
	sign := f.text[label.End:first.Start]
	isField := opensLine && strings.ContainsAny(sign, ":：=")
	mayBePhrase := isField || strings.ContainsAny(sign, ":：") && len(phrase) > fewestInPhrase
	if mayBePhrase && !isStandIn(first.Of(f.text)) && f.isPassphrase(label, phrase) {
		return f.addValue(text.Span{Start: first.Start, End: last.End}, always)
	}
	rest := text.Skip(f.text, first.End, func(r rune) bool { return r == ' ' || r == '\r' })
	isAlone := isField && (rest == len(f.text) || f.text[rest] == '\n')
	return f.addValue(first, func(value string) bool {
		if onNextLine && !isAlone {
			return looksMadeUp(value)
		}
		return len(value) >= shortest && (isAlone || looksChosen(value) && (isField || !isAddress(value)))
	})
}

// isPassphrase tells "correct horse battery staple" from "must have 8 letters" and from "hunter2 since May".
func (f *finder) isPassphrase(label text.Span, phrase []text.Span) bool {
	if len(phrase) == 1 {
		return false
	}
	startsChosen, isSentence := looksChosen(phrase[0].Of(f.text)), slices.ContainsFunc(phrase, f.isCommon)
	if strings.EqualFold(label.Of(f.text), "passphrase") {
		return !startsChosen || !isSentence
	}
	return len(phrase) >= fewestInPhrase && !startsChosen && !isSentence && phrase[0].Start < f.lineEnd()
}

func (f *finder) isCommon(word text.Span) bool {
	return f.profile().IsCommon(text.Fold(f.bare(word).Of(f.text)))
}

// lower returns a word as the lists have it.
func (f *finder) lower(word text.Span) string { return strings.ToLower(f.bare(word).Of(f.text)) }

// readAfter reads the words after "password". Once the password is found, only a word with a sign must be another.
func (f *finder) readAfter(words []text.Span, isFound bool) {
	previous := ""
	for i, word := range words {
		onLine := word.Start < f.lineEnd()
		isTold := onLine && (slices.Contains(copulas, previous) || previous == "to")
		if isTold && previous != "to" || isTold && i == 1 {
			phrase := f.phrase(words[i:])
			if common := slices.IndexFunc(phrase[1:], f.isCommon); common >= 0 {
				phrase = phrase[:common+1]
			}
			f.allow(phrase)
		}
		switch value := f.bare(word).Of(f.text); {
		case isAddress(value):
		case isTold && (looksChosen(value) || strings.Contains(value, " ")):
			// "Sent the password to 5550132" and "set the password policy to v2.1" tell none.
			isPlain := len(value) >= shortest && (previous != "to" || i == 1 || looksMadeUp(value))
			isFound = f.addValue(word, func(string) bool { return isPlain }) || isFound
		case looksMadeUp(value):
			isPlain := hasSign(value) || !isFound && !otherLeads[previous] && (onLine || i == 0)
			isFound = f.addValue(word, func(string) bool { return isPlain }) || isFound
		case i == 0 && onLine && text.RuneBefore(f.text, word.Start) == ' ' && strings.ContainsFunc(value, text.IsDigit):
			isFound = f.addValue(word, func(string) bool { return len(value) >= shortest && hasLetter(value) }) || isFound
		}
		previous = f.lower(word)
	}
}

// readBefore reads the words of the line before "password", as in "hunter2 is my password".
func (f *finder) readBefore(end int) {
	start := max(f.start, end-nearBytes/4)
	if start > f.start {
		start = text.Skip(f.text[:end], start, isInValue)
	}
	words := f.words(f.text[:end], start, nearBytes)
	words = words[max(0, len(words)-nearWords/2):]
	for i, word := range words {
		if value := f.bare(word).Of(f.text); looksMadeUp(value) {
			isTold := i+1 < len(words) && (slices.Contains(copulas, f.lower(words[i+1])) || f.lower(words[i+1]) == "as")
			f.addValue(word, func(string) bool { return isTold || hasSign(value) })
		}
	}
}
