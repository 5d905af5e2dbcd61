package server

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/offer"
	"github.com/conductor/conductor/runtime/internal/wire"
)

const (
	// With this many pure calls running, the next message waits.
	maxPureCalls = 64
	// Calls that wait for a model must never stop the reading, so past this many they are refused.
	maxSlowCalls = 1024
)

// connection is one client on a pair of streams. The library's own stdio
// transport has at most 100 workers, no size limit, and cancels calls at EOF.
type connection struct {
	*Server
	pure          workers
	slow          chan struct{}
	calls, others sync.WaitGroup
	cancels       sync.Map // by request id
	fail          context.CancelCauseFunc

	writing sync.Mutex
	waiting atomic.Int32
	out     *bufio.Writer
}

var errCancelled = errors.New("cancelled by the client")

// ServeStdio serves one client, with a message on each line. At the end of in
// it finishes the calls in flight; when ctx ends it cancels them.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	session := mcpserver.NewInProcessSession(mcpserver.GenerateInProcessSessionID(), nil)
	if err := s.mcp.RegisterSession(ctx, session); err != nil {
		return err
	}
	defer s.mcp.UnregisterSession(ctx, session.SessionID())
	ctx, fail := context.WithCancelCause(s.mcp.WithContext(ctx, session))
	defer fail(nil)
	c := &connection{
		Server: s, fail: fail, out: bufio.NewWriterSize(out, 64<<10),
		pure: workers{make(chan func()), maxPureCalls}, slow: make(chan struct{}, maxSlowCalls),
	}
	c.others.Go(func() { c.forward(ctx, session.ClientNotifications()) })
	// A read cannot be interrupted, so the reader is left behind when ctx ends.
	var reading sync.Mutex
	ended := make(chan error, 1)
	go func() { ended <- c.read(ctx, in, &reading) }()
	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		reading.Lock()
		defer reading.Unlock()
		c.calls.Wait()
		fail(nil)
		c.others.Wait()
	}()
	<-ctx.Done()
	select {
	case <-drained:
	case <-time.After(2 * time.Second): // the client has stopped reading
	}
	if cause := context.Cause(ctx); errors.Is(cause, errOutput) {
		return cause
	}
	return err
}

func (c *connection) forward(ctx context.Context, notifications <-chan mcp.JSONRPCNotification) {
	for {
		select {
		case n := <-notifications:
			c.write(append(wire.JSON(n), '\n'))
		case <-ctx.Done():
			return
		}
	}
}

func (c *connection) read(ctx context.Context, in io.Reader, reading *sync.Mutex) error {
	lines := bufio.NewReaderSize(in, 64<<10)
	for {
		line, tooLong, err := wire.ReadLine(lines, runtime.MaxInput)
		reading.Lock()
		switch {
		case ctx.Err() != nil:
			err = io.EOF
		case tooLong != nil:
			c.write(tooLong.Refusal(runtime.MaxInput).Framed("", "\n"))
		case len(line) > 0:
			c.dispatch(ctx, line)
		}
		reading.Unlock()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("cannot read from the client: %w", err)
		}
	}
}

func (c *connection) dispatch(ctx context.Context, line []byte) {
	m, err := scan(line)
	switch {
	case errors.Is(err, wire.ErrNotObject):
		c.refuse(nil, mcp.INVALID_REQUEST, err.Error())
	case errors.Is(err, errMethod):
		c.refuse(wire.SkeletonOf(line).ID(), mcp.INVALID_REQUEST, err.Error())
	case err != nil:
		c.refuse(wire.SkeletonOf(line).ID(), mcp.PARSE_ERROR, err.Error())
	case m.method == string(mcp.MethodNotificationCancelled):
		if cancel, ok := c.cancels.LoadAndDelete(m.cancels); ok {
			(*cancel.(*context.CancelCauseFunc))(errCancelled)
		}
	case m.method != "" && m.id != "" && c.inFlight(m.id):
		c.refuse(nil, mcp.INVALID_REQUEST, "a request with this id is still running; give each its own")
	case m.method == string(mcp.MethodSubscriptionsListen):
		go c.prepare(ctx, m, &c.others, func() {})()
	case m.method != string(mcp.MethodToolsCall):
		c.write(c.answer(ctx, m))
	case offer.NeedsNoModel(c.current.Load().Runtime, m.tool, m.arguments):
		c.pure.run(ctx, c.prepare(ctx, m, &c.calls, func() {}))
	default:
		select {
		case c.slow <- struct{}{}:
			go c.prepare(ctx, m, &c.calls, func() { <-c.slow })()
		default:
			c.refuse(wire.SkeletonOf(line).ID(), mcp.INTERNAL_ERROR, fmt.Sprintf("%d calls are waiting for a model already; send this one again when some have ended", maxSlowCalls))
		}
	}
}

func (c *connection) inFlight(id string) bool {
	_, running := c.cancels.Load(id)
	return running
}

// prepare notes the request before it runs, so that a cancellation on the next line finds it.
func (c *connection) prepare(ctx context.Context, m message, group *sync.WaitGroup, done func()) (run func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	c.cancels.Store(m.id, &cancel)
	group.Add(1)
	return func() {
		defer group.Done()
		defer done()
		defer cancel(nil)
		reply := c.answer(ctx, m)
		if c.cancels.CompareAndDelete(m.id, &cancel); !errors.Is(context.Cause(ctx), errCancelled) {
			c.write(reply)
		}
	}
}

func (c *connection) refuse(id json.RawMessage, code int64, reason string) {
	c.write(wire.Message{ID: id, Error: wire.Errorf(code, "%s", reason)}.Framed("", "\n"))
}

var errOutput = errors.New("cannot write to the client")

// write leaves the flush to the next writer if one is waiting.
func (c *connection) write(line []byte) {
	c.waiting.Add(1)
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.out.Write(line)
	if c.waiting.Add(-1) == 0 && err == nil {
		err = c.out.Flush()
	}
	if err != nil {
		c.fail(fmt.Errorf("%w: %w", errOutput, err))
	}
}
