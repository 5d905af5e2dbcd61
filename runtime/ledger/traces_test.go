package ledger

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/conductor/conductor/testdata/support/expect"
)

func TestATraceEndsAtItsTimeOrWhenItIsPruned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := Open(t.TempDir(), func(err error) { t.Error(err) })
		defer func() { _ = l.Close() }()
		for call, lifetime := range map[string]time.Duration{"brief": time.Hour, "long": 48 * time.Hour} {
			trace := Trace{Call: call, Time: time.Now(), Expires: time.Now().Add(lifetime), Attempts: []byte(`["said"]`)}
			expect.NoError(t, l.KeepTrace(t.Context(), trace))
		}
		whole, err := l.Traces(t.Context(), "brief", 0)
		expect.NoError(t, err)
		expect.Equal(t, "its attempts", string(expect.One(t, whole).Attempts), `["said"]`)

		time.Sleep(2 * time.Hour)
		listed, err := l.Traces(t.Context(), "", 0)
		expect.NoError(t, err)
		expect.Equal(t, "the one that is left", expect.One(t, listed).Call, "long")
		expect.Equal(t, "the attempts in a list", len(listed[0].Attempts), 0)

		l.Record(Attempt{Time: time.Now()})
		l.flush()
		var stored int
		_, err = l.scanOne(t.Context(), "SELECT count(*) FROM traces", nil, &stored)
		expect.NoError(t, err)
		expect.Equal(t, "the stored ones", stored, 1)

		pruned, err := l.Prune(t.Context(), time.Now().Add(-time.Hour))
		expect.NoError(t, err)
		expect.Equal(t, "the pruned ones", pruned.Traces, 1)
	})
}
