package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/auth"
	"github.com/conductor/conductor/runtime/internal/call"
	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/value"
)

// session is a client that began with initialize, or any client on standard input.
type session struct {
	id, user string
	ctx      context.Context
	end      context.CancelFunc
	listener *listener
	used     atomic.Int64 // in Unix nanoseconds
	busy     atomic.Int32

	mu           sync.Mutex
	capabilities json.RawMessage
	logLevel     string
	// requests are the client's that are running, and questions the server's that await a reply. Both are by id.
	requests  map[string]*context.CancelCauseFunc
	questions map[string]chan jsonrpc.Message
	asked     int
}

func (s *Server) newSession(caller *call.Caller, credential auth.Credential) *session {
	one := &session{
		id: uuid.NewString(), user: caller.User.ID, logLevel: "debug",
		listener:  &listener{credential: credential, seen: caller.View, wants: s.lists()},
		requests:  map[string]*context.CancelCauseFunc{},
		questions: map[string]chan jsonrpc.Message{},
	}
	one.ctx, one.end = context.WithCancel(s.path.Working)
	one.used.Store(time.Now().UnixNano())
	s.listeners.add(one.listener)
	context.AfterFunc(one.ctx, func() { s.dismiss(one.listener) })
	return one
}

// declared returns what the client has said of itself so far.
func (s *session) declared() (capabilities json.RawMessage, logLevel string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.capabilities, s.logLevel
}

var errCancelled = errors.New("cancelled by the client")

// cancelled reports whether the client has said that it wants no reply.
func cancelled(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errCancelled) }

// track lets a later message cancel a request.
func (s *session) track(ctx context.Context, id json.RawMessage) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	key := string(id)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests[key] = &cancel
	return ctx, func() {
		cancel(nil)
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.requests[key] == &cancel { // the client may have used the id again
			delete(s.requests, key)
		}
	}
}

func (s *session) isRunning(id json.RawMessage) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[string(id)] != nil
}

// receive takes a notification, or the reply to a question.
func (s *session) receive(m jsonrpc.Message, params *value.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch mcp.MCPMethod(m.Method) {
	case mcp.MethodNotificationCancelled:
		id := string(params.Raw("requestId"))
		if cancel := s.requests[id]; cancel != nil {
			delete(s.requests, id)
			(*cancel)(errCancelled)
		}
	case "":
		if waiting := s.questions[string(m.ID)]; waiting != nil {
			delete(s.questions, string(m.ID))
			waiting <- m
		}
	}
}

func (s *session) newQuestion() (id json.RawMessage, reply <-chan jsonrpc.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked++
	key := strconv.Itoa(s.asked)
	s.questions[key] = make(chan jsonrpc.Message, 1)
	return json.RawMessage(key), s.questions[key]
}

func (s *session) dropQuestion(id json.RawMessage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.questions, string(id))
}

// ask sends a request on a call's stream, and waits for the reply.
func (x *exchange) ask(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	id, reply := x.session.newQuestion()
	x.out.send(jsonrpc.Message{ID: id, Method: method, Params: params})
	select {
	case m := <-reply:
		if m.Error != nil {
			return nil, m.Error
		}
		return m.Result, nil
	case <-ctx.Done():
	case <-x.out.gone:
	case <-x.inputEnded:
	}
	x.session.dropQuestion(id)
	x.out.send(jsonrpc.Message{
		Method: string(mcp.MethodNotificationCancelled), Params: value.NewObject("requestId", id).JSON(),
	})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, errors.New("the client has gone")
}
