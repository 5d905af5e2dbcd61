package upstream

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/tmaxmax/go-sse"

	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/wire"
)

// streamable is the streamable HTTP transport, of either generation.
type streamable struct {
	*link
	client   *remote.Client
	id       atomic.Pointer[string] // of the session
	renewing sync.Mutex
	standing sync.Once
}

func (s *streamable) sibling(l *link) transport {
	t := &streamable{link: l, client: s.client}
	t.id.Store(new(""))
	l.tasks.Go(t.leave)
	return t
}

// leave ends the session, so that none piles up at the server.
func (s *streamable) leave() {
	if <-s.ctx.Done(); *s.id.Load() != "" {
		ctx, done := context.WithTimeout(context.Background(), grace)
		defer done()
		if reply, err := s.do(ctx, http.MethodDelete, nil, s.header(*s.id.Load()), nil); err == nil {
			_ = reply.Body.Close()
		}
		s.client.Close()
	}
}

func (s *streamable) header(session string) http.Header {
	header := http.Header{"Accept": {"application/json, text/event-stream"}}
	if s.stateless {
		header.Set(mcp.HeaderProtocolVersion, mcp.ProtocolVersion20260728)
	} else if version := s.hello.Load().Text("protocolVersion"); version != "" {
		header.Set(mcp.HeaderProtocolVersion, version)
	}
	if session != "" {
		header.Set(mcp.HeaderSessionID, session)
	}
	return header
}

// do is given the call that the body makes, if any.
func (s *streamable) do(
	ctx context.Context, method string, body []byte, header http.Header, origin *call,
) (*http.Response, error) {
	r, err := http.NewRequestWithContext(ctx, method, s.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if r.Header = header; body != nil {
		header.Set("Content-Type", "application/json")
	}
	return doFor(origin, s.client, r)
}

type renewalKey struct{}

func (s *streamable) send(ctx context.Context, m wire.Message, origin *call) error {
	session := *s.id.Load()
	if m.Method == string(mcp.MethodInitialize) {
		session = ""
	}
	err := s.post(ctx, m, origin, session)
	// A server that does not know the session has not run the request, so it is safe to send again.
	if errors.Is(err, errStale) && origin != nil && ctx.Value(renewalKey{}) == nil {
		if err = s.renew(ctx, session); err == nil {
			err = s.post(ctx, m, origin, *s.id.Load())
		} else if origin.isClients() {
			err = errUnconnected
		}
	}
	if err == nil && m.Method == string(mcp.MethodNotificationInitialized) {
		s.standing.Do(func() { s.tasks.Go(s.stand) })
	}
	return err
}

var aboutTheSession = text.Pattern(`(?i)session[ _-]?id|(?:invalid|unknown|no valid) session|session not found|not initialized`)

var errStale = errors.New("its server has forgotten the session")

func (s *streamable) renew(ctx context.Context, stale string) error {
	s.renewing.Lock()
	defer s.renewing.Unlock()
	if *s.id.Load() != stale {
		return nil
	}
	ctx, done := context.WithTimeout(context.WithValue(context.WithoutCancel(ctx), renewalKey{}, true), s.Patience)
	defer done()
	err := s.initialize(ctx)
	if err == nil {
		s.announce(wire.Message{Method: mcp.MethodNotificationResourcesListChanged}) // lists again, and has the subscriptions renewed
	}
	return err
}

func (s *streamable) post(ctx context.Context, m wire.Message, origin *call, session string) error {
	header := s.header(session)
	if s.stateless {
		s.mirror(header, m, origin)
	}
	// The request outlives the reply by a moment, to keep its connection.
	lasting, end := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, end)()
	defer context.AfterFunc(s.ctx, end)()
	reply, err := s.do(lasting, http.MethodPost, m.Framed("", ""), header, origin)
	if err != nil {
		end()
		return err
	}
	defer func() { go drain(reply.Body, end) }()
	if m.Method == string(mcp.MethodInitialize) && reply.StatusCode == http.StatusOK {
		s.id.Store(new(reply.Header.Get(mcp.HeaderSessionID)))
	}
	if reply.StatusCode/100 != 2 {
		return s.refusal(reply, origin, session)
	} else if origin == nil {
		return nil
	}
	last, err := s.consume(reply, origin)
	for last != "" && origin.reply.Load() == nil && !s.stateless && !errors.Is(err, errTooLarge) && !within(grace/2, lasting.Done()) {
		last, err = s.resume(lasting, last, origin)
	}
	if origin.reply.Load() != nil {
		return nil
	}
	return cmp.Or(err, errors.New("its server ended the reply without a result"))
}

