package mcpclient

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

	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/text"
)

// streamable is the streamable HTTP transport, of either generation.
type streamable struct {
	*link
	client    *remote.Client
	sessionID atomic.Pointer[string]
	renewing  sync.Mutex
	listening sync.Once
}

func newStreamable(l *link, client *remote.Client) *streamable {
	s := &streamable{link: l, client: client}
	s.sessionID.Store(new(""))
	l.tasks.Go(s.endSession)
	return s
}

// endSession waits for the connection's end and tells the server, so that no sessions pile up there.
func (s *streamable) endSession() {
	<-s.ctx.Done()
	session := *s.sessionID.Load()
	if session == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	if reply, err := s.do(ctx, http.MethodDelete, nil, s.header(session), nil); err == nil {
		_ = reply.Body.Close()
	}
	s.client.Close()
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
	r.Header = header
	if body != nil {
		header.Set("Content-Type", "application/json")
	}
	return doFor(origin, s.client, r)
}

// renewalKey marks the context of a renewal, which must not start another.
type renewalKey struct{}

func (s *streamable) send(ctx context.Context, m jsonrpc.Message, origin *call) error {
	session := *s.sessionID.Load()
	if m.Method == string(mcp.MethodInitialize) {
		session = ""
	}
	err := s.post(ctx, m, origin, session)
	// A server that does not know the session has not run the request, so it is safe to send again.
	if errors.Is(err, errStale) && origin != nil && ctx.Value(renewalKey{}) == nil {
		err = s.postInNewSession(ctx, m, origin, session)
	}
	if err == nil && m.Method == string(mcp.MethodNotificationInitialized) {
		s.listening.Do(func() { s.tasks.Go(s.keepListening) })
	}
	return err
}

var errStale = errors.New("its server has forgotten the session")

func (s *streamable) postInNewSession(ctx context.Context, m jsonrpc.Message, origin *call, stale string) error {
	err := s.renew(ctx, stale)
	if err != nil && origin.isClients() {
		return errUnconnected
	}
	if err != nil {
		return err
	}
	return s.post(ctx, m, origin, *s.sessionID.Load())
}

// renew begins a new session, unless another call has done so meanwhile.
func (s *streamable) renew(ctx context.Context, stale string) error {
	s.renewing.Lock()
	defer s.renewing.Unlock()
	if *s.sessionID.Load() != stale {
		return nil
	}
	ctx = context.WithValue(context.WithoutCancel(ctx), renewalKey{}, true)
	ctx, cancel := context.WithTimeout(ctx, s.env.ListTimeout)
	defer cancel()
	if err := s.initialize(ctx); err != nil {
		return err
	}
	// This lists again, and has the gateway renew its subscriptions.
	s.announce(jsonrpc.Message{Method: mcp.MethodNotificationResourcesListChanged})
	return nil
}

func (s *streamable) post(ctx context.Context, m jsonrpc.Message, origin *call, session string) error {
	header := s.header(session)
	if s.stateless {
		s.mirror(header, m, origin)
	}
	// The request outlives the reply by a moment, to keep its connection.
	lasting, end := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, end)()
	defer context.AfterFunc(s.ctx, end)()
	reply, err := s.do(lasting, http.MethodPost, m.JSON(), header, origin)
	if err != nil {
		end()
		return err
	}
	defer func() { go drain(reply.Body, end) }()
	if m.Method == string(mcp.MethodInitialize) && reply.StatusCode == http.StatusOK {
		s.sessionID.Store(new(reply.Header.Get(mcp.HeaderSessionID)))
	}
	if reply.StatusCode/100 != 2 {
		return s.refusal(reply, origin, session)
	}
	if origin == nil {
		return nil
	}
	return s.awaitReply(lasting, reply, origin)
}

// awaitReply reads a response until it has the call's reply. In a session, a stream that breaks off is resumed.
func (s *streamable) awaitReply(ctx context.Context, reply *http.Response, origin *call) error {
	const pause = grace / 2
	lastEvent, err := s.consume(reply, origin)
	for lastEvent != "" && !origin.isAnswered() && !s.stateless && !errors.Is(err, errTooLarge) {
		if closesWithin(pause, ctx.Done()) {
			break
		}
		lastEvent, err = s.resume(ctx, lastEvent, origin)
	}
	if origin.isAnswered() {
		return nil
	}
	return cmp.Or(err, errors.New("its server ended the reply without a result"))
}

