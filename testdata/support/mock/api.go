package mock

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
)

// API is an HTTP API that notes what it is sent.
type API struct {
	Server
	mu    sync.Mutex
	heard []string
}

// API starts one. Without a handler, it answers with a number that a float64 cannot hold.
func (n Network) API(t testing.TB, answer http.HandlerFunc) *API {
	if answer == nil {
		answer = Always(`{"n": 9007199254740993}`)
	}
	a := &API{}
	a.Server = n.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.note(r)
		w.Header().Set("Content-Type", "application/json")
		answer(w, r)
	}))
	return a
}

// Always returns a handler that has one answer.
func Always(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

// Body returns a request's body, and leaves it to be read again.
func Body(r *http.Request) string {
	data, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(data))
	return string(data)
}

func (a *API) note(r *http.Request) {
	header := r.Header.Clone()
	for _, usual := range []string{"Accept", "Accept-Encoding", "User-Agent", "Content-Length"} {
		header.Del(usual)
	}
	parts := []string{r.Method, r.RequestURI, strings.TrimPrefix(fmt.Sprint(header), "map"), Body(r)}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.heard = append(a.heard, strings.TrimSpace(strings.Join(parts, " ")))
}

// Heard returns the requests since it was last asked, each as `METHOD URI [HEADERS] BODY`.
func (a *API) Heard() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	heard := a.heard
	a.heard = nil
	return heard
}

// Count is Heard for the number of requests with a method.
func (a *API) Count(method string) int {
	count := 0
	for _, request := range a.Heard() {
		if strings.HasPrefix(request, method+" ") {
			count++
		}
	}
	return count
}

// ExpectNothing fails the test if a request has come since the API was last asked.
func (a *API) ExpectNothing(t testing.TB) {
	t.Helper()
	if heard := a.Heard(); heard != nil {
		t.Errorf("nothing should have been sent, and this was: %q", heard)
	}
}

// Quote returns a value as JSON.
func Quote(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}
