package mcpclient

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/value"
)

// A stateless server tells of changes only on a subscriptions/listen request that stays open.

// watch adds a resource to those that the server tells of, or takes it away.
func (c *connection) watch(uri string, wanted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.watched[uri] == wanted {
		return
	}
	if wanted {
		c.watched[uri] = true
	} else {
		delete(c.watched, uri)
	}
	c.listenAgain.send()
}

// listen keeps a subscription open. A new one starts before the old one ends, so that nothing falls between.
func (c *connection) listen() {
	const overlap = 100 * time.Millisecond
	endPrevious := func() {}
	for {
		ended, end := c.subscribe()
		time.AfterFunc(overlap, endPrevious)
		endPrevious = end
		if !c.awaitNextSubscription(ended) {
			end()
			return
		}
	}
}

// awaitNextSubscription waits until another subscription is needed, and reports false if none will be.
func (c *connection) awaitNextSubscription(ended <-chan error) bool {
	select {
	case <-c.ctx.Done():
		return false
	case <-c.listenAgain:
		return true
	case err := <-ended:
		return !isRefusal(err) && c.afterBreak()
	}
}

// subscribe asks for the notifications that are wanted now, if there are any.
func (c *connection) subscribe() (ended <-chan error, end context.CancelFunc) {
	ctx, cancel := context.WithCancel(c.ctx)
	result := make(chan error, 1)
	if wanted := c.wantedNotifications(); wanted.Len() > 0 {
		c.tasks.Go(func() {
			params := value.NewObject("notifications", wanted)
			_, err := c.sessionless.request(ctx, mcp.MethodSubscriptionsListen, params, nil)
			result <- err
		})
	}
	return result, cancel
}

func (c *connection) wantedNotifications() *value.Object {
	wanted := &value.Object{}
	capabilities := c.sessionless.capabilities()
	for _, list := range []string{"tools", "prompts", "resources"} {
		if capabilities.Object(list).True("listChanged") {
			wanted.Set(list+"ListChanged", true)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.watched) > 0 {
		wanted.Set("resourceSubscriptions", value.Encode(slices.Sorted(maps.Keys(c.watched))))
	}
	return wanted
}
