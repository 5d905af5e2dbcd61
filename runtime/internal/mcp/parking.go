package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/call"
	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/value"
)

// An older upstream asks its question in the middle of a call, and a stateless client answers by sending the call
// again. In between, the call is parked under a ticket.

const ticketPrefix = "conductor-parked:"

// callKey is what a call that answers must share with the parked one.
type callKey struct{ user, method, provider, name string }

// parkedCall runs apart from the request that began it.
type parkedCall struct {
	key       callKey
	client    *client
	cancel    context.CancelCauseFunc
	questions chan *question

	// result and err are set once done is closed.
	done   chan struct{}
	result *value.Object
	err    error
}

type question struct {
	ctx     context.Context
	call    *parkedCall
	request *value.Object
	answer  chan json.RawMessage
}

func (x *exchange) takesQuestions() bool {
	declared := value.Shallow(x.info.Capabilities)
	return (declared.Has("elicitation") || declared.Has("sampling")) && mcp.MethodRequiresNameHeader(x.method)
}

// detach starts a call that can outlast its request.
func (x *exchange) detach(c *call.Call, key callKey, to *client) *parkedCall {
	ctx, cancel := context.WithCancelCause(x.path.Working)
	p := &parkedCall{key: key, client: to, cancel: cancel, questions: make(chan *question), done: make(chan struct{})}
	to.ask = func(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
		return p.ask(ctx, x.path.Open, value.NewObject("method", method, "params", params))
	}
	go func() {
		defer x.caller.Leave()
		defer close(p.done)
		defer cancel(nil)
		p.result, p.err = run(ctx, c, to)
	}()
	return p
}

// ask hands a question to the request that awaits the call, and waits for the answer while the server is open.
func (p *parkedCall) ask(ctx, open context.Context, request *value.Object) (json.RawMessage, error) {
	q := &question{ctx: ctx, call: p, request: request, answer: make(chan json.RawMessage, 1)}
	questions := p.questions
	for {
		select {
		case questions <- q:
			questions = nil
		case answer := <-q.answer:
			return answer, nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-open.Done():
			return nil, call.ErrClosing
		}
	}
}

// await returns the call's next question, or else its result.
func (s *Server) await(ctx context.Context, p *parkedCall) (*value.Object, error) {
	select {
	case q := <-p.questions:
		return s.park(q), nil
	case <-ctx.Done():
		p.cancel(context.Cause(ctx))
	case <-p.done:
	}
	<-p.done
	return p.result, p.err
}

func (s *Server) park(q *question) *value.Object {
	ticket := ticketPrefix + rand.Text()
	s.parked.Store(ticket, q)
	context.AfterFunc(q.ctx, func() { s.parked.Delete(ticket) })
	if s.path.Ledger.Shared() {
		s.offerToReplicas(ticket, q)
	}
	return inputRequired(ticket, "question", q.request)
}

func (x *exchange) resume(ctx context.Context, ticket string, key callKey, limit time.Duration) (*value.Object, error) {
	answers := x.params.Object("inputResponses")
	found, isHere := x.parked.Load(ticket)
	if !isHere && x.path.Ledger.Shared() {
		box := x.mailbox(ticket, key)
		if offer := box.collect(ctx, offered); offer != nil {
			return box.relay(ctx, answers, limit)
		}
	}
	q, _ := found.(*question)
	if q == nil || q.call.key != key || !x.claim(ticket, q) {
		x.caller.Deny(x.subject(), nil, "its requestState is unknown")
		return nil, jsonrpc.Errorf(mcp.INVALID_PARAMS,
			"the requestState is unknown, used or expired; make the call again without it")
	}
	q.call.client.current.Store(x)
	return x.proceed(ctx, q, answers)
}

// claim uses a ticket up, and reports whether no other request had.
func (s *Server) claim(ticket string, q *question) bool { return s.parked.CompareAndDelete(ticket, q) }

// proceed gives the call its answer, or asks again if there is none.
func (s *Server) proceed(ctx context.Context, q *question, answers *value.Object) (*value.Object, error) {
	if answers.Object("question") == nil {
		return s.park(q), nil
	}
	q.answer <- answers.Raw("question")
	return s.await(ctx, q.call)
}
