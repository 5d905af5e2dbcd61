package mcp

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/conductor/conductor/runtime/internal/auth"
)

// A session that nothing has used for this long is dropped when another starts.
const sessionIdle = 24 * time.Hour

// sessions are those over HTTP.
type sessions struct {
	mu   sync.RWMutex
	byID map[string]*session
}

// Sessions returns how many are open over HTTP.
func (s *Server) Sessions() int {
	s.sessions.mu.RLock()
	defer s.sessions.mu.RUnlock()
	return len(s.sessions.byID)
}

// KeepSessions ends those of the users whom the directory does not have.
func (s *Server) KeepSessions(users auth.Directory) {
	s.sessions.mu.Lock()
	defer s.sessions.mu.Unlock()
	for _, one := range s.sessions.byID {
		if !users.MayHave(one.user) {
			s.sessions.drop(one)
		}
	}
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

// add makes room among the user's own sessions only. So that no one is locked out by another's either, each user may
// have an equal share of the cap even when it is full.
func (all *sessions) add(fresh *session, most int) {
	all.mu.Lock()
	defer all.mu.Unlock()
	var own []*session
	users := map[string]bool{fresh.user: true}
	for _, s := range all.byID {
		if s.busy.Load() == 0 && time.Since(time.Unix(0, s.used.Load())) > sessionIdle {
			all.drop(s)
			continue
		}
		users[s.user] = true
		if s.user == fresh.user {
			own = append(own, s)
		}
	}
	// The idle ones go first, and of those the one that was used longest ago.
	slices.SortFunc(own, func(a, b *session) int {
		return cmp.Or(cmp.Compare(a.busy.Load(), b.busy.Load()), cmp.Compare(a.used.Load(), b.used.Load()))
	})
	share := max(1, most/len(users))
	for len(all.byID) >= most && len(own) >= share {
		all.drop(own[0])
		own = own[1:]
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
