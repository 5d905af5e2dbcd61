// Package dashboard shows the ledger as web pages: runs, the inbox, commands and the gateway's audit.
package dashboard

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/supervisor"
)

// Options is what a dashboard shows, and to whom.
type Options struct {
	Ledger *ledger.Ledger
	// Base is the path that it is served under, such as /ui. With one, people sign in with a key; without, by a link, and on loopback only.
	Base string
	// SignIn returns who a secret stands for, or nil.
	SignIn func(r *http.Request, secret string) *Viewer
	// Runtimes has the commands whose contracts are shown.
	Runtimes func() []*runtime.Runtime
	// Providers, if set, tells how a running gateway's providers are.
	Providers func() []Provider
}

// Viewer is someone who may see everything.
type Viewer struct {
	Name   string
	Decide func(ctx context.Context, approval string, grant bool) error
}

// Provider is the health of one.
type Provider struct {
	Name, Type, State, Error string
	Since                    time.Time
	Tools                    int
	HeldBack                 []string
}

//go:embed assets pages
var embedded embed.FS

type server struct {
	Options
	templates func() *template.Template
}

// visit is a request of someone who has signed in.
type visit struct {
	*server
	*http.Request
	viewer *Viewer
}

// page is what a template is given.
type page struct {
	Title, Section, Viewer string
	// Waiting counts what waits for a person.
	Waiting int
	Data    any
}

var errNotFound = errors.New("nothing is recorded at this address")

// New returns the dashboard's handler.
func New(o Options) http.Handler {
	s := &server{Options: o}
	s.templates = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Funcs(s.functions()).ParseFS(embedded, "pages/*.html"))
	})
	mux := http.NewServeMux()
	mux.Handle("GET "+o.Base+"/assets/", http.StripPrefix(o.Base, http.FileServerFS(embedded)))
	mux.HandleFunc("POST "+o.Base+"/sign-in", func(w http.ResponseWriter, r *http.Request) { s.admit(w, r, strings.TrimSpace(r.PostFormValue("key"))) })
	mux.HandleFunc("POST "+o.Base+"/sign-out", func(w http.ResponseWriter, r *http.Request) { s.remember(w, r, "") })
	mux.HandleFunc("POST "+o.Base+"/approvals/{id}/{verb}", s.signedIn(visit.decide))
	for path, p := range map[string]struct {
		section, template string
		load              func(visit) (title string, data any, err error)
	}{
		"/{$}": {"runs", "runs", visit.runs}, "/runs/{run}": {"runs", "run", visit.run}, "/runs/{run}/agents/{agent}": {"runs", "agent", visit.agent},
		"/inbox": {"inbox", "inbox", visit.inbox}, "/commands": {"commands", "commands", visit.commands}, "/commands/{name}": {"commands", "command", visit.command},
		"/approvals/{id}": {"inbox", "approval", visit.approval}, "/gateway": {"gateway", "gateway", visit.gateway},
		"/": {"", "", func(visit) (string, any, error) { return "", nil, errNotFound }},
	} {
		mux.HandleFunc("GET "+o.Base+path, s.signedIn(func(v visit, w http.ResponseWriter) {
			if title, data, err := p.load(v); err != nil {
				v.fail(w, err)
			} else {
				v.render(w, http.StatusOK, p.template, page{title, p.section, v.viewer.Name, v.waiting(), data})
			}
		}))
	}
	return s.guard(http.NewCrossOriginProtection().Handler(mux))
}

func (v visit) fail(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	if errors.Is(err, errNotFound) || errors.Is(err, supervisor.ErrNoRun) {
		status = http.StatusNotFound
	}
	v.render(w, status, "error", page{Title: http.StatusText(status), Viewer: v.viewer.Name, Data: err.Error()})
}

func (s *server) render(w http.ResponseWriter, status int, name string, p page) {
	var out bytes.Buffer
	if err := s.templates().ExecuteTemplate(&out, name+".html", p); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(out.Bytes())
}
