package gateway_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

func TestAKeyWorksUntilItExpires(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		inAnHour := time.Now().Add(time.Hour).Format(time.RFC3339)
		users := mock.Users(mock.User("ada", "all", "expiresAt: "+inAnHour), mock.User("old", "all", "expiresAt: 1999-01-01"))
		g := serve(t, users+mock.AllGroup+mock.Providers(mock.Commands))
		g.Stateless("old").Tools().Is(http.StatusUnauthorized)
		g.Stateless("ada").Tools().Is(http.StatusOK)
		time.Sleep(time.Hour + time.Second)
		g.Stateless("ada").Tools().Is(http.StatusUnauthorized)
	})
}

var adaWithTwoKeys = mock.User("ada", "all", fmt.Sprintf("apiKeyHashes: [%q]", mock.Hash("second")))

func TestASessionIsItsUsersAlone(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g := serve(t, mock.Users(adaWithTwoKeys, mock.User("bob", "all"))+mock.AllGroup+mock.Providers(mock.Commands))
		ada := g.Older("ada")
		ada.Key = "second"
		ada.Ping().Has(`"result":{}`)
		thief := g.Older("bob")
		thief.Session = ada.Session
		thief.Ping().Is(http.StatusNotFound)
		thief.EndSession().Is(http.StatusNotFound)
	})
}

func TestARevokedKeyEndsAtOnce(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		rest := mock.AllGroup + mock.Providers(mock.Commands)
		g := serve(t, mock.Users(adaWithTwoKeys, mock.User("bob", "all"))+rest)
		ada, bob := g.Older("ada"), g.Older("bob")
		streams := []peer.Stream{bob.Listen(), g.Stateless("bob").Listen()}
		g.reload(mock.Users(mock.User("ada", "all")) + rest)
		bob.Ping().Is(http.StatusUnauthorized)
		ada.Ping().Is(http.StatusOK)
		ada.Key = "second"
		ada.Ping().Is(http.StatusUnauthorized)
		revoked := time.Now()
		for _, stream := range streams {
			stream.Last()
		}
		expect.Equal(t, "the time until the streams end", time.Since(revoked), 0)
	})
}

// issuer is an OIDC provider with one key.
type issuer struct {
	t   *testing.T
	url string
	key *ecdsa.PrivateKey
}

func newKey(t *testing.T) *ecdsa.PrivateKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	expect.NoError(t, err)
	return key
}

