package gateway

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/provider"
)

// entry is the record of a call, in the making.
type entry struct {
	ledger.Call
	state        *state
	started      time.Time
	confidential bool
	// hidden has the secrets in the arguments, which an error may repeat.
	hidden []string
}

func (x *exchange) entry(t target, r *provider.Request) *entry {
	e := &entry{state: x.state, started: time.Now(), confidential: t.confidential, Call: ledger.Call{
		RequestID: x.requestID, User: x.who.name, Provider: t.provider, Method: text.Cut(r.Method, 100), Tool: text.Cut(r.Name, 500), Args: "{}",
	}}
	if r.Method != string(mcp.MethodToolsCall) {
		e.Tool = x.secrets.Text(e.Tool) // a URI may hold one
	}
	if arguments := r.Arguments; t.confidential {
		sizes := wire.Object{}
		for name, raw := range wire.ObjectOf(arguments) {
			sizes[text.Cut(name, 64)] = strconv.AppendInt(nil, int64(len(raw)), 10)
		}
		e.Args = redact.Cut(string(sizes.JSON()))
	} else if arguments != nil {
		e.Args, e.hidden = x.secrets.With(t.hidden...).JSON(arguments, t.redactFields)
		e.hidden = append(e.hidden, t.hidden...)
	}
	return e
}

// deny records a request that reached no provider. Its arguments get the care that the provider's would.
func (x *exchange) deny(name string, arguments json.RawMessage, reason string) {
	const strangersAMinute = 600 // or anyone could fill the disk
	if x.who == nobody && x.limits.take("strangers", strangersAMinute, time.Now()) > 0 {
		x.count(ledger.Call{Status: ledger.Denied})
		return
	}
	t, short := target{confidential: true}, name
	if prefix, rest, has := strings.Cut(name, separator); has && (prefix == ownName || x.source(prefix) != nil) {
		t.provider, short = prefix, rest
	}
	for _, o := range x.offers {
		if o.Name == t.provider || t.provider == "" && !o.prefixed() && slices.ContainsFunc(o.catalog.items[tools], func(it *item) bool { return it.name == name }) {
			t = target{provider: o.Name, confidential: o.catalog.Confidential, redactFields: o.RedactFields}
		}
	}
	r := &provider.Request{Method: x.message.Method, Name: x.secrets.Text(short), Arguments: arguments}
	_ = x.entry(t, r).finish(ledger.Denied, reason)
}

// begin records a call as unknown, which it stays if no outcome follows.
func (e *entry) begin() error {
	e.Time, e.Status = e.started, ledger.Unknown
	e.Key = strconv.FormatInt(e.started.UnixMicro(), 36) + rand.Text()[:12] // in order, which keeps its index cheap
	err := e.state.record(e.Call)
	if err != nil {
		e.Status, e.Error = ledger.Denied, "the ledger cannot be written"
		e.state.report(e.Call)
	}
	return err
}

func (e *entry) finish(status ledger.Status, reason string) error {
	e.Time, e.Status = time.Now(), status
	if e.Duration = e.Time.Sub(e.started); reason != "" {
		e.Error = e.state.secrets.With(e.hidden...).Text(reason)
	}
	defer e.state.report(e.Call)
	return e.state.record(e.Call)
}

func (e *entry) errorText(err error) string {
	if refusal := (*provider.Error)(nil); e.confidential && errors.As(err, &refusal) {
		return "MCP error " + strconv.FormatInt(refusal.Code, 10)
	}
	return err.Error()
}

// resultText keeps, of a command's failure, only the code and the rules' names, since feedback quotes the user's text.
func (e *entry) resultText(result wire.Object) string {
	if !e.confidential {
		content, _ := e.state.secrets.With(e.hidden...).JSON(result["content"], nil)
		return cmp.Or(content, "[]")
	}
	verdict := result.Object("structuredContent")
	return string(wire.Object{"code": verdict["code"], "failed": verdict.Object("verdict")["failed"]}.JSON())
}

func (s *state) record(c ledger.Call) error {
	err := s.options.Ledger.Audit(c)
	if was := s.unaudited.Swap(err != nil); err != nil && !was {
		s.Logger().Error("calls are refused until they can be recorded", "error", err)
	}
	return err
}

func (s *state) report(c ledger.Call) {
	if s.count(c); s.config.Audit.Type == "console" {
		s.console.audit(c)
	}
}
