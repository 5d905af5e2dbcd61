package gateway

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/provider"
)

const (
	// A silent stream gets a comment this often, or proxies would end it.
	keepAlive = 15 * time.Second
	// A client has this long to send a body, and to take each write.
	clientPatience = time.Minute
	// The official SDKs give these codes to faults of the transport.
	badRequest, unknownSession = -32000, -32001
)

// serveMCP checks the size, the key, the session and the rate, in that order.
func (v *visit) serveMCP() {
	limit := cmp.Or(v.config.Server.MaxArgSizeBytes, 1<<20)
	if v.r.ContentLength > limit {
		v.tooLarge(limit, v.r.ContentLength)
		return
	}
	if !v.signIn() {
		return
	}
	var m wire.Message
	var fault *provider.Error
	if v.r.Method == http.MethodPost {
		body, ok := v.readBody(limit)
		if !ok {
			return
		}
		m, fault = wire.FromClient(document.TrimMark(body))
	}
	id := v.header.Get(mcp.HeaderSessionID)
	v.session = v.sessions.find(id, v.who.id)
	fault = cmp.Or(fault, v.read(m))
	opens := !v.info.Stateless && m.Method == string(mcp.MethodInitialize) && m.ID != nil
	switch {
	case v.info.Stateless:
		v.session = nil
	case id != "" && v.session == nil && !opens:
		v.deny(v.subject(), v.params["arguments"], "the session is unknown")
		v.reject(http.StatusNotFound, nil, wire.Errorf(unknownSession, "Session not found"))
		return
	}
	if !opens && !v.withinRate() {
		return
	}
	accept := v.header.Get("Accept")
	switch takesEvents := strings.Contains(accept, "text/event-stream"); {
	case v.r.Method != http.MethodPost && (v.info.Stateless || v.r.Method != http.MethodGet && v.r.Method != http.MethodDelete):
		v.w.Header().Set("Allow", "GET, POST, DELETE")
		v.reject(http.StatusMethodNotAllowed, nil, wire.Errorf(badRequest, "Method not allowed."))
	case v.r.Method == http.MethodPost && (!takesEvents || !strings.Contains(accept, "application/json")):
		v.reject(http.StatusNotAcceptable, nil, wire.Errorf(badRequest, "Not Acceptable: Client must accept both application/json and text/event-stream"))
	case !v.info.Stateless && v.session == nil && !opens:
		v.deny(v.subject(), v.params["arguments"], "there is no session")
		v.reject(http.StatusBadRequest, nil, wire.Errorf(badRequest, "Bad Request: Server not initialized"))
	case fault != nil:
		v.deny(v.subject(), nil, "MCP error "+strconv.FormatInt(fault.Code, 10)) // its message may quote the body
		v.reject(http.StatusBadRequest, m.ID, fault)
	case v.r.Method == http.MethodDelete:
		v.sessions.remove(v.session)
	case v.r.Method == http.MethodGet && !takesEvents:
		v.reject(http.StatusNotAcceptable, nil, wire.Errorf(badRequest, "Not Acceptable: Client must accept text/event-stream"))
	case v.r.Method == http.MethodPost && (m.ID == nil || m.Method == ""):
		if v.session != nil {
			v.session.hear(m)
		}
		v.w.WriteHeader(http.StatusAccepted)
	case !v.limits.enter(v.who.id):
		v.w.Header().Set("Retry-After", "1")
		v.turnAway(http.StatusTooManyRequests, "rate_limited", fmt.Sprintf("%d requests of this user are open already", mostInFlight), map[string]int64{"limit": mostInFlight})
	default:
		defer v.limits.leave(v.who.id)
		if opens {
			v.session = v.newSession(v.credential, v.view, v.who.id)
			v.sessions.add(v.session, cmp.Or(v.config.Server.MaxSessions, 100))
			v.w.Header().Set(mcp.HeaderSessionID, v.session.id)
		}
		v.respond()
	}
}

func (v *visit) tooLarge(limit, received int64) {
	v.turnAway(http.StatusRequestEntityTooLarge, "request/too_large", fmt.Sprintf("request body exceeds limit of %d bytes", limit), map[string]int64{"limit": limit, "received": received})
}

func (v *visit) readBody(limit int64) ([]byte, bool) {
	control := http.NewResponseController(v.w)
	_ = control.SetReadDeadline(time.Now().Add(clientPatience))
	body := bytes.NewBuffer(make([]byte, 0, min(max(v.r.ContentLength, 0), 64<<10)+bytes.MinRead))
	_, err := body.ReadFrom(io.LimitReader(v.r.Body, limit+1))
	switch {
	case int64(body.Len()) > limit:
		v.tooLarge(limit, int64(body.Len()))
	case err != nil:
		v.fail(http.StatusBadRequest, "bad_request", "the body could not be read", nil)
	default:
		_ = control.SetReadDeadline(time.Time{})
		return body.Bytes(), true
	}
	return nil, false
}

// withinRate lets answers and cancellations pass, since refusing those would only keep work running.
func (v *visit) withinRate() bool {
	limit := *cmp.Or(v.who.perMinute, &v.config.Server.MaxCallsPerMinute)
	if m := v.message; limit == 0 || m.Method == "" && m.ID != nil || m.ID == nil && m.Method == string(mcp.MethodNotificationCancelled) {
		return true
	}
	wait := v.take(v.r.Context(), v.who.id, limit)
	if wait > 0 {
		v.w.Header().Set("Retry-After", strconv.Itoa(wait))
		v.turnAway(http.StatusTooManyRequests, "rate_limited", fmt.Sprintf("session exceeded %d requests/minute", limit), map[string]int64{"limit": int64(limit)})
	}
	return wait == 0
}

func (v *visit) reject(status int, id []byte, fault *provider.Error) {
	writeJSON(v.w, status, wire.Message{ID: id, Error: fault}.Append(nil))
}
