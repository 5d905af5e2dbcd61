package gateway_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

// narrowConfig lets ada use everything, and bob a few tools of the providers up and cmd.
func narrowConfig(t *testing.T) string {
	const groups = `
groups:
- {name: all, providers: ['*']}
- {name: narrow, providers: [up, cmd], allow_tools: ['up__e*', grow, 'cmd__slug*'], exclude_tools: [env]}
- {name: other, providers: [up], allow_tools: [look]}
`
	users := mock.Users(mock.User("ada", "all"), mock.User("bob", "narrow, other"))
	return users + groups + mock.Providers(mock.Commands, upstream(t, "up"), upstream(t, "vault"))
}

func TestNoListHasWhatAUserMayNotCall(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g := serve(t, narrowConfig(t))
		bob := g.Older("bob")
		for _, list := range []peer.Reply{
			bob.Tools().Has("up__echo", "up__look", "cmd__slugify"),
			bob.Ask("prompts/list", ""),
			bob.Ask("resources/list", ""),
			g.Stateless("bob").Ask("server/discover", ""),
			bob.Call("conductor__list_providers", "{}").Says(`{"name":"up","toolCount":3}`),
			bob.Call("conductor__list_tools", `{"provider":"up"}`),
			bob.Call("conductor__search_tools", `{"query":"env whole vault count words"}`),
		} {
			list.Succeeds().Lacks("vault", "does env", "does whole", "word_count")
			list.Lacks("test://", "test_simple_prompt", "Use echo first")
		}
	})
}

var messageID = regexp.MustCompile(`"id":\d+`)

// expectAlike asserts that the reply for a hidden name is that for an absent one, but for the name.
func expectAlike(t *testing.T, hidden, absent string, try func(name string) peer.Reply) {
	t.Helper()
	replyTo := func(name string) string {
		reply := try(name)
		return fmt.Sprint(reply.Status, " ", messageID.ReplaceAllString(reply.Body, ""))
	}
	expect.Equal(t, "the reply for "+hidden, replyTo(hidden), strings.ReplaceAll(replyTo(absent), absent, hidden))
}

func TestWhatIsHiddenIsRefusedAsIfItWereAbsent(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		bob := serve(t, narrowConfig(t)).Older("bob")
		for _, tool := range []string{"up__env", "vault__echo", "cmd__word_count", "env"} {
			expectAlike(t, tool, "nothing", func(name string) peer.Reply { return bob.Call(name, "{}") })
			expectAlike(t, tool, "nothing", func(name string) peer.Reply {
				return bob.Call("conductor__call_tool", `{"name":"`+name+`"}`)
			})
		}
		expectAlike(t, "vault", "nothing", func(name string) peer.Reply {
			return bob.Call("conductor__list_tools", `{"provider":"`+name+`"}`)
		})
		expectAlike(t, "test://static-text", "test://nothing", bob.Read)
		expectAlike(t, "up__test_simple_prompt", "nothing", func(name string) peer.Reply {
			return bob.Ask("prompts/get", `"name":"`+name+`"`)
		})
		expectAlike(t, "word_count", "nothing", func(name string) peer.Reply {
			return bob.Call("conductor__verify", `{"command":"`+name+`","input":{"text":"a"},"output":{"words":1}}`)
		})
		const allowed = `{"command":"cmd__slugify","input":{"text":"A b"},"output":{"slug":"a-b"}}`
		bob.Call("conductor__verify", allowed).Says(`"ok":true`)
	})
}

func TestRoutesAndPlansKnowOnlyTheCallersCommands(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		const fitting = `{"fitting":["word_count"]}`
		const plan = `{"name":"a","result":"{n: steps.b.words}","steps":[` +
			`{"as":"a","command":"word_coun","input":"input"},{"as":"b","command":"word_count","input":"input"}]}`
		g := setup{answers: []string{fitting, fitting, plan}}.serve(t, narrowConfig(t))
		bob := g.Older("bob")
		const goal = `{"goal":"count","input":{"text":"a"}}`
		bob.Call("conductor__route", goal).Says(`"ok":false`, `"candidates":["slugify"]`)
		planned := bob.Call("conductor__plan", goal).Says(`"ok":false`, `unknown command \"word_count\"`)
		prompts := g.model.Prompts()
		for _, text := range []string{planned.Text(), prompts[0], prompts[2]} {
			expect.Lacks(t, text, `mean \"word_count`, "extract_urls")
		}
	})
}

func TestAUserIsNotToldOfChangesToWhatIsHidden(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g := serve(t, narrowConfig(t))
		ada := g.Older("ada")
		stream := g.Older("bob").Listen()
		ada.Call("vault__grow", "{}")
		ada.Call("up__grow", "{}")
		time.Sleep(time.Second)
		ada.Tools().Has(`"vault__added0"`, `"up__added0"`)
		g.stop()
		stream.Last().Lacks("list_changed")
	})
}

