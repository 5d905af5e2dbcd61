package call

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/conductor/conductor/runtime/internal/providers/source"
	"github.com/conductor/conductor/runtime/provider"
)

// AnswerTime is how long a person has to answer a question. The call's time-out does not count it.
const AnswerTime = 10 * time.Minute

// Client is the caller's side of a call, as its door reaches it.
type Client interface {
	provider.Client
	// Can reports whether Ask could put such a request.
	Can(method string, params json.RawMessage) bool
	// Confirm puts the question of a pending approval to the caller's person, if there is a way to.
	Confirm(ctx context.Context, approvalID, question string) Answer
}

// Answer is what a person said to an approval.
type Answer struct {
	// Given is not set if they were not asked, or said neither yes nor no.
	Given, Yes bool
	// Via says how they were asked.
	Via string
}

// Terminal is the client of a command line. Its function asks the person there; a nil one has no one to ask.
type Terminal struct {
	source.NoClient
	Question func(ctx context.Context, question string) (yes bool, _ error)
	User     string
}

// Info implements Client.
func (t Terminal) Info() provider.ClientInfo { return provider.ClientInfo{User: t.User} }

// Can implements Client.
func (Terminal) Can(string, json.RawMessage) bool { return false }

// Confirm implements Client.
func (t Terminal) Confirm(ctx context.Context, _, question string) Answer {
	if t.Question == nil {
		return Answer{}
	}
	yes, err := t.Question(ctx, question)
	return Answer{Given: err == nil, Yes: yes, Via: "terminal"}
}

// withoutNotifications is the client of a command's call of a tool, whose progress is not the command's.
type withoutNotifications struct{ Client }

func (withoutNotifications) Notify(string, json.RawMessage) {}

// timedClient stops the call's clock while a person is asked, and gives them AnswerTime.
type timedClient struct {
	Client
	clock *clock
}

func (c *Call) timedClient() Client { return timedClient{c.Client, &c.clock} }

func (c timedClient) Ask(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	if !c.Can(method, params) {
		return source.NoClient{}.Ask(ctx, method, params)
	}
	ctx, done := c.awaitPerson(ctx)
	defer done()
	return c.Client.Ask(ctx, method, params)
}

func (c timedClient) Confirm(ctx context.Context, approvalID, question string) Answer {
	ctx, done := c.awaitPerson(ctx)
	defer done()
	return c.Client.Confirm(ctx, approvalID, question)
}

func (c timedClient) awaitPerson(ctx context.Context) (_ context.Context, done func()) {
	c.clock.pause()
	ctx, cancel := context.WithTimeoutCause(ctx, AnswerTime, fmt.Errorf("no one answered within %s", AnswerTime))
	return ctx, func() {
		cancel()
		c.clock.resume()
	}
}

// clock is a call's time-out. It starts afresh after a pause. Until it is started, pauses do nothing.
type clock struct {
	mu     sync.Mutex
	timer  *time.Timer
	limit  time.Duration
	pauses int
}

func (c *clock) start(ctx context.Context, limit time.Duration, name string) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	c.limit = limit
	c.timer = time.AfterFunc(limit, func() {
		cancel(fmt.Errorf("call %s timeout after %dms", name, limit.Milliseconds()))
	})
	return ctx, func() {
		c.timer.Stop()
		cancel(nil)
	}
}

func (c *clock) pause() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pauses++
	if c.timer != nil {
		c.timer.Stop()
	}
}

func (c *clock) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pauses--
	if c.timer != nil && c.pauses == 0 {
		c.timer.Reset(c.limit)
	}
}
