package call

import (
	"context"
	"fmt"
	"maps"
	"math"
	"sync"
	"time"

	"github.com/conductor/conductor/runtime/provider"
)

// MostInFlight is how many requests and streams one user may have open, so that they cannot use up the memory.
const MostInFlight = 1024

// limit counts the call against each of its provider's rate limits that holds for it.
func (c *Call) limit(ctx context.Context) error {
	o := c.Route.Provider
	for _, pattern := range c.Route.RateLimits() {
		perMinute := o.RateLimits[pattern]
		wait := c.caller.path.Take(ctx, fmt.Sprintf("%q %q %q", c.caller.User.ID, o.Name, pattern), perMinute)
		if wait > 0 {
			const format = "rate_limited: %s allows %d calls a minute; retry after %d seconds"
			return provider.Unsent(fmt.Sprintf(format, c.Route.Name, perMinute, wait))
		}
	}
	return nil
}

// Take counts a request under a key, over all replicas. Past the limit it returns how many seconds to wait.
func (p *Path) Take(ctx context.Context, key string, perMinute int) (seconds int) {
	if p.Ledger.Shared() {
		wait, err := p.Ledger.Take(ctx, key, perMinute, time.Minute)
		if err == nil {
			return wholeSeconds(wait)
		}
		// While the ledger is down, each replica counts for itself.
	}
	return p.limits.take(key, perMinute, time.Now())
}

func wholeSeconds(d time.Duration) int { return int(math.Ceil(d.Seconds())) }

// limits counts requests by the minute, from the first of each window, and those in flight.
type limits struct {
	mu       sync.Mutex
	windows  map[string]window
	swept    time.Time
	inFlight map[string]int
}

type window struct {
	ends  time.Time
	count int
}

func (l *limits) take(key string, perMinute int, now time.Time) (seconds int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.windows == nil {
		l.windows = map[string]window{}
	}
	if now.Sub(l.swept) > time.Minute {
		maps.DeleteFunc(l.windows, func(_ string, w window) bool { return !now.Before(w.ends) })
		l.swept = now
	}
	w := l.windows[key]
	if !now.Before(w.ends) {
		w = window{ends: now.Add(time.Minute)}
	}
	if w.count >= perMinute {
		return wholeSeconds(w.ends.Sub(now))
	}
	w.count++
	l.windows[key] = w
	return 0
}

// Enter counts a request of the user's as open, unless MostInFlight are. If it is, Leave must follow.
func (c *Caller) Enter() bool {
	l := &c.path.limits
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.inFlight == nil {
		l.inFlight = map[string]int{}
	}
	if l.inFlight[c.User.ID] >= MostInFlight {
		return false
	}
	l.inFlight[c.User.ID]++
	return true
}

// Leave ends what Enter began.
func (c *Caller) Leave() {
	l := &c.path.limits
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inFlight[c.User.ID]--
	if l.inFlight[c.User.ID] == 0 {
		delete(l.inFlight, c.User.ID)
	}
}