// drain reads the rest of a body, so that its connection can be used again.
func drain(body io.ReadCloser, end func()) {
	limit := time.AfterFunc(grace, end)
	_, _ = io.Copy(io.Discard, body)
	_ = body.Close()
	limit.Stop()
	end()
}

// mirror adds the headers that repeat parts of the body.
func (s *streamable) mirror(header http.Header, m jsonrpc.Message, origin *call) {
	header.Set(mcp.HeaderMethod, m.Method)
	if !origin.isClients() || !mcp.MethodRequiresNameHeader(mcp.MCPMethod(m.Method)) {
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

// refusal reads a response that is no success. If that holds an error for the call, the call gets it as its reply.
func (s *streamable) refusal(reply *http.Response, origin *call, session string) error {
	body, _ := remote.Read(reply.Body, 1<<20)
	m, _ := jsonrpc.FromServer(body)
	if session != "" && meansUnknownSession(reply.StatusCode, body) && !showsThatItRan(m) {
		return errStale
	}
	aboutCredentials := reply.StatusCode == http.StatusUnauthorized || reply.StatusCode == http.StatusForbidden
	if m.Error != nil && origin != nil && !aboutCredentials {
		s.deliver(jsonrpc.Message{Error: m.Error}, origin)
		return nil
	}
	return &remote.StatusError{Code: reply.StatusCode}
}

var aboutTheSession = text.Pattern(
	`(?i)session[ _-]?id|(?:invalid|unknown|no valid) session|session not found|not initialized`)

// Many servers answer 400 where the protocol says 404.
func meansUnknownSession(status int, body []byte) bool {
	return status == http.StatusNotFound || status == http.StatusBadRequest && aboutTheSession().Match(body)
}

// An error of the call's own shows that it ran, whatever it says.
func showsThatItRan(m jsonrpc.Message) bool {
	transportCodes := []int64{jsonrpc.BadRequest, jsonrpc.UnknownSession, mcp.INVALID_REQUEST}
	return m.ID != nil && m.Error != nil && !slices.Contains(transportCodes, m.Error.Code)
}

// consume reads messages until origin has its reply, and returns the id of the last event.
func (s *streamable) consume(reply *http.Response, origin *call) (lastEvent string, _ error) {
	mediaType, _, _ := mime.ParseMediaType(reply.Header.Get("Content-Type"))
	if mediaType != "text/event-stream" {
		return "", s.consumeJSON(reply.Body, origin)
	}
	for event, err := range sse.Read(reply.Body, &sse.ReadConfig{MaxEventSize: jsonrpc.MaxMessage}) {
		if errors.Is(err, bufio.ErrTooLong) {
			return "", errTooLarge
		}
		if err != nil {
			return lastEvent, err
		}
		lastEvent = event.LastEventID
		s.receive([]byte(event.Data), origin)
		if origin.isAnswered() {
			break
		}
	}
	return lastEvent, nil
}

func (s *streamable) consumeJSON(body io.Reader, origin *call) error {
	limited := &io.LimitedReader{R: body, N: jsonrpc.MaxMessage}
	dec := jsontext.NewDecoder(limited, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for !origin.isAnswered() {
		raw, err := dec.ReadValue()
		if err != nil && limited.N == 0 {
			return errTooLarge
		}
		if err != nil {
			return errors.New("its server did not answer in JSON-RPC; check the provider's url and transport")
		}
		s.receive(bytes.Clone(raw), origin)
	}
	return nil
}

// resume reads the server's own stream, or the rest of one that it closed.
func (s *streamable) resume(ctx context.Context, last string, origin *call) (string, error) {
	header := s.header(*s.sessionID.Load())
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

// keepListening keeps the stream open on which the server speaks of its own accord, if it has one.
func (s *streamable) keepListening() {
	for first := true; ; first = false {
		session := *s.sessionID.Load()
		_, err := s.resume(s.ctx, "", nil)
		refused := errors.As(err, new(*remote.StatusError))
		if refused && first || session == "" {
			return
		}
		if refused {
			_ = s.ping(s.ctx) // renews a session that is stale
		}
		if !s.afterBreak() {
			return
		}
	}
}
