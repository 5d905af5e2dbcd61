package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// tokenSource fetches tokens with OAuth's client credentials. The library's own cannot be cancelled, or told that a
// token was refused.
type tokenSource struct {
	auth      auth
	http      *http.Client
	addSecret func(token string)
	fetching  chan struct{} // a lock that a cancelled call need not wait for
	current   atomic.Pointer[oauth2.Token]
}

func newTokenSource(a auth, transport *http.Transport, addSecret func(string)) *tokenSource {
	client := &http.Client{
		Transport:     transport,
		Timeout:       30 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &tokenSource{auth: a, http: client, addSecret: addSecret, fetching: make(chan struct{}, 1)}
}

func (s *tokenSource) get(ctx context.Context) (*oauth2.Token, error) {
	select {
	case s.fetching <- struct{}{}:
		defer func() { <-s.fetching }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if token := s.current.Load(); token.Valid() {
		return token, nil
	}
	grant := clientcredentials.Config{
		ClientID:     s.auth.ClientID,
		ClientSecret: s.auth.secret(),
		TokenURL:     s.auth.TokenURL,
		Scopes:       strings.Fields(s.auth.Scope),
	}
	token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, s.http))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return nil, fmt.Errorf("the token endpoint answered %s %s; check auth.client_id and %s",
			refusal.Response.Status, refusal.ErrorCode, s.auth.ClientSecretEnv)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot get a token: %w", err)
	}
	if s.addSecret != nil {
		s.addSecret(token.AccessToken)
	}
	s.current.Store(token)
	return token, nil
}

func (s *tokenSource) forget() { s.current.Store(nil) }
