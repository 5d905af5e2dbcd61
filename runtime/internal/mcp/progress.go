package mcp

import (
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/call"
	"github.com/conductor/conductor/runtime/value"
)

// Many clients give up on a call after 60 seconds, unless they hear of its progress.
const progressEvery = 10 * time.Second

// reportProgress tells a client that has asked for it what a slow command is waiting for, until it is stopped.
func reportProgress(c *call.Call, to *client) (stop func()) {
	command := c.Route.Command
	if command == nil || !to.first.meta.Has("progressToken") || command.Pure(c.Request.Arguments) {
		return func() {}
	}
	p := &progress{to: to, message: "running"}
	c.Options = append(c.Options, runtime.Progress(p.note))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(progressEvery, p.send)
	return p.stop
}

type progress struct {
	to *client

	mu      sync.Mutex
	timer   *time.Timer // nil once stopped
	message string
	sent    int
}

func (p *progress) note(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.message = message
}

func (p *progress) send() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil { // none may follow the reply
		return
	}
	p.sent++
	params := value.NewObject("progress", p.sent, "message", p.message)
	p.to.Notify(string(mcp.MethodNotificationProgress), params.JSON())
	p.timer.Reset(progressEvery)
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer.Stop()
	p.timer = nil
}
