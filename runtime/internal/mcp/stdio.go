package mcp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/auth"
	"github.com/conductor/conductor/runtime/internal/call"
	"github.com/conductor/conductor/runtime/internal/inflight"
	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/provider"
)

// With this many pure calls running, the next message waits.
const mostPureCalls = 64

// pipe is one client on a pair of streams.
type pipe struct {
	*Server
	session *session
	out     *outbox
	// listening ends with the input, while calls go on.
	listening context.Context
	requests  inflight.Gate
	pure      workers
	slots     chan struct{} // for the other requests
	greeted   sync.Once
}

// ServeStdio serves the person who started the program, with a message on each line. At the end of in it finishes
// the calls in flight; when ctx ends it cancels them.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	p := &pipe{
		Server:  s,
		session: s.newSession(s.path.Caller(auth.Local), auth.LocalCredential),
		out:     newOutbox("", "\n", lineWriter(out)),
		pure:    workers{jobs: make(chan func()), left: mostPureCalls},
		slots:   make(chan struct{}, call.MostInFlight),
	}
	defer p.session.end()
	listening, endInput := context.WithCancel(p.session.ctx)
	defer endInput()
	p.listening = listening

	// A read cannot be interrupted, so the reader is left behind when ctx ends.
	ended := make(chan error, 1)
	go func() {
		err := p.read(in)
		endInput()
		p.finish()
		ended <- err
	}()
	var err error
	select {
	case err = <-ended:
	case <-p.out.gone:
		err = p.abort(ended)
	case <-ctx.Done():
		err = p.abort(ended)
	}
	if failure := p.out.failure(); failure != nil {
		return fmt.Errorf("cannot write to the client: %w", failure)
	}
	return err
}

func lineWriter(out io.Writer) func([][]byte) error {
	buffered := bufio.NewWriterSize(out, 64<<10)
	return func(lines [][]byte) error {
		for _, line := range lines {
			_, _ = buffered.Write(line) // Flush reports it
		}
		return buffered.Flush()
	}
}

// finish takes no more requests, and returns once the replies to those in flight are written.
func (p *pipe) finish() {
	<-p.requests.Close()
	p.out.close()
}

// abort cancels the calls in flight, and waits a little for them to stop their models and to reply. It returns the
// reader's error, if that has ended too.
func (p *pipe) abort(readerEnded <-chan error) error {
	inputEnded := p.listening.Err() != nil
	p.session.end()
	finished := make(chan error, 1)
	go func() {
		p.finish()
		if inputEnded {
			finished <- <-readerEnded
		}
		close(finished)
	}()
	select {
	case err := <-finished:
		return err
	case <-time.After(2 * time.Second): // the client has stopped reading
		return nil
	}
}

func (p *pipe) read(in io.Reader) error {
	lines := bufio.NewReaderSize(in, 64<<10)
	for p.session.ctx.Err() == nil {
		line, tooLong, err := jsonrpc.ReadLine(lines, runtime.MaxInput)
		p.out.awaitRoom()
		if tooLong != nil {
			const format = "the message is larger than the limit of %d MiB; split its input"
			p.refuse(tooLong.ID(), jsonrpc.Errorf(mcp.INVALID_REQUEST, format, runtime.MaxInput>>20))
		} else if len(line) > 0 {
			p.take(line)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("cannot read from the client: %w", err)
		}
	}
	return nil
}

func (p *pipe) refuse(id []byte, fault *provider.Error) {
	p.out.send(jsonrpc.Message{ID: id, Error: fault})
}

func (p *pipe) take(line []byte) {
	// Where there is no audit to mislead, a repeated key in the arguments is for the input check to name.
	m, fault := jsonrpc.FromClient(line, p.options.CommandsOnly)
	if fault != nil {
		p.refuse(m.ID, fault)
		return
	}
	if !m.IsRequest() {
		p.session.receive(m.Message, m.Params)
		return
	}
	x := &exchange{
		Server: p.Server, caller: p.path.Caller(auth.Local), credential: auth.LocalCredential,
		session: p.session, out: p.out, inputEnded: p.listening.Done(),
	}
	if !p.options.CommandsOnly {
		x.caller.RequestID = uuid.NewString()
	}
	if fault := x.read(m); fault != nil {
		p.refuse(m.ID, fault)
		return
	}
	p.schedule(x)
}

// schedule answers a request now, or has it answered beside the reading.
func (p *pipe) schedule(x *exchange) {
	local := p.options.CommandsOnly
	switch {
	case local && p.session.isRunning(x.message.ID):
		p.refuse(nil, jsonrpc.Errorf(mcp.INVALID_REQUEST, "a request with this id is still running; give each its own"))
	case x.method == mcp.MethodSubscriptionsListen:
		p.start(p.listening, x)
	case setsUp(x.method), local && x.method != mcp.MethodToolsCall:
		p.out.send(x.answer(p.session.ctx))
		if x.method == mcp.MethodInitialize && !x.info.Stateless {
			p.greeted.Do(func() { p.attach(p.session.listener, x.credential, p.out, func() {}) })
		}
	case local && x.isPureCall():
		p.pure.run(p.session.ctx, p.prepare(p.session.ctx, x))
	case local && len(p.slots) == cap(p.slots): // calls that wait for a model must never stop the reading
		const format = "%d calls are waiting for a model already; send this one again when some have ended"
		p.refuse(x.message.ID, jsonrpc.Errorf(mcp.INTERNAL_ERROR, format, cap(p.slots)))
	default:
		p.start(p.session.ctx, x)
	}
}

// setsUp is true of the requests that the next line may rely on.
func setsUp(method mcp.MCPMethod) bool {
	return method == mcp.MethodInitialize || method == mcp.MethodPing || method == mcp.MethodSetLogLevel
}

func (x *exchange) isPureCall() bool {
	route := x.caller.View.Tool(x.subject())
	return route != nil && route.Command.Pure(x.params.Raw("arguments"))
}

// start waits for a slot, and answers the request on a goroutine of its own.
func (p *pipe) start(ctx context.Context, x *exchange) {
	p.slots <- struct{}{}
	job := p.prepare(ctx, x)
	go func() {
		defer func() { <-p.slots }()
		job()
	}()
}

// prepare notes the request before it runs, so that a cancellation on the next line finds it.
func (p *pipe) prepare(ctx context.Context, x *exchange) (job func()) {
	if open := p.requests.Enter(); !open {
		return func() {}
	}
	ctx, done := p.session.track(ctx, x.message.ID)
	return func() {
		defer p.requests.Leave()
		reply := x.answer(ctx)
		wanted := !cancelled(ctx)
		done() // before the reply, upon which the client may use the id again
		if wanted {
			p.out.reply(reply)
		}
	}
}
