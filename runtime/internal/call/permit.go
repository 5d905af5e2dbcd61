package call

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/auth"
	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/provider"
)

// Permit returns the call of a tool that the caller may use. Any other is recorded as denied, and one that is
// forbidden gets the same error as one that does not exist.
func (c *Caller) Permit(name string, arguments json.RawMessage) (*Call, error) {
	if route := c.View.Tool(name); route != nil {
		return c.Call(route, string(mcp.MethodToolsCall), arguments), nil
	}
	var err error = jsonrpc.Errorf(mcp.INVALID_PARAMS, "Tool %.200s not found", name)
	if c.View.Held(name) {
		err = errors.New(name + " is held back, because its definition is not the one in the lock file; " +
			"the gateway's operator can review it with `conductor lock`")
	}
	c.Deny(name, arguments, err.Error())
	return nil, err
}

// Call returns the call of a route that the door has from the caller's view.
func (c *Caller) Call(route *catalog.Route, method string, arguments json.RawMessage) *Call {
	request := provider.Request{Method: method, Name: route.Name, Arguments: arguments}
	return &Call{caller: c, Route: route, Request: request}
}

// Deny records a request that reached no provider. Its arguments get the care that the provider's would.
func (c *Caller) Deny(name string, arguments json.RawMessage, reason string) {
	if c.path.Ledger == nil {
		return
	}
	const strangersAMinute = 600 // or anyone could fill the disk
	if c.User == auth.Nobody && c.path.limits.take("strangers", strangersAMinute, time.Now()) > 0 {
		c.path.Metrics.Count(ledger.Call{Status: ledger.Denied})
		return
	}
	providerName, short := c.State.Catalog.Attribute(name)
	r := c.newRecord(providerName, c.Method, c.State.Secrets.Text(short))
	if o := c.State.Catalog.Offering(providerName); o != nil {
		r.setArguments(arguments, o.Confidential, o.RedactFields)
	} else {
		r.setArguments(arguments, true, nil)
	}
	_ = r.finish(ledger.Denied, reason) // it is refused whether or not that is recorded
}
