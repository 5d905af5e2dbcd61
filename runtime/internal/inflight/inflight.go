// Package inflight counts work that is under way, so that a shutdown or a reload can wait for it.
package inflight

import "sync"

// Gate lets nothing more in once it is closed. Its zero value is open.
type Gate struct {
	mu      sync.Mutex
	inside  int
	drained chan struct{} // nil while it is open
}

// Enter reports whether the gate is open. If so, Leave must follow.
func (g *Gate) Enter() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.drained != nil {
		return false
	}
	g.inside++
	return true
}

// Leave ends what Enter began.
func (g *Gate) Leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.inside--
	if g.inside == 0 && g.drained != nil {
		close(g.drained)
	}
}

// Close returns a channel that is closed once all have left. It may be called again.
func (g *Gate) Close() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.drained == nil {
		g.drained = make(chan struct{})
		if g.inside == 0 {
			close(g.drained)
		}
	}
	return g.drained
}
