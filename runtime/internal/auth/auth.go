// Package auth says who a request is from: the holder of a key, the bearer of an issuer's token, or the person who
// started the program. Start at Directory.SignIn.
package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// User is who a request is from.
type User struct {
	// ID tells people apart, and Name is for the audit.
	ID, Name string
	// Groups is sorted.
	Groups []string
	Admin  bool
	// MaxCallsPerMinute, if set, takes the place of the server's.
	MaxCallsPerMinute *int
}

var (
	// Local is the person who started the program. They need no key, and may use every provider.
	Local = &User{ID: "local", Name: "local"}
	// Nobody is a caller who has not signed in.
	Nobody = &User{}
)

func newUser(id, name string, groups []string) *User {
	return &User{ID: id, Name: name, Groups: slices.Compact(slices.Sorted(slices.Values(groups)))}
}

// KeyHolder returns a user whom the config lists.
func KeyHolder(name string, groups []string) *User { return newUser("key:"+name, name, groups) }

// Key is the hash of a user's key.
type Key struct {
	Hash [sha256.Size]byte
	// Expires is the zero time for a key that does not.
	Expires time.Time
	Holder  *User
}

// Credential is what a caller has proved, without the secret itself. A stream keeps it, to ask of each new config
// whether it still holds.
type Credential struct {
	hash  [sha256.Size]byte
	token *token
	local bool
}

// LocalCredential is that of Local.
var LocalCredential = Credential{local: true}

// Directory is the users of one config. Its zero value knows only Local.
type Directory struct {
	keys   []Key
	groups []string
	issuer *issuer
}

// Updated returns the directory of a new config. Tokens stay valid if their issuer's settings have not changed.
func (d Directory) Updated(keys []Key, groups []string, oidc *OIDC) Directory {
	next := Directory{keys: keys, groups: groups}
	switch {
	case oidc == nil:
	case d.issuer != nil && d.issuer.config == *oidc:
		next.issuer = d.issuer
	default:
		next.issuer = &issuer{config: *oidc}
	}
	return next
}

// The errors of SignIn. One for a token wraps ErrBadKey with the cause, which is for the operator alone.
var (
	ErrNoToken = errors.New("missing Bearer token")
	ErrBadKey  = errors.New("invalid API key")
)

// SignIn takes the value of an Authorization header.
func (d Directory) SignIn(ctx context.Context, header string) (Credential, *User, error) {
	scheme, secret, _ := strings.Cut(strings.TrimSpace(header), " ")
	secret = strings.TrimSpace(secret)
	if !strings.EqualFold(scheme, "Bearer") || secret == "" {
		return Credential{}, Nobody, ErrNoToken
	}
	c := Credential{hash: sha256.Sum256([]byte(secret))}
	user := d.Recognize(c)
	looksLikeToken := strings.Count(secret, ".") == 2
	if user == nil && d.issuer != nil && looksLikeToken {
		var err error
		c.token, err = d.issuer.verify(ctx, secret)
		if err != nil {
			return c, Nobody, fmt.Errorf("%w: %w", ErrBadKey, err)
		}
		user = d.Recognize(c)
	}
	if user == nil {
		return c, Nobody, ErrBadKey
	}
	return c, user, nil
}

// Recognize returns nil for a credential that is unknown or has expired.
func (d Directory) Recognize(c Credential) *User {
	if c.local {
		return Local
	}
	if c.token != nil {
		return d.bearerOf(c.token)
	}
	found := -1
	for i, key := range slices.Backward(d.keys) { // every key is compared, and the first match wins
		found = subtle.ConstantTimeSelect(subtle.ConstantTimeCompare(key.Hash[:], c.hash[:]), i, found)
	}
	if found < 0 {
		return nil
	}
	key := d.keys[found]
	if !key.Expires.IsZero() && !time.Now().Before(key.Expires) {
		return nil
	}
	return key.Holder
}

// MayHave reports whether the user of that id may still sign in, as far as that shows without their credential.
func (d Directory) MayHave(userID string) bool {
	if strings.HasPrefix(userID, tokenPrefix) {
		return d.issuer != nil
	}
	return slices.ContainsFunc(d.keys, func(k Key) bool { return k.Holder.ID == userID })
}

// KeyHashes returns the set of all keys' hashes, by which the audit knows a key when it sees one.
func (d Directory) KeyHashes() map[[sha256.Size]byte]bool {
	hashes := map[[sha256.Size]byte]bool{}
	for _, k := range d.keys {
		hashes[k.Hash] = true
	}
	return hashes
}
