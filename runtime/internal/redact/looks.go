package redact

import (
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

// What stands where a secret would.
var standIn = text.Pattern(`^(?:` + strings.Join([]string{
	// A variable, or an expression in a shell or in PHP.
	`\$(?:[A-Z][A-Z_]*|[A-Z]+_[A-Z\d_]+|[a-z]+_[a-z_]+|\d|(?i:pass(?:word)?|pwd?|token|secret|(?:api)?key))`,
	`\$(?:[{(][A-Za-z_{].*|[A-Za-z_]+(?:->|\[['"]).*|env:\w+)`,
	// A template's field, a hint such as <your password>, or a row of stars.
	`\{\{.*|<%.*|%(?:\(\w+\))?[sv]|%[A-Za-z_]+%|\{\d?\}`,
	`[<{\[][\pL_ .-]+[>}\]]?`,
	`[*•xX.…_-]+`,
	// A call, an index or a member in code, but not Summer(2024) or Summer(fun).
	`[A-Za-z_][A-Za-z_.]*[(\[](?:[)\]"'].*)?`,
	`(?:[a-z_]|[A-Z][a-z]*[A-Z_.])[A-Za-z_.]*\([A-Za-z_.$]+(?:[)(\[,=].*)?`,
	`[A-Za-z_.]+\[[A-Za-z_.$]+\].*|[a-z_.]+[(\[]\d\d?[)\]]`,
	`[a-z_]+\.[A-Za-z_.]*(?i:password|secret|token|key)`,
}, "|") + `)$`)

func isStandIn(value string) bool { return standIn().MatchString(value) }

func hasLetter(value string) bool { return strings.ContainsFunc(value, unicode.IsLetter) }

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

// Words with digits or signs that are something else.
var otherThing = text.Pattern(strings.Join([]string{
	`[/\\<>=:",;|]`,                // a path, a pair, a row or some markup
	`^[#@]?[A-Z-]*\d[\d-]*$`,       // a ticket's number
	`^[@#]\pL+$|^\pL+&\pL+$`,       // a handle, a tag or a firm
	`^[$€£]?\d[\d.,+%]*-?[\pL-]*$`, // a measure
}, "|"))

// looksMadeUp is stricter than looksChosen, for a word that is only near the word "password".
func looksMadeUp(value string) bool {
	const shortestMadeUp = 6
	if len(value) < shortestMadeUp || !hasLetter(value) || otherThing().MatchString(value) || isAddress(value) {
		return false
	}
	// Without a sign, these are the marks of a version, a file or an id.
	return hasSign(value) || looksChosen(value) && !strings.ContainsAny(value, "-_.") &&
		strings.ContainsFunc(value, unicode.IsLower)
}

// hasSign reports whether a value has one of the signs that rules for passwords ask for.
func hasSign(value string) bool {
	if !strings.ContainsFunc(value, text.IsDigit) {
		value = strings.Trim(value, "!*")
	}
	return strings.ContainsAny(value, "!@#$%^&*+~")
}

func isAddress(value string) bool {
	return strings.Contains(value, "://") || hostName().MatchString(strings.ToLower(strings.TrimRight(value, "!?")))
}
