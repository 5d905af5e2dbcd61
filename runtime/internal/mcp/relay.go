package mcp

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/conductor/conductor/runtime/internal/call"
	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

// A parked call lives in one replica, and its answer may reach another. They pass it on through the ledger, in
// letters of these kinds and in this order.
const (
	offered  = "open"
	answered = "answer"
	taken    = "taken"
	replied  = "reply"
)

const relayPace = 100 * time.Millisecond

// mailbox holds the letters about one ticket. They are sealed with it, so the ledger cannot read them and no other
// user can find them.
type mailbox struct {
	store *ledger.Ledger
	name  string
	seal  cipher.AEAD
}

func (s *Server) mailbox(ticket string, key callKey) mailbox {
	secret := sha256.Sum256(fmt.Appendf(nil, "%s %q", ticket, []string{key.user, key.method, key.provider, key.name}))
	block, _ := aes.NewCipher(secret[:]) // the size is right
	seal, _ := cipher.NewGCMWithRandomNonce(block)
	return mailbox{s.path.Ledger, fmt.Sprintf("%x", sha256.Sum256(secret[:])), seal}
}

func (m mailbox) post(ctx context.Context, kind string, letter []byte) error {
	return m.store.Post(ctx, m.name+kind, m.seal.Seal(nil, nil, letter, nil), call.AnswerTime)
}

// collect takes a letter out, or returns nil. A fault reads as no letter yet.
func (m mailbox) collect(ctx context.Context, kind string) []byte {
	sealed, _ := m.store.Collect(ctx, m.name+kind)
	letter, _ := m.seal.Open(nil, nil, sealed, nil)
	return letter
}

func (m mailbox) await(ctx context.Context, kind string, limit time.Duration) (letter []byte) {
	ctx, done := context.WithTimeout(ctx, limit)
	defer done()
	ticks := time.Tick(relayPace)
	for letter == nil && ctx.Err() == nil {
		<-ticks
		letter = m.collect(ctx, kind)
	}
	return letter
}

// offerToReplicas lets any replica take the ticket, and serves the answer that one of them sends.
func (s *Server) offerToReplicas(ticket string, q *question) {
	box := s.mailbox(ticket, q.call.key)
	if err := box.post(q.ctx, offered, []byte(offered)); err != nil {
		return
	}
	go func() {
		defer box.collect(s.path.Working, offered)
		for ticks := time.Tick(relayPace); q.ctx.Err() == nil; <-ticks {
			if _, waits := s.parked.Load(ticket); !waits {
				return
			}
			answers := box.collect(q.ctx, answered)
			if answers == nil || !s.claim(ticket, q) {
				continue
			}
			_ = box.post(s.path.Working, taken, []byte(taken))
			result, err := s.proceed(s.path.Working, q, value.Shallow(answers))
			reply := jsonrpc.Reply(json.RawMessage("0"), result.JSON(), err)
			_ = box.post(context.WithoutCancel(q.ctx), replied, reply.JSON())
		}
	}()
}

var errReplicaLost = errors.New("the replica that ran this call no longer answers; the call may have run in part")

// relay sends the answers to the replica that holds the ticket, and returns its reply. limit is the call's time-out.
func (m mailbox) relay(ctx context.Context, answers *value.Object, limit time.Duration) (*value.Object, error) {
	const takingTime = 5 * time.Second
	if err := m.post(ctx, answered, answers.JSON()); err != nil {
		return nil, errReplicaLost
	}
	if receipt := m.await(ctx, taken, takingTime); receipt == nil {
		return nil, errReplicaLost
	}
	reply, isReply := jsonrpc.FromServer(m.await(ctx, replied, cmp.Or(limit, time.Hour)+takingTime))
	switch {
	case !isReply:
		return nil, errReplicaLost
	case reply.Error != nil:
		return nil, reply.Error
	}
	return value.Shallow(reply.Result), nil
}
