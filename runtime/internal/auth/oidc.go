package auth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/sync/singleflight"

	"github.com/conductor/conductor/runtime/value"
)

// tokenPrefix starts the id of a token's bearer, and their name if a key's holder has the same.
const tokenPrefix = "oidc:"

// OIDC says whose bearer tokens are accepted, and how their claims are read.
type OIDC struct {
	Issuer, Audience, JWKSURI          string
	UserClaim, GroupsClaim, AdminGroup string
}

// Issuer returns the address at which clients sign in, or "" if no tokens are accepted.
func (d Directory) Issuer() string {
	if d.issuer == nil {
		return ""
	}
	return d.issuer.config.Issuer
}

// issuer verifies tokens. It is first asked for its keys by the first token, so the gateway starts without it.
type issuer struct {
	config   OIDC
	finding  singleflight.Group
	verifier atomic.Pointer[oidc.IDTokenVerifier]
}

// token is one that an issuer has verified.
type token struct {
	issuer  *issuer
	subject string
	claims  *value.Object
	expires time.Time
}

func (i *issuer) findKeys() error {
	ctx := oidc.ClientContext(context.Background(), &http.Client{Timeout: 10 * time.Second})
	rules := &oidc.Config{ClientID: i.config.Audience, SupportedSigningAlgs: []string{
		oidc.RS256, oidc.RS384, oidc.RS512, oidc.ES256, oidc.ES384, oidc.ES512,
		oidc.PS256, oidc.PS384, oidc.PS512, oidc.EdDSA,
	}}
	if i.config.JWKSURI != "" {
		i.verifier.Store(oidc.NewVerifier(i.config.Issuer, oidc.NewRemoteKeySet(ctx, i.config.JWKSURI), rules))
		return nil
	}
	found, err := oidc.NewProvider(ctx, i.config.Issuer)
	if err != nil {
		return err
	}
	i.verifier.Store(found.VerifierContext(ctx, rules))
	return nil
}

func (i *issuer) verify(ctx context.Context, raw string) (*token, error) {
	if i.verifier.Load() == nil {
		if _, err, _ := i.finding.Do("", func() (any, error) { return nil, i.findKeys() }); err != nil {
			return nil, err
		}
	}
	verified, err := i.verifier.Load().Verify(ctx, raw)
	if err != nil {
		return nil, err
	}
	if verified.Subject == "" {
		return nil, errors.New("the token has no sub")
	}
	var claims json.RawMessage
	if err := verified.Claims(&claims); err != nil {
		return nil, err
	}
	return &token{issuer: i, subject: verified.Subject, claims: value.Shallow(claims), expires: verified.Expiry}, nil
}

// claim takes a name, or else a path such as realm_access.roles.
func (t *token) claim(name string) json.RawMessage {
	claims := t.claims
	for !claims.Has(name) && strings.Contains(name, ".") {
		first, rest, _ := strings.Cut(name, ".")
		claims, name = claims.Object(first), rest
	}
	return claims.Raw(name)
}

// groups takes a list, names with spaces between them as in scope, or one name alone.
func (t *token) groups() []string {
	raw := t.claim(t.issuer.config.GroupsClaim)
	var groups []string
	if err := json.Unmarshal(raw, &groups); err != nil {
		return append(strings.Fields(value.Unquote(raw)), value.Unquote(raw))
	}
	return groups
}

func (d Directory) bearerOf(t *token) *User {
	if t.issuer != d.issuer || !time.Now().Before(t.expires) {
		return nil
	}
	config := t.issuer.config
	name := cmp.Or(value.Unquote(t.claim(config.UserClaim)), t.subject)
	if slices.ContainsFunc(d.keys, func(k Key) bool { return k.Holder.Name == name }) {
		name = tokenPrefix + name // the audit must not take it for the holder of a key
	}
	groups := t.groups()
	admin := config.AdminGroup != "" && slices.Contains(groups, config.AdminGroup)
	groups = slices.DeleteFunc(groups, func(group string) bool { return !slices.Contains(d.groups, group) })
	user := newUser(tokenPrefix+t.subject, name, groups)
	user.Admin = admin
	return user
}
