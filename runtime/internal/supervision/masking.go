package supervision

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

// How many bytes are stored of what a tool returned, of prose, and of a name.
const (
	maxOutput = 128 << 10
	maxProse  = 4 << 10
	maxName   = 500
)

const omission = "\n[…]\n"

// secrets returns those in the environment, which any tool may print.
func (s *Supervisor) secrets() redact.Secrets {
	if known := s.knownSecrets.Load(); known != nil {
		return *known
	}
	const shortest = 8
	var values []string
	for _, variable := range os.Environ() {
		name, content, _ := strings.Cut(variable, "=")
		if len(content) < shortest || filepath.IsAbs(content) {
			continue
		}
		if strings.HasSuffix(name, "_KEY") || redact.IsSecretName(name) {
			values = append(values, content)
		}
	}
	known := redact.Secrets{}.With(values...)
	s.knownSecrets.Store(&known)
	return known
}

// excerpt makes a text fit to be stored. It masks the secrets, and keeps only the start and the end of a long text.
func (s *Supervisor) excerpt(t string, limit int) string {
	// The first cut leaves a margin, since a secret that is cut in two would not be seen.
	if len(t) > limit+maxProse {
		half := (limit + maxProse) / 2
		t = t[:half] + t[len(t)-half:]
	}
	t = s.secrets().Output(t)
	if len(t) > limit {
		t = t[:limit/2] + omission + t[len(t)-limit/2:]
	}
	return strings.ToValidUTF8(t, "\uFFFD")
}

// eventName fits a text to the ledger's index of names. A hash keeps long ones apart.
func (s *Supervisor) eventName(t string) string {
	t = s.excerpt(t, maxOutput)
	if len(t) <= maxName {
		return t
	}
	return fmt.Sprintf("%s… %.6x", text.Cut(t, maxName/2), sha256.Sum256([]byte(t)))
}

// maskStrings masks the secrets in all the strings of a value, in place.
func (s *Supervisor) maskStrings(v value.Value) value.Value {
	switch v := v.(type) {
	case string:
		return s.secrets().Output(v)
	case []value.Value:
		for i := range v {
			v[i] = s.maskStrings(v[i])
		}
	case *value.Object:
		for _, key := range v.Keys() {
			v.Set(key, s.maskStrings(v.Get(key)))
		}
	}
	return v
}