func TestExcludingAProviderHidesAllOfIt(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		const groups = "\ngroups: [{name: most, providers: ['*'], exclude_tools: ['hr__*', slugfy]}]\n"
		g := serve(t, mock.Users(mock.User("bob", "most"))+groups+mock.Providers(mock.Commands, upstream(t, "hr")))
		bob := g.Older("bob")
		bob.Ask("resources/list", "").Lacks("test://static")
		bob.Read("test://link").Lacks("The text of")
		expect.Lacks(t, bob.Call("conductor__list_providers", "{}").Text(), `"hr"`)
		expect.Has(t, g.logLine("slugfy"), `matches no tool; check its spelling","scope":"gateway","pattern":"slugfy"`)
	})
}

func TestAnEmptyListGrantsNothing(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g := serve(t, mock.Users(mock.User("ada", "all"), mock.User("bob", "none"))+`
groups: [{name: all, providers: ['*']}, {name: none, providers: ['*'], allow_tools: []}]
server: {allowedOrigins: []}
`+mock.Providers(mock.Commands, upstream(t, "open"), upstream(t, "shut", "allow_tools: []")))
		for user, closed := range map[string]string{"ada": "shut", "bob": "open"} {
			c := g.Older(user)
			c.Tools().Lacks(closed + "__")
			c.Ask("prompts/list", "").Lacks(closed + "__")
			c.Call(closed+"__echo", "{}").Has("not found")
			c.Call("conductor__call_tool", `{"name":"`+closed+`__echo"}`).Has("not found")
		}
		g.Older("ada").Call("open__echo", "{}").Says("tools/call")
		bob := g.Older("bob")
		bob.Ask("resources/list", "").Lacks("test://")
		bob.Tools().Lacks("conductor__route")
		bob.Read("test://static-text").Has("not found")
		bob.Call("conductor__list_providers", "{}").Lacks("open")
		bob.Post("{}", "Origin", "http://localhost").Is(http.StatusForbidden)
	})
}

func TestAllowedOrigins(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		const allowed = "https://app.example"
		g := serve(t, "server: {allowedOrigins: ['"+allowed+"']}\n"+mock.TeamWith(mock.Commands))
		ada := g.Older("ada")
		from := func(origin string) peer.Reply { return ada.Call("cmd__slugify", `{"text":"A b"}`, "Origin", origin) }
		from(allowed).Says("a-b")
		from(allowed + ".org").Is(http.StatusForbidden)
		from("http://localhost").Is(http.StatusForbidden)
		preflight := g.WithKey("").Do(http.MethodOptions, "/mcp", nil, "Origin", allowed).Last()
		expect.Equal(t, "the allowed origin", preflight.Header.Get("Access-Control-Allow-Origin"), allowed)
	})
}

func TestRateLimits(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		users := mock.Users(mock.User("ada", "all", "maxCallsPerMinute: 0"), mock.User("bob", "all"), mock.User("eve", "all"))
		providers := mock.Providers(upstream(t, "up", "rateLimits: {'ec*': 2}"))
		g := serve(t, "server: {maxCallsPerMinute: 3}\n"+users+mock.AllGroup+providers)
		for _, generation := range []string{"older", "stateless", "older"} {
			g.As("bob", generation).Call("up__look", "{}").Is(http.StatusOK)
		}
		refused := g.Older("bob").Call("up__look", "{}").Is(http.StatusTooManyRequests)
		refused.Has(`{"error":{"code":"rate_limited"`, `"details":{"limit":3}`)
		expect.Equal(t, "Retry-After", refused.Header.Get("Retry-After"), "60")

		ada := g.Stateless("ada")
		for _, tool := range []string{"up__echo", "up__echo", "up__look"} {
			ada.Call(tool, "{}").Succeeds()
		}
		g.Older("eve").Call("up__echo", "{}").Succeeds()
		ada.Call("conductor__call_tool", `{"name":"up__echo"}`).Has("echo allows 2 calls a minute; retry after")
		denied := g.audit(ledger.CallFilter{Status: ledger.Denied})
		expect.Equal(t, "the refusals", summary(denied), "bob up look denied\nada up echo denied")

		time.Sleep(time.Minute + time.Second)
		g.Older("bob").Call("up__look", "{}").Succeeds()
		ada.Call("up__echo", "{}").Succeeds()
	})
}

func TestOneUserCannotPushOutAnother(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		users := mock.Users(mock.User("ada", "all"), mock.User("bob", "all"), mock.User("eve", "all"))
		g := serve(t, "server: {maxSessions: 4}\n"+users+mock.AllGroup+mock.Providers(mock.Commands))
		ada, first := g.Older("ada"), g.Older("bob")
		var last peer.Client
		for range 20 {
			time.Sleep(time.Second)
			last = g.Older("bob")
		}
		g.Health("").Has(`"sessions":4`)
		first.Ping().Is(http.StatusNotFound)
		for _, c := range []peer.Client{g.Older("eve"), ada, last} {
			c.Ping().Has(`"result":{}`)
		}
	})
}
