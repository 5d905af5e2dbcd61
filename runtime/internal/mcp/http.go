package mcp

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/internal/web"
	"github.com/conductor/conductor/runtime/provider"
)

// visit is an exchange over HTTP.
type visit struct {
	*exchange
	*web.Visit
}

// ServeVisit serves one request to /mcp. It checks the size, the key, the session and the rate, in that order.
func (s *Server) ServeVisit(w *web.Visit) {
	if !w.CheckSize(w.R.ContentLength) || !w.SignIn() {
		return
	}
	var message jsonrpc.ClientMessage
	var fault *provider.Error
	if w.R.Method == http.MethodPost {
		body, ok := w.ReadBody()
		if !ok {
			return
		}
		message, fault = jsonrpc.FromClient(document.TrimMark(body), false)
	}
	v := visit{&exchange{Server: s, caller: w.Caller, credential: w.Credential, header: w.R.Header}, w}
	sessionID := v.header.Get(mcp.HeaderSessionID)
	v.session = s.sessions.find(sessionID, w.Caller.User.ID)
	if misfit := v.read(message); fault == nil {
		fault = misfit
	}
	w.Subject, w.Arguments = v.subject(), v.params.Raw("arguments")
	if v.info.Stateless {
		v.session = nil
	}
	if sessionID != "" && v.lacksSession() {
		w.Deny("the session is unknown")
		v.reject(http.StatusNotFound, jsonrpc.Errorf(jsonrpc.UnknownSession, "Session not found"))
		return
	}
	if v.countsForRate() && !w.CheckRate() {
		return
	}
	if v.checkRequest(fault) {
		v.serve()
	}
}

func (v visit) opensSession() bool {
	return !v.info.Stateless && v.method == mcp.MethodInitialize && v.message.ID != nil
}

func (v visit) lacksSession() bool { return !v.info.Stateless && v.session == nil && !v.opensSession() }

// countsForRate lets answers and cancellations pass, since refusing those would only keep work running.
func (v visit) countsForRate() bool {
	isAnswer := v.method == "" && v.message.ID != nil
	isCancellation := v.method == mcp.MethodNotificationCancelled && v.message.ID == nil
	return !isAnswer && !isCancellation && !v.opensSession()
}

// checkRequest reports whether the request is one that the transport allows. If not, it has replied.
func (v visit) checkRequest(fault *provider.Error) bool {
	method, accept := v.R.Method, v.header.Get("Accept")
	takesEvents, takesJSON := strings.Contains(accept, "text/event-stream"), strings.Contains(accept, "application/json")
	forSession := !v.info.Stateless && (method == http.MethodGet || method == http.MethodDelete)
	refuse := func(status int, message string) { v.reject(status, jsonrpc.Errorf(jsonrpc.BadRequest, "%s", message)) }
	switch {
	case method != http.MethodPost && !forSession:
		v.W.Header().Set("Allow", "GET, POST, DELETE")
		refuse(http.StatusMethodNotAllowed, "Method not allowed.")
	case method == http.MethodPost && (!takesEvents || !takesJSON):
		refuse(http.StatusNotAcceptable, "Not Acceptable: Client must accept both application/json and text/event-stream")
	case v.lacksSession():
		v.Deny("there is no session")
		refuse(http.StatusBadRequest, "Bad Request: Server not initialized")
	case fault != nil:
		v.Caller.Deny(v.Subject, nil, "MCP error "+strconv.FormatInt(fault.Code, 10)) // its message may quote the body
		v.WriteJSON(http.StatusBadRequest, jsonrpc.Message{ID: v.message.ID, Error: fault}.JSON())
	case method == http.MethodGet && !takesEvents:
		refuse(http.StatusNotAcceptable, "Not Acceptable: Client must accept text/event-stream")
	default:
		return true
	}
	return false
}

func (v visit) reject(status int, fault *provider.Error) {
	v.WriteJSON(status, jsonrpc.Message{Error: fault}.JSON())
}

func (v visit) serve() {
	if v.R.Method == http.MethodDelete {
		v.sessions.remove(v.session)
		return
	}
	if v.R.Method == http.MethodPost && !v.message.IsRequest() {
		if v.session != nil {
			v.session.receive(v.message, v.params)
		}
		v.W.WriteHeader(http.StatusAccepted)
		return
	}
	if entered := v.Enter(); !entered {
		return
	}
	defer v.Caller.Leave()
	if v.opensSession() {
		v.session = v.newSession(v.Caller, v.Credential)
		v.sessions.add(v.session, v.Settings.MaxSessions)
		v.W.Header().Set(mcp.HeaderSessionID, v.session.id)
	}
	v.respond()
}
