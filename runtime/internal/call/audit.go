package call

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// record is the ledger's entry for a call, in the making.
type record struct {
	ledger.Call
	caller  *Caller
	started time.Time
	// confidential keeps the text of arguments and errors out of it.
	confidential bool
	// hidden has the secrets in the arguments, which an error may repeat.
	hidden []string
}

func (c *Caller) newRecord(providerName, method, name string) *record {
	r := &record{caller: c, started: time.Now(), Call: ledger.Call{
		RequestID: c.RequestID, User: c.User.Name, Provider: providerName,
		Method: text.Cut(method, 100), Tool: text.Cut(name, 500), Args: "{}",
	}}
	if method != string(mcp.MethodToolsCall) {
		r.Tool = c.State.Secrets.Text(r.Tool) // a URI may hold one
	}
	return r
}

func (c *Call) openRecord() {
	o := c.Route.Provider
	c.record = c.caller.newRecord(o.Name, c.Request.Method, c.Route.Name)
	c.record.hidden = c.hidden
	if c.caller.path.Ledger != nil {
		c.record.setArguments(c.Request.Arguments, o.Confidential, o.RedactFields)
	}
}

// setArguments keeps them with their secrets masked, or of confidential ones only the sizes.
func (r *record) setArguments(arguments json.RawMessage, confidential bool, redactFields []string) {
	r.confidential = confidential
	if confidential {
		r.Args = redact.Cut(string(sizesOf(value.Shallow(arguments)).JSON()))
		return
	}
	if arguments != nil {
		var found []string
		r.Args, found = r.secrets().JSON(arguments, redactFields)
		r.hidden = append(found, r.hidden...)
	}
}

func sizesOf(arguments *value.Object) *value.Object {
	sizes := &value.Object{}
	for _, name := range slices.Sorted(slices.Values(arguments.Keys())) {
		sizes.Set(text.Cut(name, 64), len(arguments.Raw(name)))
	}
	return sizes
}

func (r *record) secrets() redact.Secrets { return r.caller.State.Secrets.With(r.hidden...) }

// begin records the call as unknown, which it stays if no outcome follows.
func (r *record) begin() error {
	if r.caller.path.Ledger == nil {
		return nil
	}
	r.Time = r.started
	r.Status = ledger.Unknown
	r.Key = strconv.FormatInt(r.started.UnixMicro(), 36) + rand.Text()[:12] // in order, which keeps its index cheap
	err := r.write()
	if err != nil {
		r.Status, r.Error = ledger.Denied, "the ledger cannot be written"
		r.report()
	}
	return err
}

// deny records a call that has not run, and returns the reason.
func (r *record) deny(reason error) error {
	_ = r.finish(ledger.Denied, reason.Error()) // it is refused whether or not that is recorded
	return reason
}

func (r *record) finish(status ledger.Status, reason string) error {
	if r.caller.path.Ledger == nil {
		return nil
	}
	r.Status = status
	r.Time = time.Now()
	r.Duration = r.Time.Sub(r.started)
	if reason != "" {
		r.Error = r.secrets().Text(reason)
	}
	defer r.report()
	return r.write()
}

func (r *record) write() error {
	p := r.caller.path
	err := p.Ledger.Audit(r.Call)
	failedBefore := p.unaudited.Swap(err != nil)
	if err != nil && !failedBefore {
		p.Log.Error("calls are refused until they can be recorded", "error", err)
	}
	return err
}

func (r *record) report() {
	r.caller.path.Metrics.Count(r.Call)
	if report := r.caller.State.Report; report != nil {
		report(r.Call)
	}
}

// audit records how the call ended, before its caller may learn of that.
func (c *Call) audit(result Result, err error) (Result, error) {
	if c.caller.path.Ledger == nil {
		return result, err
	}
	status, reason := c.statusOf(result, err)
	unrecorded := c.record.finish(status, reason)
	// A call that changed something is in the ledger already, and its caller must learn how it went.
	if unrecorded != nil && c.Route.ReadOnly && !errors.As(err, new(provider.Unsent)) {
		return Result{}, errors.New("the result is withheld, because the gateway cannot record the call; tell its operator")
	}
	return result, masked(err, c.caller.State.Secrets)
}

func (c *Call) statusOf(result Result, err error) (_ ledger.Status, reason string) {
	switch command := result.Command; {
	case errors.As(err, new(provider.Unsent)):
		return ledger.Denied, err.Error()
	case errors.As(err, new(unanswered)):
		return ledger.Unknown, err.Error()
	case err != nil:
		return ledger.Failure, c.record.errorText(err)
	case command == nil && result.Reply.True("isError"):
		return ledger.Failure, c.record.replyText(result.Reply)
	case command == nil || command.OK:
		return ledger.Success, ""
	case result.HeldUp:
		return ledger.Denied, verdictText(string(command.Code), command.Verdict.Failed)
	case command.Ran && c.toolUnanswered.Load():
		return ledger.Unknown, verdictText(string(command.Code), command.Verdict.Failed)
	default:
		return ledger.Failure, verdictText(string(command.Code), command.Verdict.Failed)
	}
}

// verdictText keeps, of a command's failure, only the code and the rules' names, since feedback quotes the user.
func verdictText(code string, failed []string) string {
	return string(value.Encode(struct {
		Code   string   `json:"code,omitempty"`
		Failed []string `json:"failed,omitempty"`
	}{code, failed}))
}

func (r *record) errorText(err error) string {
	if refusal, is := errors.AsType[*provider.Error](err); is && r.confidential {
		return "MCP error " + strconv.FormatInt(refusal.Code, 10)
	}
	return err.Error()
}

func (r *record) replyText(reply *value.Object) string {
	if r.confidential {
		result := reply.Object("structuredContent")
		var failed []string
		_ = json.Unmarshal(result.Object("verdict").Raw("failed"), &failed) // anything else names no rule
		return verdictText(result.Text("code"), failed)
	}
	content, _ := r.secrets().JSON(reply.Raw("content"), nil)
	return cmp.Or(content, "[]")
}

// masked takes the secrets out of an error that goes to the caller. A provider's refusal has had that done.
func masked(err error, secrets redact.Secrets) error {
	if open, is := errors.AsType[unanswered](err); is {
		return unanswered{secrets.Text(open.cause)}
	}
	switch {
	case err == nil, errors.As(err, new(*provider.Error)):
		return err
	case errors.As(err, new(provider.Unsent)):
		return provider.Unsent(secrets.Known(err.Error()))
	}
	return errors.New(secrets.Text(err.Error()))
}
