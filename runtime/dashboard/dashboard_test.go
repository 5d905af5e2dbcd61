package dashboard

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/supervision"
	"github.com/conductor/conductor/runtime/ledger"
)

const secret = "open-sesame"

// site is a dashboard whose ledger has one pending approval.
type site struct {
	http.Handler
	t        *testing.T
	store    *ledger.Ledger
	approval string
}

func newSite(t *testing.T, base string) *site {
	store := ledger.Open(t.TempDir(), nil)
	t.Cleanup(func() { _ = store.Close() })
	asked := ledger.Approval{User: "ada", Tool: "shop__refund", Args: "{}"}
	approval, err := store.AskShowing(t.Context(), asked, asked.Details(), time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	viewer := &Viewer{Name: "eve", Decide: func(ctx context.Context, id string, grant bool) error {
		return store.Decide(ctx, id, ledger.Decision{Granted: grant, By: "eve", Via: "dashboard"})
	}}
	handler := New(Options{
		Ledger:   store,
		Base:     base,
		Runtimes: func() []*runtime.Runtime { return nil },
		SignIn: func(_ *http.Request, given string) *Viewer {
			if given != secret {
				return nil
			}
			return viewer
		},
	})
	return &site{handler, t, store, "/approvals/" + approval.ID}
}

// do answers a request such as "GET /inbox". Headers are names and values in turn.
func (s *site) do(line, bearer string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(line, " ")
	request := httptest.NewRequest(method, "http://127.0.0.1:8000"+path, nil)
	request.Header.Set("Authorization", "Bearer "+bearer)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	reply := httptest.NewRecorder()
	s.ServeHTTP(reply, request)
	return reply
}

func (s *site) expectRefusal(status int, line, bearer string, headers ...string) {
	s.t.Helper()
	reply := s.do(line, bearer, headers...)
	if reply.Code != status || strings.Contains(reply.Body.String(), "shop__refund") {
		s.t.Errorf("%s gave %d, want %d: %.200s", line, reply.Code, status, reply.Body)
	}
}

func (s *site) expectPage(path, part string) {
	s.t.Helper()
	reply := s.do("GET "+path, secret)
	if reply.Code != http.StatusOK || !strings.Contains(reply.Body.String(), part) {
		s.t.Errorf("%s gave %d, and should have %s: %s", path, reply.Code, part, reply.Body)
	}
}

func TestWhoMaySeeALocalDashboard(t *testing.T) {
	s := newSite(t, "")
	approve := s.approval + "/approve"
	s.expectRefusal(http.StatusUnauthorized, "GET /inbox", "")
	s.expectRefusal(http.StatusUnauthorized, "GET /?token=wrong", "")
	s.expectRefusal(http.StatusUnauthorized, "POST "+approve, "wrong")
	s.expectRefusal(http.StatusForbidden, "POST "+approve, secret, "Origin", "http://127.0.0.1:1")
	s.expectRefusal(http.StatusForbidden, "GET /?token="+secret, "", "Host", "evil.example")
	s.expectRefusal(http.StatusNotFound, "GET "+approve, secret)
	s.expectRefusal(http.StatusNotFound, "GET /runs/none", secret)
	s.expectRefusal(http.StatusNotFound, "GET /pages/parts.html", secret)
	s.expectPage(s.approval, "It is pending")

	cookie, _, _ := strings.Cut(s.do("GET /?token="+secret, "").Header().Get("Set-Cookie"), ";")
	if reply := s.do("GET /inbox", "", "Cookie", cookie); reply.Code != http.StatusOK {
		t.Errorf("the cookie %q gave %d", cookie, reply.Code)
	}
}

func TestAHostedDashboardDecidesAnApprovalOnce(t *testing.T) {
	s := newSite(t, "/ui")
	approve := "POST /ui" + s.approval + "/approve"
	s.expectRefusal(http.StatusUnauthorized, "GET /ui/?token="+secret, "")
	s.expectRefusal(http.StatusForbidden, approve, secret, "Sec-Fetch-Site", "same-site")
	s.expectRefusal(http.StatusConflict, "POST /ui/approvals/none/deny", secret)
	if next := s.do(approve, secret).Header().Get("Location"); next != "/ui"+s.approval {
		t.Errorf("an approval leads to %q", next)
	}
	s.expectPage("/ui"+s.approval, "Approved by eve (dashboard)")
	s.expectRefusal(http.StatusConflict, approve, secret)
}

func TestEachPageShowsItsPartOfTheLedger(t *testing.T) {
	s := newSite(t, "")
	s.store.Record(ledger.Attempt{Command: "slugify", Code: "rejected", Failed: []string{"is_short"}, Final: true})
	call := ledger.Call{User: "ada", Provider: "shop", Tool: "price", Args: `"<script>"`, Status: ledger.Failure}
	if err := errors.Join(s.store.Audit(call), s.store.Close()); err != nil {
		t.Fatal(err)
	}
	hook := &supervision.Supervisor{Ledger: s.store, Home: t.TempDir()}
	for _, event := range []string{
		`"hook_event_name":"UserPromptSubmit","prompt":"Fix the expiry"`,
		`"hook_event_name":"SubagentStart","agent_id":"a1","agent_type":"Explore"`,
		`"hook_event_name":"PostToolUse","agent_id":"a1","tool_name":"Bash","tool_input":{"command":"make docs"}`,
	} {
		hook.Hook(t.Context(), []byte(`{"session_id":"r",`+event+"}"))
	}

	s.expectPage("/", `<a href="/runs/r">Fix the expiry</a>`)
	s.expectPage("/runs/r", `<a href="/runs/r/agents/a1">Explore</a>`)
	s.expectPage("/runs/r/agents/a1", "<code>make docs</code>")
	s.expectPage("/inbox", "ada asks to call <code>shop__refund</code>")
	s.expectPage("/commands", `<a href="/commands/slugify">slugify</a>`)
	s.expectPage("/commands/slugify", "<td>is_short ")
	s.expectPage("/gateway", `<span class="alarm">1 failed</span>`)
	s.expectPage("/gateway?q=PRICE", "&lt;script&gt;")
	s.expectPage("/gateway?q=absent", "No call matches")
}
