package mock

import (
	"bufio"
	"cmp"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Stdio is the program `upstream GENERATION [noisy] [silent]`. It notes what it hears in the file $HEARD, and takes
// Records and Padding from $TOOLS and $PADDING.
func Stdio() {
	u := NewUpstream(os.Args[1])
	u.Records, _ = strconv.Atoi(os.Getenv("TOOLS"))
	u.Padding = os.Getenv("PADDING")
	if slices.Contains(os.Args, "noisy") {
		fmt.Fprint(os.Stderr, strings.Repeat("a line of noise on standard error\n", 50_000))
		fmt.Println("Starting up, and this is not JSON")
	}
	if slices.Contains(os.Args, "silent") {
		time.Sleep(time.Minute)
	}
	send := func(line string) { _, _ = os.Stdout.WriteString(line + "\n") } // a file takes one write at a time
	if u.older {
		u.streams[&send] = true
	}
	heard, _ := os.OpenFile(cmp.Or(os.Getenv("HEARD"), os.DevNull), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		_, _ = fmt.Fprintln(heard, lines.Text())
		if r := u.take(lines.Text(), nil); r != nil {
			go r.reply(send)
		}
	}
}

// ServeHTTP serves streamable HTTP, and at /sse the older HTTP+SSE.
func (u *Upstream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := Body(r)
	known := u.trackSession(w, r, body)
	switch {
	case strings.Contains(r.Header.Get("Origin"), "evil"):
		w.WriteHeader(http.StatusForbidden)
	case !known:
		w.WriteHeader(http.StatusNotFound)
	case r.Method == http.MethodGet:
		u.serveStream(w, r)
	case r.URL.Path == "/message":
		if request := u.take(body, nil); request != nil {
			u.mu.Lock()
			defer u.mu.Unlock()
			go request.reply(u.sse)
		}
	case r.Method == http.MethodPost:
		request := u.take(body, r.Context().Done())
		if request == nil {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		events := beginEvents(w)
		defer events.end()
		request.reply(events.send)
	}
}

// trackSession opens or closes a session, and reports whether the request names an open one, or none.
func (u *Upstream) trackSession(w http.ResponseWriter, r *http.Request, body string) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.headers = append(u.headers, r.Header)
	session := r.Header.Get("Mcp-Session-Id")
	known := session == "" || u.sessions[session]
	if r.Method == http.MethodDelete {
		delete(u.sessions, session)
	} else if strings.Contains(body, `"initialize"`) && u.older {
		u.opened++
		session = fmt.Sprint("s", u.opened)
		u.sessions[session] = true
		w.Header().Set("Mcp-Session-Id", session)
	}
	return known
}

func (u *Upstream) serveStream(w http.ResponseWriter, r *http.Request) {
	events := beginEvents(w)
	defer events.end()
	if r.URL.Path == "/sse" {
		u.mu.Lock()
		u.sse = events.send
		u.mu.Unlock()
		events.send("/message\nevent: endpoint")
	}
	u.subscribe(events.send, r.Context().Done())
}

// Headers returns those of each HTTP request so far.
func (u *Upstream) Headers() []http.Header {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Clone(u.headers)
}

// Sessions returns how many are open.
func (u *Upstream) Sessions() int {
	u.mu.Lock()
	defer u.mu.Unlock()
	return len(u.sessions)
}

// ForgetSessions does what a restart would.
func (u *Upstream) ForgetSessions() {
	u.mu.Lock()
	defer u.mu.Unlock()
	clear(u.sessions)
}

// eventStream drops what is sent after its handler has returned.
type eventStream struct {
	mu sync.Mutex
	w  http.ResponseWriter
}

func beginEvents(w http.ResponseWriter) *eventStream {
	w.Header().Set("Content-Type", "text/event-stream")
	w.(http.Flusher).Flush()
	return &eventStream{w: w}
}

func (s *eventStream) send(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.w != nil {
		_, _ = fmt.Fprintf(s.w, "data: %s\n\n", line)
		s.w.(http.Flusher).Flush()
	}
}

func (s *eventStream) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.w = nil
}
