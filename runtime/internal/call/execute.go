package call

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// A provider may ask for input this often in one call.
const mostRounds = 32

// execute runs the call within its provider's time-out.
func (c *Call) execute(ctx context.Context) (Result, error) {
	if limit := c.Route.Provider.Timeout; limit > 0 {
		var stop func()
		ctx, stop = c.clock.start(ctx, limit, c.Route.Name)
		defer stop()
	}
	switch {
	case c.Route.Command != nil:
		return c.runCommand(ctx)
	case c.Route.Answer != nil:
		return Result{Reply: c.answer()}, nil
	}
	reply, err := c.converse(ctx)
	return Result{Reply: reply}, err
}

func (c *Call) runCommand(ctx context.Context) (_ Result, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = c.outcomeOf(ctx, fmt.Errorf("%s panicked: %v", c.Route.Listed, fault))
		}
	}()
	arguments := c.Request.Arguments
	if arguments == nil {
		arguments = json.RawMessage("{}")
	}
	options := c.Options
	if h := c.hostFor(arguments); h != nil {
		options = append(slices.Clip(options), runtime.WithHost(h))
	}
	result, err := c.Route.Command.Run(ctx, arguments, options...)
	if err != nil {
		return Result{}, err
	}
	heldUp := (result.Code == runtime.Pending || result.Code == runtime.Denied) && !result.Ran
	return Result{Command: &result, HeldUp: heldUp}, nil
}

// hostFor returns nil for a command that needs neither a tool nor an approval, or can be given none.
func (c *Call) hostFor(arguments json.RawMessage) runtime.Host {
	switch {
	case c.caller.Host == nil && c.caller.path.Ledger == nil:
		return nil
	case c.Route.Provider.Approve == nil && c.Route.Command.Pure(arguments):
		return nil
	case c.caller.Host != nil:
		return c.caller.Host
	}
	return &host{call: c}
}

// answer serves a tool that reads the catalog. Its errors are the caller's to mend, so they are results.
func (c *Call) answer() *value.Object {
	found, err := c.Route.Answer(value.Shallow(c.Request.Arguments))
	if err != nil {
		return value.Shallow(provider.Text(err.Error(), true))
	}
	return value.Shallow(provider.Text(string(found), false))
}

// converse calls the provider. Where a stateless provider's questions cannot go back as a result, it asks them of the
// client and calls again with the answers.
func (c *Call) converse(ctx context.Context) (*value.Object, error) {
	ctx, cancel := context.WithCancel(ctx) // the provider's questions end with the call
	defer cancel()
	client := c.timedClient()
	request := c.Request
	request.Client = client
	for round := 0; ; round++ {
		reply, err := c.send(ctx, request)
		if round > 0 && errors.As(err, new(provider.Unsent)) {
			err = errors.New("the provider was lost between two rounds of the call")
		}
		if err != nil {
			return nil, c.outcomeOf(ctx, err)
		}
		clientGoesOn := client.Info().Stateless && !c.asksWithinCall
		if clientGoesOn || reply.Text("resultType") != "input_required" {
			return reply, nil
		}
		if round == mostRounds {
			return nil, fmt.Errorf("the tool asked for input more than %d times", mostRounds)
		}
		answers, err := askAll(ctx, client, reply.Object("inputRequests"))
		if err != nil {
			return nil, errors.New("the tool needs an answer from the client, which gave none: " + err.Error())
		}
		request.Params = withMember(request.Params, "inputResponses", answers.JSON())
		request.Params = withMember(request.Params, "requestState", reply.Raw("requestState"))
	}
}

func (c *Call) send(ctx context.Context, request provider.Request) (*value.Object, error) {
	destination := ""
	if c.approved {
		destination = c.caller.destination(c.Route)
	}
	raw, err := c.caller.State.Sources[c.Route.Provider.Name].Call(ctx, &request, destination)
	if err != nil {
		return nil, err
	}
	reply := value.Shallow(raw)
	if reply == nil {
		return nil, errors.New("the provider's result is not a JSON object")
	}
	return reply, nil
}

func askAll(ctx context.Context, client provider.Client, questions *value.Object) (*value.Object, error) {
	answers := &value.Object{}
	for _, key := range slices.Sorted(slices.Values(questions.Keys())) {
		question := questions.Object(key)
		answer, err := client.Ask(ctx, question.Text("method"), question.Raw("params"))
		if err != nil {
			return nil, err
		}
		answers.Set(key, answer)
	}
	return answers, nil
}

// withMember returns a copy of members that has raw under key, or lacks the key if raw is nil.
func withMember(members map[string]json.RawMessage, key string, raw json.RawMessage) map[string]json.RawMessage {
	more := map[string]json.RawMessage{}
	maps.Copy(more, members)
	more[key] = raw
	if raw == nil {
		delete(more, key)
	}
	return more
}

// unanswered is the error of a call that may have changed something, and got no answer that says whether it did.
type unanswered struct{ cause string }

func (u unanswered) Error() string {
	return u.cause + "; the call may have run, and is not sent again: see what it did before you repeat it"
}

// outcomeOf words a provider's error by what is known of the call: that it was not sent, that it failed, or nothing.
func (c *Call) outcomeOf(ctx context.Context, err error) error {
	unsent := errors.As(err, new(provider.Unsent))
	ended := context.Cause(ctx)
	if unsent && ended != nil {
		return provider.Unsent(ended.Error() + "; the call was not sent")
	}
	if unsent || errors.As(err, new(*provider.Error)) {
		return err
	}
	status, hasStatus := errors.AsType[*remote.StatusError](err)
	if ended != nil {
		err = ended
	}
	if c.Route.ReadOnly || hasStatus && status.Refused() {
		return err
	}
	return unanswered{err.Error()}
}
