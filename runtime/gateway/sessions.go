package gateway

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
)

// sessions are those over HTTP.
type sessions struct {
	mu   sync.RWMutex
	byID map[string]*session
}

// find treats another user's session as unknown.
func (all *sessions) find(id, user string) *session {
	all.mu.RLock()
	defer all.mu.RUnlock()
	s := all.byID[id]
	if s == nil || s.user != user {
		return nil
	}
	s.used.Store(time.Now().UnixNano())
	return s
}

func (all *sessions) count() int {
	all.mu.RLock()
	defer all.mu.RUnlock()
	return len(all.byID)
}

// add makes room among the user's own sessions only. So that no one is locked out
// by another's either, each user may have an equal share of the cap even when it is full.
func (all *sessions) add(fresh *session, most int) {
	all.mu.Lock()
	defer all.mu.Unlock()
	var own []*session
	users := map[string]bool{fresh.user: true}
	for _, s := range all.byID {
		if s.busy.Load() == 0 && time.Since(time.Unix(0, s.used.Load())) > sessionIdle {
			all.drop(s)
		} else if users[s.user] = true; s.user == fresh.user {
			own = append(own, s)
		}
	}
	slices.SortFunc(own, func(a, b *session) int {
		return cmp.Or(cmp.Compare(a.busy.Load(), b.busy.Load()), cmp.Compare(a.used.Load(), b.used.Load()))
	})
	for ; len(all.byID) >= most && len(own) >= max(1, most/len(users)); own = own[1:] {
		all.drop(own[0])
	}
	if all.byID == nil {
		all.byID = map[string]*session{}
	}
	all.byID[fresh.id] = fresh
}

func (all *sessions) drop(s *session) {
	s.end()
	delete(all.byID, s.id)
}

// remove follows the client's own wish, and so ends its calls too.
func (all *sessions) remove(s *session) {
	s.mu.Lock()
	for _, cancel := range s.requests {
		(*cancel)(errors.New("the client ended its session before the call ended; it may have run"))
	}
	s.mu.Unlock()
	all.mu.Lock()
	defer all.mu.Unlock()
	all.drop(s)
}

// prune ends the sessions of the users whom a config no longer has.
func (all *sessions) prune(next *state) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, s := range all.byID {
		if !slices.ContainsFunc(next.keys, func(k key) bool { return k.holder.id == s.user }) && (next.issuer == nil || !strings.HasPrefix(s.user, "oidc:")) {
			all.drop(s)
		}
	}
}

// A session that nothing has used for this long is dropped when another starts.
const sessionIdle = 24 * time.Hour
