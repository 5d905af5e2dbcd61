package mcpclient

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

const (
	mostPages = 10_000
	// An idle server is probed this often.
	probeInterval = 15 * time.Second
)

// list asks the server for all that it offers.
func (c *connection) list(ctx context.Context) (provider.Catalog, error) {
	l := c.newest()
	hello := l.hello.Load()
	capabilities := l.capabilities()
	catalog := provider.Catalog{
		Description:  hello.Object("serverInfo").Text("description"),
		Instructions: hello.Text("instructions"),
		Readable:     capabilities.Has("resources"),
	}
	lists := []struct {
		capability, key string
		method          mcp.MCPMethod
		into            *[]json.RawMessage
	}{
		{"tools", "tools", mcp.MethodToolsList, &catalog.Tools},
		{"prompts", "prompts", mcp.MethodPromptsList, &catalog.Prompts},
		{"resources", "resources", mcp.MethodResourcesList, &catalog.Resources},
		{"resources", "resourceTemplates", mcp.MethodResourcesTemplatesList, &catalog.Templates},
	}
	for _, list := range lists {
		declared := capabilities.Has(list.capability)
		isTools := list.key == "tools"
		if !declared && !isTools { // some servers forget to declare their tools
			continue
		}
		entries, err := l.allPages(ctx, list.method, list.key)
		*list.into = entries
		needed := declared && isTools
		if isRefusal(err) && !needed {
			c.env.Log.Debug("a list was refused", "method", list.method, "error", err)
		} else if err != nil {
			return catalog, fmt.Errorf("%s: %w", list.method, err)
		}
	}
	c.mirrored.Store(new(toolsWithHeaders(catalog.Tools)))
	return catalog, nil
}

func toolsWithHeaders(tools []json.RawMessage) map[string]*mcp.Tool {
	found := map[string]*mcp.Tool{}
	for _, raw := range tools {
		if bytes.Contains(raw, []byte(`"x-mcp-header"`)) {
			tool := value.Shallow(raw)
			found[tool.Text("name")] = &mcp.Tool{RawInputSchema: tool.Raw("inputSchema")}
		}
	}
	return found
}

func (l *link) allPages(ctx context.Context, method mcp.MCPMethod, key string) (all []json.RawMessage, _ error) {
	var params *value.Object
	seen := map[string]bool{}
	size := 0
	for {
		raw, err := l.request(ctx, method, params, nil)
		if err != nil {
			return all, err
		}
		page := value.Shallow(raw)
		all = append(all, page.RawList(key)...)
		cursor := page.Text("nextCursor")
		if cursor == "" || seen[cursor] {
			return all, nil
		}
		seen[cursor] = true
		size += len(raw)
		if len(seen) >= mostPages || size > jsonrpc.MaxMessage {
			const format = "the list is longer than the limit of %d pages or %d MiB"
			return nil, fmt.Errorf(format, mostPages, jsonrpc.MaxMessage>>20)
		}
		params = value.NewObject("cursor", page.Raw("nextCursor"))
	}
}

var errSilent = errors.New("it has stopped answering")

// follow keeps the catalog current, and returns when the server has gone.
func (c *connection) follow(catalog provider.Catalog) error {
	probes := time.NewTicker(probeInterval)
	defer probes.Stop()
	for {
		relist := false
		select {
		case <-c.ctx.Done():
			return context.Cause(c.ctx)
		case <-c.listAgain:
			relist = true
		case <-c.probeNow:
		case <-probes.C:
			relist = c.session == nil && !c.newest().capabilities().Object("tools").True("listChanged")
		}
		var err error
		ctx, cancel := context.WithTimeoutCause(c.ctx, c.env.ListTimeout, errSilent)
		if relist {
			catalog, err = c.refresh(ctx, catalog)
		} else {
			err = c.newest().ping(ctx)
		}
		cancel()
		// A server that does one thing at a time is silent while it works.
		busy := errors.Is(err, errSilent) && c.newest().busy()
		if err != nil && !busy && !isRefusal(err) {
			return err
		}
		if err != nil && relist {
			c.env.Log.Warn("cannot list again yet", "error", err)
			time.AfterFunc(probeInterval, c.listAgain.send)
		}
	}
}

// refresh lists again, and publishes once for each list that the server said has changed.
func (c *connection) refresh(ctx context.Context, before provider.Catalog) (provider.Catalog, error) {
	c.mu.Lock()
	changed := slices.Sorted(maps.Keys(c.changed))
	clear(c.changed)
	c.mu.Unlock()
	catalog, err := c.list(ctx)
	if err != nil {
		return before, err
	}
	if changed == nil && !reflect.DeepEqual(before, catalog) {
		c.host.Publish(catalog)
	}
	for _, list := range changed {
		announced := catalog
		announced.Changed = list
		c.host.Publish(announced)
	}
	return catalog, nil
}

// announce takes a notification that concerns no one call.
func (c *connection) announce(m jsonrpc.Message) {
	switch m.Method {
	case mcp.MethodNotificationToolsListChanged,
		mcp.MethodNotificationPromptsListChanged,
		mcp.MethodNotificationResourcesListChanged:
		list := strings.TrimSuffix(strings.TrimPrefix(m.Method, "notifications/"), "/list_changed")
		c.mu.Lock()
		c.changed[list] = true
		c.mu.Unlock()
		c.listAgain.send()
	case mcp.MethodNotificationResourceUpdated:
		c.host.ResourceUpdated(withoutProtocolMeta(value.Shallow(m.Params)).JSON())
	}
}

// afterBreak follows a stream that broke: the server may have gone, or changed meanwhile. It reports whether to go on.
func (c *connection) afterBreak() bool {
	c.probeNow.send()
	if closesWithin(time.Second, c.ctx.Done()) {
		return false
	}
	c.listAgain.send()
	return true
}