func newIssuer(t *testing.T) issuer {
	key := newKey(t)
	keys := mock.Quote([]jose.JSONWebKey{{Key: key.Public()}})
	api := network.API(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"issuer":"http://%s","jwks_uri":"http://%[1]s/keys","keys":%s}`, r.Host, keys)
	})
	return issuer{t, api.URL, key}
}

// token returns a good one for ada, but for one claim, which may replace another.
func (i issuer) token(claim string) string {
	const format = `{"iss":%q,"aud":"gw","sub":"7","email":"ada","exp":%d,"realm":{"roles":["x","all"]},%s}`
	claims := expect.Decode[map[string]json.RawMessage](i.t, fmt.Sprintf(format, i.url, time.Now().Unix()+600, claim))
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: i.key}, nil)
	expect.NoError(i.t, err)
	signed, err := signer.Sign([]byte(mock.Quote(claims)))
	expect.NoError(i.t, err)
	token, err := signed.CompactSerialize()
	expect.NoError(i.t, err)
	return token
}

func TestSigningInWithOIDC(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		issuer, u := newIssuer(t), mock.NewUpstream("both")
		auth := "auth: {oidc: {issuer: '" + issuer.url + "', audience: gw, groupsClaim: realm.roles, userClaim: email}}\n"
		g := serve(t, auth+mock.TeamWith(provide(t, u, "up")))
		callWith := func(token string) peer.Reply {
			c := g.WithKey(token)
			c.Stateless = true
			return c.Call("up__echo", "{}")
		}
		token := issuer.token(`"a":1`)
		callWith(token).Is(http.StatusOK).Says("echo")
		for claim, status := range map[string]int{
			`"aud":"other"`:            http.StatusUnauthorized,
			`"exp":1`:                  http.StatusUnauthorized,
			`"iss":"http://127.0.0.1"`: http.StatusUnauthorized,
			`"nbf":99999999999`:        http.StatusUnauthorized,
			`"realm":{"roles":["x"]}`:  http.StatusForbidden,
		} {
			expect.Equal(t, "the status for "+claim, callWith(issuer.token(claim)).Status, status)
		}

		const metadata = "/.well-known/oauth-protected-resource/mcp"
		forger := issuer
		forger.key = newKey(t)
		refused := callWith(forger.token(`"a":1`)).Is(http.StatusUnauthorized)
		expect.Has(t, refused.Header.Get("WWW-Authenticate"), `resource_metadata="`+g.URL+metadata+`"`)
		g.WithKey("").Get(metadata).Has(`"authorization_servers":["`+issuer.url+`"]`, `"resource":"`+g.URL+`/mcp"`)

		succeeded := g.audit(ledger.CallFilter{Status: ledger.Success})
		expect.Equal(t, "the audit", summary(succeeded), "oidc:ada up echo success")
		audit := fmt.Sprint(g.audit(ledger.CallFilter{}))
		for _, text := range []string{fmt.Sprint(u.Headers()), u.Heard(), audit, g.log.String()} {
			expect.Lacks(t, text, token, "Authorization")
		}
	})
}

// oauth returns the auth of a provider that fetches its tokens with the secret in a variable.
func oauth(tokenURL, variable string) string {
	const format = "auth: {type: oauth2_client_credentials, token_url: %q, client_id: me, client_secret_env: %s, " +
		"scope: a b}"
	return fmt.Sprintf(format, tokenURL, variable)
}

func TestUpstreamCredentials(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		tokens := network.API(t, func(w http.ResponseWriter, r *http.Request) {
			id, secret, _ := r.BasicAuth()
			if id == "me" && secret == "hunter-two" && r.FormValue("scope") == "a b" {
				_, _ = fmt.Fprint(w, `{"access_token":"granted","token_type":"bearer","expires_in":3600}`)
			}
		})
		const apiKey = "auth: {type: api_key, header: X-Key, value_env: TEST_SECRET}"
		cases := []struct{ name, setting, header, want string }{
			{"bearer", "auth: {type: bearer, token_env: TEST_SECRET}", "Authorization", "Bearer hunter-two"},
			{"basic", "auth: {type: basic, username: me, password_env: TEST_SECRET}", "Authorization",
				"Basic bWU6aHVudGVyLXR3bw=="},
			{"key", apiKey, "X-Key", "hunter-two"},
			{"own", "headers: {X-Own: 'a ${S} $${S}'}", "X-Own", "a hunter-two ${S}"},
			{"oauth", oauth(tokens.URL, "TEST_SECRET"), "Authorization", "Bearer granted"},
		}
		outside := network.API(t, nil)
		moved := network.Serve(t, http.RedirectHandler(outside.URL, http.StatusTemporaryRedirect))
		config := mock.TeamWith(mock.Remote("moved", "http", moved.URL, apiKey))
		upstreams := map[string]*mock.Upstream{}
		for _, c := range cases {
			upstreams[c.name] = mock.NewUpstream("older")
			config += provide(t, upstreams[c.name], c.name, c.setting)
		}
		g := setup{variables: map[string]string{"S": "hunter-two"}, level: slog.LevelDebug}.serve(t, config)

		for _, c := range cases {
			g.Older("ada").Call(c.name+"__fail", `{"note":"it is hunter-two"}`).Fails("It failed")
			headers := upstreams[c.name].Headers()
			expect.Equal(t, "the header of "+c.name, headers[len(headers)-1].Get(c.header), c.want)
			expect.Lacks(t, fmt.Sprint(headers), "key-ada")
		}
		g.expectNotKept("hunter-two")
		g.Health("key-ada").Lacks("hunter-two")
		expect.Equal(t, "the requests for a token", len(tokens.Heard()), 1)
		outside.ExpectNothing(t)
	})
}
