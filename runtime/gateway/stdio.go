package gateway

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
	"github.com/conductor/conductor/runtime/internal/wire"
)

// owner is the person who started the program, and needs no key.
var owner = &principal{id: "local", name: "local", viewKey: "local", local: true}

// pipe is one client on a pair of streams.
type pipe struct {
	*Gateway
	session *session
	out     *outbox
	// listening ends with the input, and calls go on.
	listening context.Context
	requests  sync.WaitGroup
	slots     chan struct{}
	greeted   sync.Once
}

// ServeStdio serves every provider to one client, with a message on each line. At the end
// of in it finishes the calls in flight; when ctx ends it cancels them. Close the gateway afterwards.
func (g *Gateway) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	settling, done := context.WithTimeout(ctx, startPatience)
	g.Settle(settling)
	done()
	buffered := bufio.NewWriterSize(out, 64<<10)
	p := &pipe{Gateway: g, session: g.newSession(credential{local: owner}, g.state.Load().viewOf(owner), owner.id), slots: make(chan struct{}, mostInFlight)}
	p.out = newOutbox("", "\n", func(frames [][]byte) error {
		for _, frame := range frames {
			_, _ = buffered.Write(frame) // Flush reports it
		}
		return buffered.Flush()
	})
	defer p.session.end()
	var deaf context.CancelFunc
	p.listening, deaf = context.WithCancel(p.session.ctx)
	// A read cannot be interrupted, so the reader is left behind when ctx ends.
	ended := make(chan error, 1)
	go func() {
		err := p.read(in)
		deaf()
		p.requests.Wait()
		p.out.close()
		ended <- err
	}()
	select {
	case err := <-ended:
		return err
	case <-p.out.gone:
	case <-ctx.Done():
	}
	p.session.end()
	select {
	case err := <-ended:
		return err
	case <-time.After(time.Second / 2): // for the last replies
		return nil
	}
}

func (p *pipe) read(in io.Reader) error {
	for lines := bufio.NewReaderSize(in, 64<<10); ; {
		line, tooLong, err := wire.ReadLine(lines, runtime.MaxInput)
		if p.out.awaitRoom(); tooLong != nil {
			p.out.send(tooLong.Refusal(runtime.MaxInput))
		} else if len(line) > 0 {
			p.take(line)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("cannot read from the client: %w", err)
		}
	}
}

func (p *pipe) take(line []byte) {
	m, fault := wire.FromClient(line)
	if fault == nil && (m.ID == nil || m.Method == "") {
		p.session.hear(m)
		return
	}
	x := &exchange{view: p.state.Load().viewOf(owner), who: owner, credential: credential{local: owner}, requestID: uuid.NewString(), session: p.session, out: p.out, deaf: p.listening.Done()}
	if fault == nil {
		fault = x.read(m)
	}
	switch method := mcp.MCPMethod(m.Method); {
	case fault != nil:
		p.out.send(wire.Message{ID: m.ID, Error: fault})
	case method == mcp.MethodInitialize || method == mcp.MethodPing || method == mcp.MethodSetLogLevel: // the next line may rely on it
		if p.out.send(x.answer(p.session.ctx)); method == mcp.MethodInitialize && !x.info.Stateless {
			p.greeted.Do(func() { p.attach(p.session.listener, x.credential, p.out, func() {}) })
		}
	case method == mcp.MethodSubscriptionsListen:
		p.start(p.listening, x)
	default:
		p.start(p.session.ctx, x)
	}
}

func (p *pipe) start(ctx context.Context, x *exchange) {
	p.slots <- struct{}{}
	ctx, done := p.session.track(ctx, x.message.ID)
	p.requests.Go(func() {
		defer func() { done(); <-p.slots }()
		if reply := x.answer(ctx); !errors.Is(context.Cause(ctx), errCancelled) {
			p.out.send(reply)
		}
	})
}
