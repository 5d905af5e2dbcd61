package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/provider"
)

const (
	// A person has this long to answer a question, which the call's time-out does not count.
	answerTime = 10 * time.Minute
	mostRounds = 32
)

// caller implements provider.Client. Its zero value is the gateway itself, which hears and answers nothing.
type caller struct {
	info provider.ClientInfo
	// current is the request that awaits the result. A stateless client makes a new one for each answer.
	current atomic.Pointer[exchange]
	ask     func(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error)
	// answersRounds is set where a provider's input_required cannot go back to the client.
	answersRounds bool

	mu     sync.Mutex
	clock  *time.Timer
	limit  time.Duration
	asking int
}

func (c *caller) Info() provider.ClientInfo { return c.info }

func (c *caller) Notify(method string, raw json.RawMessage) {
	x := c.current.Load()
	if x == nil {
		return
	}
	switch params := wire.ObjectOf(raw); mcp.MCPMethod(method) {
	case mcp.MethodNotificationProgress:
		if x.meta["progressToken"] == nil {
			return
		}
		raw = params.With("progressToken", x.meta["progressToken"]).JSON()
	case mcp.MethodNotificationMessage:
		if x.info.LogLevel == "" || slices.Index(logLevels, params.Text("level")) < slices.Index(logLevels, x.info.LogLevel) {
			return
		}
	default:
		if x.info.Stateless {
			return
		}
	}
	x.out.send(wire.Message{Method: method, Params: raw})
}

func (c *caller) can(method string, params json.RawMessage) bool {
	declared := wire.ObjectOf(c.info.Capabilities)
	switch mcp.MCPMethod(method) {
	case mcp.MethodElicitationCreate:
		modes, mode := declared.Object("elicitation"), cmp.Or(wire.ObjectOf(params).Text("mode"), "form")
		return modes[mode] != nil || mode == "form" && modes != nil && modes["url"] == nil
	case mcp.MethodSamplingCreateMessage:
		return declared["sampling"] != nil
	}
	return method == string(mcp.MethodListRoots) && declared["roots"] != nil
}

func (c *caller) Ask(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	if c.ask == nil || !c.can(method, params) {
		return nil, wire.Errorf(mcp.METHOD_NOT_FOUND, "the client does not support %.60s", method)
	}
	c.pause(1)
	defer c.pause(-1)
	ctx, done := context.WithTimeoutCause(ctx, answerTime, fmt.Errorf("no one answered within %s", answerTime))
	defer done()
	return c.ask(ctx, method, params)
}

func (c *caller) pause(change int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.asking += change; c.clock != nil && c.asking > 0 {
		c.clock.Stop()
	} else if c.clock != nil {
		c.clock.Reset(c.limit)
	}
}

// converse calls the target within its time-out. For an older client, it answers the rounds that a stateless provider asks for.
func (c *caller) converse(ctx context.Context, t target, r *provider.Request) (wire.Object, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if r.Client = c; t.timeout > 0 {
		c.limit, c.clock = t.timeout, time.AfterFunc(t.timeout, func() { cancel(fmt.Errorf("call %s timeout after %dms", r.Name, t.timeout.Milliseconds())) })
		defer c.clock.Stop()
	}
	for round := 0; ; round++ {
		raw, err := t.call(ctx, r)
		if round > 0 && errors.As(err, new(provider.Unsent)) {
			err = errors.New("the provider was lost between two rounds of the call")
		}
		result := wire.ObjectOf(raw)
		switch {
		case err != nil:
			return nil, outcomeOf(ctx, t, err)
		case result == nil:
			return nil, outcomeOf(ctx, t, errors.New("the provider's result is not a JSON object"))
		case c.info.Stateless && !c.answersRounds || result.Text("resultType") != "input_required":
			return result, nil
		case round == mostRounds:
			return nil, fmt.Errorf("the tool asked for input more than %d times", mostRounds)
		}
		questions, answers := result.Object("inputRequests"), wire.Object{}
		for _, key := range slices.Sorted(maps.Keys(questions)) {
			question := questions.Object(key)
			if answers[key], err = c.Ask(ctx, question.Text("method"), question["params"]); err != nil {
				return nil, errors.New("the tool needs an answer from the client, which gave none: " + err.Error())
			}
		}
		next := *r
		next.Params = wire.Object(r.Params).With("inputResponses", answers.JSON()).With("requestState", result["requestState"])
		r = &next
	}
}

// unanswered is the error of a call that may have changed something, and got no answer that says whether it did.
type unanswered struct{ cause string }

func (u unanswered) Error() string {
	return u.cause + "; the call may have run, and is not sent again: see what it did before you repeat it"
}

// outcomeOf words a provider's error by what is known of the call: that it was not sent, that it failed, or nothing.
func outcomeOf(ctx context.Context, t target, err error) error {
	ended := context.Cause(ctx)
	var status *remote.StatusError
	switch {
	case errors.As(err, new(provider.Unsent)) && ended != nil:
		return provider.Unsent(ended.Error() + "; the call was not sent")
	case errors.As(err, new(provider.Unsent)), errors.As(err, new(*provider.Error)):
		return err
	case t.readOnly, errors.As(err, &status) && status.Refused():
		return cmp.Or(ended, err)
	}
	return unanswered{cmp.Or(ended, err).Error()}
}
