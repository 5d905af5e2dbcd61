package dashboard

import (
	"net"
	"net/http"
	"net/url"
	"strings"
)

// contentPolicy lets a page load nothing but its own script and styles.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; frame-ancestors 'none'; base-uri 'none'"

// guard sets the headers that protect a page, and keeps out a site whose name was made to lead here.
func (s *server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		if s.Base == "" && !namesLoopback(r) {
			http.Error(w, "the dashboard answers only at 127.0.0.1 or localhost", http.StatusForbidden)
			return
		}
		r.Body = http.MaxBytesReader(w, r.Body, 64<<10)
		next.ServeHTTP(w, r)
	})
}

func namesLoopback(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// cookieName has the port in it, since browsers share cookies between the ports of a host.
func cookieName(r *http.Request) string { return "conductor" + (&url.URL{Host: r.Host}).Port() }

func (s *server) signedIn(serve func(visit, http.ResponseWriter)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if token := r.URL.Query().Get("token"); token != "" && s.Base == "" {
			s.admit(w, r, token)
			return
		}
		_, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if cookie, err := r.Cookie(cookieName(r)); err == nil && secret == "" {
			secret, _ = url.QueryUnescape(cookie.Value)
		}
		viewer := s.viewer(r, secret)
		if viewer == nil {
			s.askToSignIn(w, false)
			return
		}
		serve(visit{s, r, viewer}, w)
	}
}

func (s *server) askToSignIn(w http.ResponseWriter, afterWrongSecret bool) {
	s.render(w, http.StatusUnauthorized, "sign-in", page{Title: "Sign in", Data: afterWrongSecret})
}

func (s *server) signIn(w http.ResponseWriter, r *http.Request) {
	s.admit(w, r, strings.TrimSpace(r.PostFormValue("key")))
}

func (s *server) signOut(w http.ResponseWriter, r *http.Request) { s.remember(w, r, "") }

func (s *server) viewer(r *http.Request, secret string) *Viewer {
	if secret == "" {
		return nil
	}
	return s.SignIn(r, secret)
}

func (s *server) admit(w http.ResponseWriter, r *http.Request, secret string) {
	if s.viewer(r, secret) == nil {
		s.askToSignIn(w, true)
		return
	}
	s.remember(w, r, secret)
}

// remember keeps the secret itself, so that any replica knows it and a revoked one fails at once.
// An empty one signs out.
func (s *server) remember(w http.ResponseWriter, r *http.Request, secret string) {
	cookie := &http.Cookie{
		Name:     cookieName(r),
		Value:    url.QueryEscape(secret),
		Path:     s.Base + "/",
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
		Secure:   r.TLS != nil || strings.HasPrefix(r.Header.Get("Origin"), "https:"),
	}
	if secret == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
	http.Redirect(w, r, s.Base+"/", http.StatusSeeOther)
}
