package gateway

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/provider"
)

const eventStart, eventEnd = "event: message\ndata: ", "\n\n"

// respond starts a stream only when there is something to send before the reply.
func (v *visit) respond() {
	control, streaming := http.NewResponseController(v.w), false
	start := func() {
		if h := v.w.Header(); !streaming {
			h["Content-Type"], h["Cache-Control"], h["X-Accel-Buffering"] = []string{"text/event-stream"}, []string{"no-cache"}, []string{"no"}
		}
	}
	v.out = newOutbox(eventStart, eventEnd, func(frames [][]byte) error {
		start()
		streaming = true
		_ = control.SetWriteDeadline(time.Now().Add(clientPatience))
		for _, frame := range frames {
			_, _ = v.w.Write(frame) // Flush reports it
		}
		return errors.Join(control.Flush(), control.SetWriteDeadline(time.Time{}))
	})
	defer v.out.beat(keepAlive)()
	reply, wanted := v.work()
	v.out.close()
	_ = control.SetWriteDeadline(time.Now().Add(clientPatience))
	switch {
	case !streaming && v.info.Stateless:
		writeJSON(v.w, statusOf(reply.Error), reply.Framed("", ""))
	case !wanted:
		start()
	default:
		frame := reply.Framed(eventStart, eventEnd)
		if start(); !streaming {
			v.w.Header().Set("Content-Length", strconv.Itoa(len(frame)))
		}
		_, _ = v.w.Write(frame)
	}
}

// work follows each generation's rule: a stateless client cancels by hanging up, and an older one only by saying so.
func (v *visit) work() (reply wire.Message, wanted bool) {
	if v.session != nil {
		v.session.busy.Add(1)
		defer v.session.busy.Add(-1)
	}
	if v.r.Method == http.MethodPost && v.session != nil {
		ctx, done := v.session.track(v.working, v.message.ID) // a call outlasts a session that is pushed out
		defer done()
		defer context.AfterFunc(v.r.Context(), v.out.close)()
		return v.answer(ctx), !errors.Is(context.Cause(ctx), errCancelled)
	}
	until := v.working
	if v.session != nil {
		until = v.session.ctx
	}
	ctx, cancel := context.WithCancelCause(until)
	defer cancel(nil)
	defer context.AfterFunc(v.r.Context(), func() { cancel(errCancelled) })()
	if v.session == nil {
		return v.answer(ctx), true
	}
	v.out.push([]byte(":\n\n"), false) // sends the headers
	v.stream(ctx, v.session.listener)
	return wire.Message{}, false
}

func statusOf(fault *provider.Error) int {
	switch {
	case fault == errNoMethod:
		return http.StatusNotFound
	case fault != nil && fault.Code <= mcp.HEADER_MISMATCH && fault.Code >= mcp.UNSUPPORTED_PROTOCOL_VERSION:
		return http.StatusBadRequest
	}
	return http.StatusOK
}
