package main

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

// soakCalls end in each way in which a call can.
var soakCalls = []struct{ tool, want string }{
	{"cmd__slugify", "call-"},
	{"cmd__truncate", "invalid_input"},
	{"up__echo", "call "},
	{"up__fail", "It failed"},
	{"up__absent", "absent"},
}

// soakSlack is how much each gauge may grow. The collector's goal is twice what is in use, so 8 MB there is 50 bytes a
// call.
var soakSlack = map[string]float64{"go_goroutines": 12, "process_open_fds": 6, "go_memstats_next_gc_bytes": 8e6}

// gauges has the least value that each has had. That is what stays, whenever the collector last ran.
type gauges map[string]float64

func (least gauges) read(admin peer.Client) {
	for line := range strings.Lines(admin.Get("/metrics").Body) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		now, _ := strconv.ParseFloat(text, 64)
		if soakSlack[name] > 0 && (least[name] == 0 || now < least[name]) {
			least[name] = now
		}
	}
}

// soak makes the calls with the numbers from one to another.
func soak(t *testing.T, clients []peer.Client, from, to int) gauges {
	least := gauges{}
	var all sync.WaitGroup
	for i, client := range clients {
		all.Go(func() {
			for n := from + i; n < to; n += len(clients) {
				c := soakCalls[n%len(soakCalls)]
				reply := client.Call(c.tool, fmt.Sprintf(`{"text":"call %d"}`, n))
				if !strings.Contains(reply.Body, c.want) {
					t.Errorf("%s gave %s", c.tool, reply.Body)
					return
				}
				if i == 0 && n%(50*len(clients)) == 0 {
					least.read(client)
				}
			}
		})
	}
	all.Wait()
	return least
}

func TestManyCallsLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	expect.Soak(t, "it makes 100,000 calls")
	if runtime.GOOS != "linux" {
		t.Skip("it counts descriptors as Linux shows them")
	}
	g := gatewayOf(t, mock.TeamWith(mock.Commands, mock.Child("up", "older")))
	var clients []peer.Client
	for range 4 {
		clients = append(clients, g.Older("ada"), g.Stateless("ada"))
	}
	soak(t, clients, 0, 10_000) // fills the cache
	early := soak(t, clients, 10_000, 20_000)
	soak(t, clients, 20_000, 90_000)
	late := soak(t, clients, 90_000, 100_000)
	t.Log(early, late)
	for name, slack := range soakSlack {
		if early[name] == 0 || late[name] > early[name]+slack {
			t.Errorf("%s went from %v to %v", name, early[name], late[name])
		}
	}
}
