package upstream

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/provider"
)

const mostPages = 10_000

func (c *connection) list(ctx context.Context) (provider.Catalog, error) {
	l := c.main()
	hello, offers := *l.hello.Load(), l.capabilities()
	catalog := provider.Catalog{Description: hello.Object("serverInfo").Text("description"), Instructions: hello.Text("instructions"), Readable: offers["resources"] != nil}
	for _, kind := range []struct {
		capability, key string
		method          mcp.MCPMethod
		into            *[]json.RawMessage
	}{
		{"tools", "tools", mcp.MethodToolsList, &catalog.Tools},
		{"prompts", "prompts", mcp.MethodPromptsList, &catalog.Prompts},
		{"resources", "resources", mcp.MethodResourcesList, &catalog.Resources},
		{"resources", "resourceTemplates", mcp.MethodResourcesTemplatesList, &catalog.Templates},
	} {
		declared := offers[kind.capability] != nil
		if !declared && kind.key != "tools" { // some servers forget to declare their tools
			continue
		}
		var err error
		*kind.into, err = l.pages(ctx, kind.method, kind.key)
		if refusal := (*provider.Error)(nil); errors.As(err, &refusal) && (kind.key != "tools" || !declared) {
			c.Log.Debug("a list was refused", "method", kind.method, "error", err)
		} else if err != nil {
			return catalog, fmt.Errorf("%s: %w", kind.method, err)
		}
	}
	mirrored := map[string]*mcp.Tool{}
	for _, raw := range catalog.Tools {
		if bytes.Contains(raw, []byte(`"x-mcp-header"`)) {
			tool := wire.ObjectOf(raw)
			mirrored[tool.Text("name")] = &mcp.Tool{RawInputSchema: tool["inputSchema"]}
		}
	}
	c.mirrored.Store(&mirrored)
	return catalog, nil
}

func sameCatalog(a, b provider.Catalog) bool {
	a.Changed, b.Changed = "", ""
	return reflect.DeepEqual(a, b)
}

func (l *link) pages(ctx context.Context, method mcp.MCPMethod, key string) (all []json.RawMessage, _ error) {
	params, seen, size := wire.Object{}, map[string]bool{}, 0
	for {
		raw, err := l.request(ctx, method, params, nil)
		if err != nil {
			return all, err
		}
		page := wire.ObjectOf(raw)
		cursor := page.Text("nextCursor")
		if all, size = append(all, page.List(key)...), size+len(raw); cursor == "" || seen[cursor] {
			return all, nil
		}
		if seen[cursor], params["cursor"] = true, page["nextCursor"]; len(seen) >= mostPages || size > wire.MaxMessage {
			return nil, fmt.Errorf("the list is longer than the limit of %d pages or %d MiB", mostPages, wire.MaxMessage>>20)
		}
	}
}

// watch adds a resource to those that a stateless server tells of, or takes it away.
func (c *connection) watch(uri string, wanted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.watched[uri] == wanted {
		return
	}
	if c.watched[uri] = true; !wanted {
		delete(c.watched, uri)
	}
	wake(c.relisten)
}

// listen keeps a subscription open. A new one starts before the old one ends, so that nothing falls between.
func (c *connection) listen() {
	l, stop := c.sessionless, func() {}
	offers := l.capabilities()
	for {
		filter := wire.Object{}
		for _, kind := range []string{"tools", "prompts", "resources"} {
			if offers.Object(kind).True("listChanged") {
				filter[kind+"ListChanged"] = json.RawMessage("true")
			}
		}
		c.mu.Lock()
		if len(c.watched) > 0 {
			filter["resourceSubscriptions"] = wire.JSON(slices.Sorted(maps.Keys(c.watched)))
		}
		c.mu.Unlock()
		ctx, cancel := context.WithCancel(c.ctx)
		ended := make(chan error, 1)
		if len(filter) > 0 {
			c.tasks.Go(func() {
				_, err := l.request(ctx, mcp.MethodSubscriptionsListen, wire.Object{"notifications": filter.JSON()}, nil)
				ended <- err
			})
		}
		time.AfterFunc(100*time.Millisecond, stop)
		stop = cancel
		select {
		case <-c.ctx.Done():
			cancel()
			return
		case <-c.relisten:
		case err := <-ended:
			if refusal := (*provider.Error)(nil); errors.As(err, &refusal) || !c.recheck() {
				cancel()
				return
			}
		}
	}
}

// recheck follows a stream that broke: the server may have gone, or changed meanwhile. It reports whether to go on.
func (c *connection) recheck() bool {
	wake(c.suspect)
	select {
	case <-c.ctx.Done():
		return false
	case <-time.After(time.Second):
		wake(c.relist)
		return true
	}
}
