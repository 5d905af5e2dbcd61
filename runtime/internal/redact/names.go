package redact

import (
	"slices"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

var (
	secretWords = text.SetOf("auth oauth authorization authentication bearer cookie jwt psk otp totp " +
		"cvv cvc mnemonic passcode")
	secretEndings = strings.Fields("token secret authkey accesskey secretkey")
	secretParts   = strings.Fields("password passwd passphrase apikey privatekey credential")
	// These count only at the end of a name, since pass_rate is none.
	shortPasswords = text.SetOf("pass pwd pw pin")
	// The words before "tokens" and "key" that make a secret of them.
	secretTokens = text.SetOf("access refresh api session id")
	secretKeys   = text.SetOf("api private access encryption decryption signing ssh subscription master license licence " +
		"client app application account hmac session shared service admin deploy consumer crypto aes rsa gpg pgp tls")
	// The words before "key" that make an ordinary value of it.
	ordinaryKeys = text.SetOf("public publishable primary foreign partition sort range row cache idempotency routing " +
		"object issue project space")
)

func wordsOf(name string) []string {
	words := text.IdentifierWords(name)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

// ending returns the last two words of a name, apart from a number.
func ending(name string) (previous, last string) {
	for _, word := range wordsOf(name) {
		if strings.ContainsFunc(word, unicode.IsLetter) {
			previous, last = last, word
		}
	}
	return previous, last
}

func isSecretWord(previous, word string) bool {
	if word == "tokens" {
		return previous == "" || secretTokens[previous]
	}
	single := strings.TrimSuffix(word, "s")
	return secretWords[single] || single == "key" && secretKeys[previous] ||
		slices.ContainsFunc(secretEndings, func(end string) bool { return strings.HasSuffix(single, end) }) ||
		slices.ContainsFunc(secretParts, func(part string) bool { return strings.Contains(word, part) })
}

// IsSecretName reports whether a key names a secret. It goes by whole words, so author and max_tokens do not.
func IsSecretName(key string) bool {
	previous := ""
	for _, word := range wordsOf(key) {
		if isSecretWord(previous, word) {
			return true
		}
		previous = word
	}
	return shortPasswords[previous]
}

// mayNameSecret is true of names such as key, stripe_key and sig, whose values are secret if they look random.
func mayNameSecret(name string) bool {
	previous, last := ending(name)
	return last == "key" && !ordinaryKeys[previous] || last == "sig" || last == "signature" || last == "pat"
}

// namesCredential goes by the end of a name alone, so that AUTH_MODE and TOKEN_URL do not.
func namesCredential(name string) bool {
	previous, last := ending(name)
	return isSecretWord(previous, last) || shortPasswords[last] || mayNameSecret(name) ||
		strings.HasSuffix(last, "key") && last != "key"
}

var aboutSecrets = text.SetOf("mode type method scheme header url uri endpoint issuer audience " +
	"scope provider sock policy")

// isCredential also takes a name such as SECRET_KEY_BASE, if the value could be one.
func isCredential(name, value string) bool {
	const shortestLikely = 8
	if namesCredential(name) {
		// A bare "key" may name a column to sort by.
		return len(value) >= shortestLikely || !strings.EqualFold(name, "key")
	}
	if !IsSecretName(name) || strings.Contains(value, "://") {
		return false
	}
	_, last := ending(name)
	return looksRandom(value) || len(value) >= shortestLikely && !aboutSecrets[last] && !ordinaryEndings[last]
}

var passwordEndings = text.SetOf("password passwd passphrase pwd apikey api_key private_key secret_key access_key " +
	"client_secret access_token refresh_token auth_token api_token")

// Before "password", these make the name of a setting.
var switchVerbs = text.SetOf("require requires reset use has allow enable disable skip check " +
	"expire rotate show hide")

// namesPassword is true of the few names whose values prove who calls, and say nothing of what is done.
func namesPassword(name string) bool {
	previous, last := ending(name)
	if switchVerbs[previous] {
		return false
	}
	return passwordEndings[last] || passwordEndings[previous+"_"+last]
}

var ordinaryEndings = text.SetOf("id name host hostname domain region zone user username email team tenant org " +
	"organization project account workspace bucket model version sha commit branch path dir folder file")

func namesOrdinaryValue(name string) bool {
	_, last := ending(name)
	return ordinaryEndings[last] && !IsSecretName(name)
}

// looksRandom reports whether a value is more like a generated key than like a name that someone chose.
func looksRandom(value string) bool {
	const shortestMixed, longRun, manyChanges = 10, 16, 6
	if len(value) < shortestMixed || strings.ContainsFunc(value, unicode.IsSpace) {
		return false
	}
	allChanges := 0
	for run := range strings.FieldsFuncSeq(value, func(r rune) bool { return !isAlphanumeric(r) }) {
		changes := digitChanges(run)
		mixedCase := strings.ContainsFunc(run, unicode.IsUpper) && strings.ContainsFunc(run, unicode.IsLower)
		manyCapitals := mixedCase && 4*capitalsWithin(run) > len(run)
		if len(run) >= longRun && (changes > 0 || manyCapitals) {
			return true
		}
		if len(run) >= shortestMixed && changes > 1 && mixedCase {
			return true
		}
		allChanges += changes
	}
	return allChanges >= manyChanges
}

// digitChanges counts the places where a digit meets a letter.
func digitChanges(run string) (n int) {
	for i := 1; i < len(run); i++ {
		if text.IsDigit(rune(run[i])) != text.IsDigit(rune(run[i-1])) {
			n++
		}
	}
	return n
}

// capitalsWithin counts the capitals of a run, of which a name in camel case has few.
func capitalsWithin(run string) (n int) {
	for _, r := range run {
		if unicode.IsUpper(r) {
			n++
		}
	}
	return n
}

func isAlphanumeric(r rune) bool {
	return text.IsDigit(r) || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}
