package mcp

import (
	"sync"
	"time"

	"github.com/conductor/conductor/runtime/internal/jsonrpc"
)

// With this many bytes waiting for a client, notifications are dropped.
const mostQueued = 4 << 20

// outbox writes messages to a client in order, and as many at once as are waiting.
type outbox struct {
	// before and after frame each message.
	before, after string
	write         func(frames [][]byte) error
	// gone is closed when nothing more will be written.
	gone chan struct{}

	mu             sync.Mutex
	changed        sync.Cond
	queue          [][]byte
	size           int
	writing, ended bool
	err            error
}

func newOutbox(before, after string, write func([][]byte) error) *outbox {
	o := &outbox{before: before, after: after, write: write, gone: make(chan struct{})}
	o.changed.L = &o.mu
	return o
}

// send never waits, since the sender may be reading for all of an upstream's users.
func (o *outbox) send(m jsonrpc.Message) {
	isNotification := m.ID == nil && m.Error == nil
	o.push(m.Framed(o.before, o.after), isNotification)
}

func (o *outbox) push(frame []byte, droppable bool) {
	if mustWrite := o.enqueue(frame, droppable); mustWrite {
		go o.drain()
	}
}

// reply is send for a goroutine that has nothing else to do. It does the writing itself, unless another is at it.
func (o *outbox) reply(m jsonrpc.Message) {
	if mustWrite := o.enqueue(m.Framed(o.before, o.after), false); mustWrite {
		o.drain()
	}
}

func (o *outbox) enqueue(frame []byte, droppable bool) (mustWrite bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ended || droppable && o.size > mostQueued {
		return false
	}
	o.queue = append(o.queue, frame)
	o.size += len(frame)
	mustWrite = !o.writing
	o.writing = true
	return mustWrite
}

func (o *outbox) drain() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queue) > 0 && o.err == nil {
		frames := o.queue
		o.queue, o.size = nil, 0
		o.changed.Broadcast()
		o.mu.Unlock()
		err := o.write(frames)
		o.mu.Lock()
		o.err = err
	}
	if o.err != nil {
		o.queue, o.size = nil, 0
		o.end()
	}
	o.writing = false
	o.changed.Broadcast()
}

func (o *outbox) end() {
	if !o.ended {
		o.ended = true
		close(o.gone)
	}
}

// awaitRoom waits while the client is far behind.
func (o *outbox) awaitRoom() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.size > mostQueued {
		o.changed.Wait()
	}
}

// close returns once all that was sent is written.
func (o *outbox) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.end()
	for o.writing {
		o.changed.Wait()
	}
}

// failure returns the error that ended the writing, if one did.
func (o *outbox) failure() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.err
}

// repeat sends a frame at intervals, until it is stopped.
func (o *outbox) repeat(frame string, every time.Duration) (stop func() bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	var timer *time.Timer
	timer = time.AfterFunc(every, func() {
		o.push([]byte(frame), true)
		o.mu.Lock()
		defer o.mu.Unlock()
		if !o.ended {
			timer.Reset(every)
		}
	})
	return timer.Stop
}
