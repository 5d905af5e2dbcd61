package gateway

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/conductor/conductor/runtime/provider"
)

func TestAPersonHasTenMinutesToAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answerAfter := func(wait time.Duration) error {
			c := &caller{info: provider.ClientInfo{Capabilities: json.RawMessage(`{"elicitation":{}}`)}, ask: func(ctx context.Context, _ string, _ json.RawMessage) (json.RawMessage, error) {
				time.Sleep(wait)
				return nil, context.Cause(ctx)
			}}
			_, err := c.Ask(t.Context(), "elicitation/create", nil)
			return err
		}
		if early, late := answerAfter(10*time.Minute-time.Second), answerAfter(10*time.Minute+time.Second); early != nil || late == nil || !strings.Contains(late.Error(), "10m") {
			t.Errorf("in time: %v; too late: %v", early, late)
		}
	})
}
