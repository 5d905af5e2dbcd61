package redact

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

// JSON returns data with its secrets masked, cut to mostKept. fields are further
// keys whose values are secret. It also returns what was under such keys, for an error may repeat it.
func (s Secrets) JSON(data json.RawMessage, fields []string) (shown string, hidden []string) {
	w := &writer{fields: fields, limit: mostKept, isSecret: mayBeSecret, mask: plainMask, lists: true}
	w.text = s.maskStart
	w.write(parse(data))
	return Cut(w.out.String()), w.hidden
}

// Whole is JSON with nothing cut.
func (s Secrets) Whole(data json.RawMessage, fields []string) string {
	w := &writer{fields: fields, limit: math.MaxInt, isSecret: mayBeSecret, mask: plainMask, lists: true}
	w.text = func(t string) string { return s.maskGuessed(s.Known(t)) }
	w.write(parse(data))
	return w.out.String()
}

// Patterns for an approver have no room for the signs of a shell, so that no command can hide in a match.
// Each has two groups: what leads up to the secret, and the secret.
const (
	surePrivateKey    = `(-----BEGIN [A-Z ]*PRIVATE KEY-----\s)((?:[A-Za-z0-9+/=]{16,}\s+)+)`
	sureAuthorization = `(\b[Bb]earer |\bBasic )([\w.~+/=-]{8,})`
	surePasswordInURL = `(://[\w.%-]*:)([\w.~%+=!*-]+)@`
	sureKey           = `()(` + keyShapes + `)`
)

var sureShapes = text.Pattern(surePrivateKey + "|" + sureAuthorization + "|" + surePasswordInURL + "|" + sureKey)

// ForApprover is Whole for a person who must see all that decides what happens. It masks only what is
// sure to be a credential, and each with a fingerprint, so that two different calls never read the same.
func (s Secrets) ForApprover(data json.RawMessage, fields []string) (shown string, hidden []string) {
	w := &writer{fields: fields, limit: math.MaxInt, mask: fingerprint}
	w.isSecret = func(name string, n node) bool {
		return n.kind == '"' && n.text != "" && !switches[strings.ToLower(n.text)] && namesPassword(name)
	}
	w.text = func(t string) string {
		t = s.replaceKeys(s.replaceKnown(t, fingerprint), fingerprint)
		return sureShapes().ReplaceAllStringFunc(t, fingerprintShape)
	}
	w.write(parse(data))
	return w.out.String(), w.hidden
}

func fingerprintShape(match string) string {
	parts := sureShapes().FindStringSubmatch(match)
	for i := 1; i < len(parts); i += 2 {
		lead, secret := parts[i], parts[i+1]
		if secret != "" && (strings.HasPrefix(lead, "://") || looksRandom(strings.Fields(secret)[0])) {
			return lead + fingerprint(secret) + match[len(lead)+len(secret):]
		}
	}
	return match
}

func fingerprint(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return fmt.Sprintf("[REDACTED %x]", sum[:4])
}

func mayBeSecret(name string, n node) bool {
	if n.kind == 't' || n.kind == 'f' || n.kind == 'n' {
		return false
	}
	return IsSecretName(name) || n.kind == '"' && looksRandom(n.text) && mayNameSecret(name)
}
