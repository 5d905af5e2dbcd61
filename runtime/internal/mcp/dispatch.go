package mcp

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// A provider that joins later may bring any of allCapabilities.
const (
	allCapabilities = `{"tools":{"listChanged":true},"prompts":{"listChanged":true},` +
		`"resources":{"listChanged":true,"subscribe":true},"completions":{},"logging":{}}`
	toolsCapability = `{"tools":{"listChanged":true}}`
)

var errNoMethod = &provider.Error{Code: mcp.METHOD_NOT_FOUND, Message: "Method not found"}

var logLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

// dispatch returns the result of the request. A nil one is empty.
func (x *exchange) dispatch(ctx context.Context) (*value.Object, error) {
	switch x.method {
	case mcp.MethodToolsCall:
		return x.callTool(ctx)
	case mcp.MethodToolsList:
		return x.list(catalog.Tools)
	}
	if x.info.Stateless {
		switch x.method {
		case mcp.MethodServerDiscover:
			return x.greeting().With("supportedVersions", value.Encode(mcp.ValidProtocolVersions)), nil
		case mcp.MethodSubscriptionsListen:
			return x.listen(ctx), nil
		}
	} else {
		switch x.method {
		case mcp.MethodInitialize:
			return x.initialize(), nil
		case mcp.MethodPing:
			return nil, nil
		}
	}
	if x.options.CommandsOnly {
		return nil, errNoMethod
	}
	return x.dispatchBeyondTools(ctx)
}

func (x *exchange) dispatchBeyondTools(ctx context.Context) (*value.Object, error) {
	switch x.method {
	case mcp.MethodPromptsList:
		return x.list(catalog.Prompts)
	case mcp.MethodResourcesList:
		return x.list(catalog.Resources)
	case mcp.MethodResourcesTemplatesList:
		return x.list(catalog.Templates)
	case mcp.MethodPromptsGet:
		return x.getPrompt(ctx)
	case mcp.MethodResourcesRead:
		return x.passOn(ctx, x.caller.View.Resource(x.subject()))
	case mcp.MethodCompletionComplete:
		return x.complete(ctx)
	}
	if x.info.Stateless {
		return nil, errNoMethod
	}
	switch x.method {
	case mcp.MethodSetLogLevel:
		return nil, x.setLogLevel()
	case mcp.MethodResourcesSubscribe:
		return nil, x.subscribe(ctx, x.session.listener, x.subject())
	case mcp.MethodResourcesUnsubscribe:
		x.unwatch(x.session.listener, x.subject())
		return nil, nil
	}
	return nil, errNoMethod
}

func (x *exchange) list(k catalog.Kind) (*value.Object, error) {
	if x.params.Text("cursor") != "" {
		return nil, jsonrpc.Errorf(mcp.INVALID_PARAMS, "the cursor is not one of this server's, whose lists have one page")
	}
	return value.NewObject(k.ListKey(), x.caller.View.List(k, x.info.Stateless)), nil
}

// greeting is what initialize and server/discover have in common.
func (x *exchange) greeting() *value.Object {
	capabilities := allCapabilities
	if x.options.CommandsOnly {
		capabilities = toolsCapability
	}
	greeting := value.NewObject("capabilities", json.RawMessage(capabilities))
	if text := x.caller.View.Instructions(); text != "" {
		greeting.Set("instructions", text)
	}
	return greeting
}

func (x *exchange) initialize() *value.Object {
	x.session.mu.Lock()
	defer x.session.mu.Unlock()
	x.session.capabilities = slices.Clone(x.params.Raw("capabilities"))
	result := x.greeting()
	result.Set("protocolVersion", mcp.NegotiateLegacyVersion(x.params.Text("protocolVersion")))
	result.Set("serverInfo", x.identity)
	return result
}

func (x *exchange) setLogLevel() error {
	level := x.params.Text("level")
	if !slices.Contains(logLevels, level) {
		return jsonrpc.Errorf(mcp.INVALID_PARAMS, "the level must be one of %v", logLevels)
	}
	x.session.mu.Lock()
	defer x.session.mu.Unlock()
	x.session.logLevel = level
	return nil
}
