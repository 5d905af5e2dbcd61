package remote

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
)

func get(t *testing.T, c *Client, address string) (status int, body string) {
	t.Helper()
	r, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	reply, err := c.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = reply.Body.Close() }()
	data, _ := io.ReadAll(reply.Body)
	return reply.StatusCode, string(data)
}

func echoCredentials(w http.ResponseWriter, r *http.Request) {
	_, _ = io.WriteString(w, r.Header.Get("Authorization"))
}

func TestCredentialsStayAtTheirOrigin(t *testing.T) {
	t.Setenv("TOKEN", "abc")
	other := httptest.NewServer(http.HandlerFunc(echoCredentials))
	defer other.Close()
	routes := http.NewServeMux()
	routes.HandleFunc("/", echoCredentials)
	routes.Handle("/moved", http.RedirectHandler("/", http.StatusFound))
	routes.Handle("/away", http.RedirectHandler(other.URL, http.StatusFound))
	own := httptest.NewServer(routes)
	defer own.Close()
	c, err := NewClient(own.URL, Access{Auth: auth{Type: "bearer", TokenEnv: "TOKEN"}}, nil)
	if err != nil {
		t.Fatal(err)
	}

	if _, got := get(t, c, own.URL+"/moved"); got != "Bearer abc" {
		t.Errorf("its own origin got %q", got)
	}
	if status, _ := get(t, c, own.URL+"/away"); status != http.StatusFound {
		t.Errorf("a redirect to another origin ended in %d", status)
	}
	if _, got := get(t, c, other.URL); got != "" {
		t.Errorf("another origin got %q", got)
	}
}

func TestATokenIsKeptUntilItIsRefused(t *testing.T) {
	t.Setenv("SECRET", "abc")
	var issued atomic.Int64
	routes := http.NewServeMux()
	routes.HandleFunc("/", echoCredentials)
	routes.HandleFunc("/refuse", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	routes.HandleFunc("/token", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"access_token": "t%d", "expires_in": 3600}`, issued.Add(1))
	})
	server := httptest.NewServer(routes)
	defer server.Close()
	var secrets []string
	grant := auth{Type: clientCredentials, TokenURL: server.URL + "/token", ClientID: "c", ClientSecretEnv: "SECRET"}
	c, err := NewClient(server.URL, Access{Auth: grant}, func(token string) { secrets = append(secrets, token) })
	if err != nil {
		t.Fatal(err)
	}

	var got []string
	for _, path := range []string{"/", "/", "/refuse", "/"} {
		_, body := get(t, c, server.URL+path)
		got = append(got, body)
	}
	if !slices.Equal(got, []string{"Bearer t1", "Bearer t1", "", "Bearer t2"}) {
		t.Errorf("the server got %q", got)
	}
	if !slices.Equal(secrets, []string{"t1", "t2"}) {
		t.Errorf("the gateway was told of %q", secrets)
	}
}
