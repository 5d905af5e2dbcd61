package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/wire"
)

// session is a client that began with initialize, or any client on standard input.
type session struct {
	id, user string
	ctx      context.Context
	end      context.CancelFunc
	*listener
	used atomic.Int64 // in Unix nanoseconds
	busy atomic.Int32

	mu           sync.Mutex
	capabilities json.RawMessage
	logLevel     string
	requests     map[string]*context.CancelCauseFunc
	questions    map[string]chan wire.Message
	asked        int
}

func (g *Gateway) newSession(c credential, v *view, user string) *session {
	s := &session{id: uuid.NewString(), user: user, logLevel: "debug", requests: map[string]*context.CancelCauseFunc{}, questions: map[string]chan wire.Message{}}
	s.ctx, s.end = context.WithCancel(g.working)
	s.listener = &listener{credential: c, seen: v, wants: [kinds]bool{true, true, true, true}}
	s.used.Store(time.Now().UnixNano())
	g.listeners.add(s.listener)
	context.AfterFunc(s.ctx, func() { g.dismiss(s.listener) })
	return s
}

var errCancelled = errors.New("cancelled by the client")

// track lets a later message cancel a request.
func (s *session) track(ctx context.Context, id json.RawMessage) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests[string(id)] = &cancel
	return ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if cancel(nil); s.requests[string(id)] == &cancel {
			delete(s.requests, string(id))
		}
	}
}

// hear takes a notification, or the reply to a question.
func (s *session) hear(m wire.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m.Method == string(mcp.MethodNotificationCancelled) {
		if cancel := s.requests[string(wire.ObjectOf(m.Params)["requestId"])]; cancel != nil {
			(*cancel)(errCancelled)
		}
	} else if waiting := s.questions[string(m.ID)]; waiting != nil && m.Method == "" {
		delete(s.questions, string(m.ID))
		waiting <- m
	}
}

// ask sends a request on a call's stream, and waits for the reply.
func (x *exchange) ask(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	s, out := x.session, x.out
	waiting := make(chan wire.Message, 1)
	s.mu.Lock()
	s.asked++
	id := strconv.Itoa(s.asked)
	s.questions[id] = waiting
	s.mu.Unlock()
	out.send(wire.Message{ID: []byte(id), Method: method, Params: params})
	select {
	case m := <-waiting:
		if m.Error != nil {
			return nil, m.Error
		}
		return m.Result, nil
	case <-ctx.Done():
	case <-out.gone:
	case <-x.deaf:
	}
	s.hear(wire.Message{ID: []byte(id)})
	out.send(wire.Message{Method: string(mcp.MethodNotificationCancelled), Params: wire.Object{"requestId": []byte(id)}.JSON()})
	return nil, cmp.Or(context.Cause(ctx), errors.New("the client has gone"))
}
