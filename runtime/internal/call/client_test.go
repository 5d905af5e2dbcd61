package call

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// slowPerson answers after a while.
type slowPerson struct {
	Terminal
	wait time.Duration
}

func (slowPerson) Can(string, json.RawMessage) bool { return true }

func (p slowPerson) Ask(ctx context.Context, _ string, _ json.RawMessage) (json.RawMessage, error) {
	time.Sleep(p.wait)
	return nil, context.Cause(ctx)
}

func TestAPersonHasTenMinutesToAnswerWhichTheTimeOutDoesNotCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answerAfter := func(wait time.Duration) error {
			c := &Call{Client: slowPerson{wait: wait}}
			ctx, stop := c.clock.start(t.Context(), time.Minute, "tool")
			defer stop()
			_, err := c.timedClient().Ask(ctx, "elicitation/create", nil)
			return err
		}
		if err := answerAfter(10*time.Minute - time.Second); err != nil {
			t.Errorf("in time: %v", err)
		}
		if err := answerAfter(10*time.Minute + time.Second); err == nil || !strings.Contains(err.Error(), "10m") {
			t.Errorf("too late: %v", err)
		}
	})
}
