// Package dashboard shows the ledger as web pages: runs, the inbox, commands and the gateway's audit.
//
// Start at New, and at routes, which gives each address its template in pages/ and the function that loads its data.
// access.go decides who may see them.
package dashboard

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/supervision"
	"github.com/conductor/conductor/runtime/ledger"
)

// Options is what a dashboard shows, and to whom.
type Options struct {
	Ledger *ledger.Ledger
	// Base is the path that it is served under, such as /ui. With one, people sign in with a key.
	// Without, they sign in by a link, and on loopback only.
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

// before returns the row from which a page of a list goes back, or 0 for the latest.
func (v visit) before() int64 {
	row, _ := strconv.ParseInt(v.FormValue("before"), 10, 64)
	return row
}

// page is what a template is given.
type page struct {
	Title, Section, Viewer string
	// Waiting counts what waits for a person.
	Waiting int
	Data    any
}

var errNotFound = errors.New("nothing is recorded at this address")

// route is a page. Its section is the one that the menu marks.
type route struct {
	path, section, template string
	load                    func(visit) (title string, data any, err error)
}

var routes = []route{
	{"/{$}", "runs", "runs", visit.runs},
	{"/runs/{run}", "runs", "run", visit.run},
	{"/runs/{run}/agents/{agent}", "runs", "agent", visit.agent},
	{"/inbox", "inbox", "inbox", visit.inbox},
	{"/approvals/{id}", "inbox", "approval", visit.approval},
	{"/commands", "commands", "commands", visit.commands},
	{"/commands/{name}", "commands", "command", visit.command},
	{"/gateway", "gateway", "gateway", visit.gateway},
}

// New returns the dashboard's handler.
func New(o Options) http.Handler {
	s := &server{Options: o}
	s.templates = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Funcs(s.functions()).ParseFS(embedded, "pages/*.html"))
	})
	mux := http.NewServeMux()
	mux.Handle("GET "+o.Base+"/assets/", http.StripPrefix(o.Base, http.FileServerFS(embedded)))
	mux.HandleFunc("POST "+o.Base+"/sign-in", s.signIn)
	mux.HandleFunc("POST "+o.Base+"/sign-out", s.signOut)
	mux.HandleFunc("POST "+o.Base+"/approvals/{id}/{verb}", s.signedIn(visit.decide))
	for _, r := range routes {
		mux.HandleFunc("GET "+o.Base+r.path, s.signedIn(r.serve))
	}
	mux.HandleFunc("GET "+o.Base+"/", s.signedIn(func(v visit, w http.ResponseWriter) { v.fail(w, errNotFound) }))
	return s.guard(http.NewCrossOriginProtection().Handler(mux))
}

func (r route) serve(v visit, w http.ResponseWriter) {
	title, data, err := r.load(v)
	if err != nil {
		v.fail(w, err)
		return
	}
	shown := page{Title: title, Section: r.section, Viewer: v.viewer.Name, Waiting: v.waiting(), Data: data}
	v.render(w, http.StatusOK, r.template, shown)
}

func (v visit) fail(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	if errors.Is(err, errNotFound) || errors.Is(err, supervision.ErrNoRun) {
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
