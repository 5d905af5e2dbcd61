package mcp

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/internal/web"
	"github.com/conductor/conductor/runtime/provider"
)

const (
	eventStart, eventEnd = "event: message\ndata: ", "\n\n"
	// A silent stream gets a comment this often, or proxies would end it.
	comment   = ":\n\n"
	keepAlive = 15 * time.Second
)

// eventStream is a response that becomes a stream only when there is something to send before the reply.
type eventStream struct {
	w       http.ResponseWriter
	control *http.ResponseController
	started bool
}

func (e *eventStream) setHeaders() {
	if !e.started {
		h := e.w.Header()
		h["Content-Type"] = []string{"text/event-stream"}
		h["Cache-Control"] = []string{"no-cache"}
		h["X-Accel-Buffering"] = []string{"no"}
	}
}

func (e *eventStream) write(frames [][]byte) error {
	e.setHeaders()
	e.started = true
	_ = e.control.SetWriteDeadline(time.Now().Add(web.ClientPatience))
	for _, frame := range frames {
		_, _ = e.w.Write(frame) // Flush reports it
	}
	return errors.Join(e.control.Flush(), e.control.SetWriteDeadline(time.Time{}))
}

func (v visit) respond() {
	events := &eventStream{w: v.W, control: http.NewResponseController(v.W)}
	v.out = newOutbox(eventStart, eventEnd, events.write)
	stop := v.out.repeat(comment, keepAlive)
	defer stop()
	reply, wanted := v.work()
	v.out.close()

	_ = events.control.SetWriteDeadline(time.Now().Add(web.ClientPatience))
	if v.info.Stateless && !events.started {
		v.WriteJSON(statusOf(reply.Error), reply.JSON())
		return
	}
	events.setHeaders()
	if !wanted {
		return
	}
	frame := reply.Framed(eventStart, eventEnd)
	if !events.started {
		v.W.Header().Set("Content-Length", strconv.Itoa(len(frame)))
	}
	_, _ = v.W.Write(frame)
}

// work follows each revision's rule: a stateless client cancels by hanging up, and an older one only by saying so.
func (v visit) work() (reply jsonrpc.Message, wanted bool) {
	if v.session == nil {
		ctx, done := v.untilHangUp(v.path.Working)
		defer done()
		return v.answer(ctx), true
	}
	v.session.busy.Add(1)
	defer v.session.busy.Add(-1)
	if v.R.Method == http.MethodGet {
		ctx, done := v.untilHangUp(v.session.ctx)
		defer done()
		v.out.push([]byte(comment), false) // sends the headers
		v.stream(ctx, v.session.listener)
		return jsonrpc.Message{}, false
	}
	ctx, done := v.session.track(v.path.Working, v.message.ID) // a call outlasts a session that is pushed out
	defer done()
	stop := context.AfterFunc(v.R.Context(), v.out.close)
	defer stop()
	reply = v.answer(ctx)
	return reply, !cancelled(ctx)
}

func (v visit) untilHangUp(parent context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(parent)
	stop := context.AfterFunc(v.R.Context(), func() { cancel(errCancelled) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// statusOf gives a stateless reply the HTTP status that its error calls for.
func statusOf(fault *provider.Error) int {
	switch {
	case fault == errNoMethod:
		return http.StatusNotFound
	case fault != nil && fault.Code <= mcp.HEADER_MISMATCH && fault.Code >= mcp.UNSUPPORTED_PROTOCOL_VERSION:
		return http.StatusBadRequest
	}
	return http.StatusOK
}