func drain(body io.ReadCloser, end func()) {
	limit := time.AfterFunc(grace, end)
	_, _ = io.Copy(io.Discard, body)
	_, _ = body.Close(), limit.Stop()
	end()
}

// mirror adds the headers that repeat parts of the body.
func (s *streamable) mirror(header http.Header, m wire.Message, origin *call) {
	header.Set(mcp.HeaderMethod, m.Method)
	if origin == nil || origin.from == nil || !mcp.MethodRequiresNameHeader(mcp.MCPMethod(m.Method)) {
		return
	}
	name, _ := mcp.EncodeHeaderValue(origin.from.Name)
	header.Set(mcp.HeaderName, name)
	if tool := (*s.mirrored.Load())[origin.from.Name]; tool != nil && m.Method == string(mcp.MethodToolsCall) {
		for key, text := range mcp.GenerateParamHeaders(tool, m.Params) {
			header.Set(key, text)
		}
	}
}

func (s *streamable) refusal(reply *http.Response, origin *call, session string) error {
	body, _ := remote.Read(reply.Body, 1<<20)
	m, _ := wire.FromServer(body)
	// Many servers answer 400 where the protocol says 404. An error of the call's own shows that it ran, whatever it says.
	const badRequest, unknownSession = -32000, -32001
	ran := m.ID != nil && m.Error != nil && !slices.Contains([]int64{badRequest, unknownSession, mcp.INVALID_REQUEST}, m.Error.Code)
	if session != "" && !ran && (reply.StatusCode == http.StatusNotFound || reply.StatusCode == http.StatusBadRequest && aboutTheSession().Match(body)) {
		return errStale
	}
	if m.Error != nil && origin != nil && reply.StatusCode != http.StatusUnauthorized && reply.StatusCode != http.StatusForbidden {
		m.ID = nil
		s.receive(m.Append(nil), origin)
		return nil
	}
	return &remote.StatusError{Code: reply.StatusCode}
}

// consume reads messages until origin has its reply, and returns the id of the last event.
func (s *streamable) consume(reply *http.Response, origin *call) (last string, _ error) {
	answered := func() bool { return origin != nil && origin.reply.Load() != nil }
	if kind, _, _ := mime.ParseMediaType(reply.Header.Get("Content-Type")); kind == "text/event-stream" {
		for event, err := range sse.Read(reply.Body, &sse.ReadConfig{MaxEventSize: wire.MaxMessage}) {
			if errors.Is(err, bufio.ErrTooLong) {
				return "", errTooLarge
			} else if err != nil {
				return last, err
			}
			last = event.LastEventID
			if s.receive([]byte(event.Data), origin); answered() {
				break
			}
		}
		return last, nil
	}
	body := &io.LimitedReader{R: reply.Body, N: wire.MaxMessage}
	for dec := jsontext.NewDecoder(body, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); !answered(); {
		raw, err := dec.ReadValue()
		if err != nil && body.N == 0 {
			return "", errTooLarge
		} else if err != nil {
			return "", errors.New("its server did not answer in JSON-RPC; check the provider's url and transport")
		}
		s.receive(bytes.Clone(raw), origin)
	}
	return "", nil
}

// resume reads the server's own stream, or the rest of one that it closed.
func (s *streamable) resume(ctx context.Context, last string, origin *call) (string, error) {
	header := s.header(*s.id.Load())
	if last != "" {
		header.Set(mcp.HeaderLastEventID, last)
	}
	reply, err := s.do(ctx, http.MethodGet, nil, header, nil)
	if err != nil {
		return "", err
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode != http.StatusOK {
		return "", &remote.StatusError{Code: reply.StatusCode, Resuming: true}
	}
	next, err := s.consume(reply, origin)
	return cmp.Or(next, last), err
}

// stand keeps the stream open on which the server speaks of its own accord, if it has one.
func (s *streamable) stand() {
	for opened := false; ; opened = true {
		session := *s.id.Load()
		_, err := s.resume(s.ctx, "", nil)
		refusal := (*remote.StatusError)(nil)
		if errors.As(err, &refusal) && !opened || session == "" {
			return
		}
		if refusal != nil {
			_ = s.ping(s.ctx) // renews a session that is stale
		}
		if !s.recheck() {
			return
		}
	}
}
