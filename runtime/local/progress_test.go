package local_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/peer"
)

func TestASlowCallTellsOfItsProgressOnlyWhenAsked(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"categorize","arguments":%s%s}}`
	synctest.Test(t, func(t *testing.T) {
		c := serve(t, answering("hang")) // until the call's budget of time is spent
		c.Send(fmt.Sprintf(call, categorize, `,"_meta":{"progressToken":"t"}`))
		started := time.Now()
		for i := 1; i <= 7; i++ {
			c.Next().Has("notifications/progress", `"progressToken":"t"`, fmt.Sprintf(`"progress":%d,`, i),
				`"categorize: waiting for sonnet"`)
		}
		expect.Equal(t, "the time of seven", time.Since(started), 70*time.Second)
		c.Send(peer.Cancel(1))
		synctest.Wait()
		c.Ask(fmt.Sprintf(call, categorize, "")).Says(`"code":"budget"`)
	})
}
