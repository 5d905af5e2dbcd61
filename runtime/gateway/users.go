package gateway

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/conductor/conductor/runtime/internal/auth"
	"github.com/conductor/conductor/runtime/ledger"
)

const hashPrefix = "sha256:"

// HashKey returns what the config holds in place of a key.
func HashKey(key string) string { return fmt.Sprintf("%s%x", hashPrefix, sha256.Sum256([]byte(key))) }

// directory returns the config's users, as the successor of an earlier config's.
func (c Config) directory(before auth.Directory) auth.Directory {
	var keys []auth.Key
	for _, u := range c.Users {
		holder := auth.KeyHolder(u.Name, u.Groups)
		holder.Admin = u.Admin
		holder.MaxCallsPerMinute = u.MaxCallsPerMinute
		// Faults has refused a date or a hash that cannot be read.
		expires, _ := u.expiry()
		for _, hash := range u.hashes() {
			sum, _ := hex.DecodeString(strings.TrimPrefix(hash, hashPrefix))
			key := auth.Key{Expires: expires, Holder: holder}
			copy(key.Hash[:], sum)
			keys = append(keys, key)
		}
	}
	var groups []string
	for _, g := range c.Groups {
		groups = append(groups, g.Name)
	}
	return before.Updated(keys, groups, (*auth.OIDC)(c.Auth.OIDC))
}

// Decide answers a pending approval with the key of one of the config's admins.
func (c Config) Decide(ctx context.Context, store *ledger.Ledger, key, id string, grant bool) error {
	credential, user, _ := Config{Users: c.Users}.directory(auth.Directory{}).SignIn(ctx, "Bearer "+key)
	if !user.Admin {
		const reason = "the key is not that of a user with admin: true in the config, which --config names"
		return fmt.Errorf("%w: %s", auth.ErrNotAllowed, reason)
	}
	return auth.Admin{User: user, Credential: credential}.Decide(ctx, store, id, grant)
}
