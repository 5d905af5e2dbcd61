package mcpclient

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/conductor/conductor/runtime/internal/providers/providertest"
	"github.com/conductor/conductor/runtime/provider"
)

func TestAMessageOnASharedStreamHasAnOwnerOnlyWhileOneUserCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := (&connection{}).newLink()
		for _, user := range []string{"ann", "bob"} {
			client := &providertest.Client{ClientInfo: provider.ClientInfo{User: user}}
			l.pending[user] = &call{from: providertest.Request("t", `{}`, client)}
		}
		anns := l.pending["ann"]
		expect := func(when string, ofQuestion, ofLog *call) {
			t.Helper()
			if l.owner(nil, true) != ofQuestion || l.owner(nil, false) != ofLog {
				t.Errorf("a question or a log message has the wrong owner %s", when)
			}
		}

		expect("while both call", nil, nil)
		l.finish([]byte("bob"), l.pending["bob"])
		expect("just after the other gave up", nil, nil)
		time.Sleep(lateQuestions + time.Second)
		expect("when the other's call can ask no more", anns, nil)
		time.Sleep(lateLogs)
		expect("when the other's call can log no more", anns, anns)
	})
}
