package gateway_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

type listedTool struct {
	Name        string
	InputSchema json.RawMessage
}

func listedTools(t *testing.T, c peer.Client) []listedTool {
	t.Helper()
	return expect.Decode[struct{ Result struct{ Tools []listedTool } }](t, c.Tools().Body).Result.Tools
}

func toolNames(t *testing.T, c peer.Client) []string {
	t.Helper()
	var names []string
	for _, tool := range listedTools(t, c) {
		names = append(names, tool.Name)
	}
	return names
}

func TestALongNameIsShortened(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		ada := serve(t, mock.TeamWith(upstream(t, "first", "prefix: false"), upstream(t, "up"))).Older("ada")
		var shortened []string
		for _, name := range toolNames(t, ada) {
			if len(name) > 64 {
				t.Errorf("%s is too long", name)
			}
			if strings.HasPrefix(name, "up__a_tool") {
				shortened = append(shortened, name)
			}
		}
		ada.Call(expect.One(t, shortened), "{}").Says("takes_it_past_the_limit")
	})
}

func TestANameThatCollidesIsHeldBack(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		config := mock.TeamWith(upstream(t, "first", "prefix: false"), upstream(t, "up"))
		g := serve(t, config)
		ada := g.Older("ada")
		expectHeldBack := func(reason string) {
			t.Helper()
			g.logLine("held back " + reason)
			g.Health("key-ada").Has(`"degraded":true`, reason)
		}
		before := fmt.Sprint(toolNames(t, ada))
		rival := mock.NewUpstream("older")
		g.reload(config + provide(t, rival, "rival", "prefix: false"))
		expectHeldBack("echo: its name collides with those of first")
		expect.Equal(t, "the names", fmt.Sprint(toolNames(t, ada)), before)
		ada.Call("echo", "{}").Succeeds()
		expect.Lacks(t, rival.Heard(), "tools/call")

		ada.Call("grow", `{"name":"up__"}`)
		ada.Call("grow", `{"name":"conductor__"}`)
		time.Sleep(time.Second)
		expectHeldBack("up__added0: its name collides")
		expectHeldBack("conductor__added1")
	})
}

// docs/measurements.md gives the sizes that this logs.
func TestDiscovery(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		u := mock.NewUpstream("older")
		u.Records = 500 - len(mock.Tools)
		const groups = "\ngroups: [{name: all, providers: ['*']}, {name: lazy, providers: ['*'], discovery: lazy}]\n"
		providers := mock.Providers(provide(t, u, "up"), upstream(t, "wordy", "allow_tools: ['record_*']"))
		g := serve(t, mock.Users(mock.User("ada", "all"), mock.User("bob", "lazy"))+groups+providers)
		lazy := g.Older("bob")
		all, few := g.Older("ada").Tools().Body, lazy.Tools().Lacks("up__").Body
		t.Logf("eager %d bytes, lazy %d", len(all), len(few))
		if 50*len(few) >= len(all) {
			t.Errorf("the lazy list has %d bytes of %d", len(few), len(all))
		}
		expect.Count(t, all, `"name":"up__`, 500)

		expect.Equal(t, "the providers", lazy.Call("conductor__list_providers", "{}").Text(),
			`[{"name":"up","description":"A mock.","instructions":"Use echo first.","toolCount":500},`+
				`{"name":"wordy","toolCount":0}]`)
		const whole = `{"description":"It does whole.","inputSchema":` + mock.WholeSchema + `,"name":"whole"}`
		lazy.Call("conductor__list_tools", `{"provider":"up"}`).Says(whole)
		lazy.Call("conductor__list_tools", `{"provider":"x"}`).Says(`Unknown provider: "x". Available: up, wordy`)

		hits := expect.Decode[[]struct {
			Provider, Name, Tool string
			Score                float64
		}](t, lazy.Call("conductor__search_tools", `{"query":"reading records 77","limit":3}`).Text())
		if len(hits) != 3 || hits[0].Provider != "up" || hits[0].Name != "record_77" || hits[0].Score <= hits[1].Score {
			t.Fatalf("found %v", hits)
		}
		for _, name := range []string{hits[0].Tool, hits[0].Name} {
			reply := lazy.Call("conductor__call_tool", "{"+peer.Named(name, `{"id":9007199254740993}`)+"}")
			reply.Says(`"name":"record_77"`, "9007199254740993")
		}
		lazy.Call("conductor__call_tool", `{"name":"up__echo","id":1}`).Says("under arguments")
		lazy.Call("conductor__search_tools", "{}").Says("give query")
	})
}

func TestASearchIsBounded(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		u := mock.NewUpstream("older")
		u.Records = 100
		u.Padding = strings.Repeat(" 記録", 5000)
		ada := serve(t, mock.TeamWith(provide(t, u, "up"))).Stateless("ada")
		got := ada.Call("conductor__search_tools", `{"query":"記録","limit":1e9}`).Text()
		if len(got) > 8<<10 || strings.Count(got, `"score"`) < 5 {
			t.Errorf("the reply has %d bytes: %.300s", len(got), got)
		}
	})
}
