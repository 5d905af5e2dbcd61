package gateway_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

func TestTheGatewayPassesEverythingOn(t *testing.T) {
	t.Parallel()
	for _, generation := range peer.Generations {
		for _, speaks := range peer.Generations {
			t.Run("stdio "+speaks+" to "+generation, func(t *testing.T) {
				t.Parallel()
				provider, heard := child(t, speaks)
				passesEverything(t, serve(t, mock.TeamWith(provider)).As("ada", generation), speaks, heard)
			})
		}
		for _, way := range []struct{ transport, path, speaks string }{
			{"http", "/mcp", "older"}, {"http", "/mcp", "stateless"}, {"http", "/mcp", "both"}, {"sse", "/sse", "older"},
		} {
			t.Run(way.transport+" "+way.speaks+" to "+generation, func(t *testing.T) {
				onFakeClock(t, func(t *testing.T) {
					u := mock.NewUpstream(way.speaks)
					provider := mock.Remote("up", way.transport, network.Serve(t, u).URL+way.path)
					passesEverything(t, serve(t, mock.TeamWith(provider)).As("ada", generation), way.speaks, u.Heard)
				})
			})
		}
	}
}

func passesEverything(t *testing.T, c peer.Client, speaks string, heard func() string) {
	passesTools(t, c, speaks)
	passesPromptsAndResources(c)
	if c.Stateless {
		passesWhatOnlyStatelessClientsHave(c)
	}
	passesProgressAndLogs(t, c)
	passesChanges(t, c, heard)
	passesQuestions(c)
	passesCancelling(t, c, heard)
}

func passesTools(t *testing.T, c peer.Client, speaks string) {
	list := c.Tools().Has(mock.WholeSchema, `"name":"up__whole"`, `"_meta":{"n":9007199254740993}`, `"future":true`)
	list.Has(`"annotations":{"readOnlyHint":true,"x":1}`, `"outputSchema":{"type":"object"}`, `"icons":[{"src":"data:,"}]`)
	list.Has("up__" + mock.Tools[len(mock.Tools)-1]) // it is on the upstream's second page
	whole := c.Call("up__whole", "{}").Has(mock.WholeContent)
	whole.Has(`"structuredContent":{"n":9007199254740993}`, `"own":1.50`, `"future":1`)
	c.Call("up__refuse", "{}").Is(http.StatusOK).Has(`"error":` + mock.WholeError)

	c.Meta = []string{`"own":{"n":9007199254740993}`}
	echo := c.Call("up__echo", "{\"unlisted\":\n18446744073709551615}")
	echo.Says(`"arguments":{"unlisted": 18446744073709551615}`, `"own":{"n":9007199254740993}`, `"name":"echo"`)
	if speaks == "older" {
		expect.Lacks(t, echo.Text(), "io.modelcontextprotocol")
	}
	const complete = `"resultType":"complete"`
	marked := strings.Contains(list.Body, complete) && strings.Contains(echo.Body, complete)
	expect.Equal(t, "whether results have a resultType", marked, c.Stateless)

	// An upstream that reads keys in any case must not be led to another tool.
	c.Ask("tools/call", peer.Named("up__echo", "{}")+`,"NAME":"die"`, "Mcp-Name", "up__echo").Lacks("die")
}

func passesPromptsAndResources(c peer.Client) {
	c.Ask("prompts/list", "").Has(`"up__test_simple_prompt"`)
	prompt := c.Ask("prompts/get", peer.Named("up__test_simple_prompt", `{"a":"b"}`))
	prompt.Has(`"test_simple_prompt{\"a\":\"b\"}"`, mock.Image)
	const partial = `"ref":{"type":"ref/prompt","name":"up__test_simple_prompt"},"argument":{"name":"a","value":""}`
	c.Ask("completion/complete", partial).Has(`\"name\":\"test_simple_prompt\"`)

	c.Ask("resources/list", "").Has("test://static-text")
	c.Ask("resources/templates/list", "").Has("test://template/{id}/data")
	for _, uri := range []string{"test://static-text", "test://template/7/data", "test://link"} {
		c.Read(uri).Has("The text of " + uri)
	}
}

func passesWhatOnlyStatelessClientsHave(c peer.Client) {
	c.Read("test://nonexistent").Has("-32602", `"data":{"uri":"test://nonexistent"}`)
	c.Ask("server/discover", "").Has("Use echo first.", `"cacheScope":"private"`)
	c.Call("up__whole", `{"region":"eu"}`).Is(http.StatusBadRequest).Has("-32020")
	c.Call("up__whole", `{"region":"eu"}`, "Mcp-Param-Region", "eu").Has(mock.WholeContent)
}

// expectThreeSteps asserts that three notifications came before a reply, each with a part that has its step in it.
func expectThreeSteps(t *testing.T, reply peer.Reply, part func(step int) string) {
	t.Helper()
	expect.Equal(t, "the number of notifications", len(reply.Earlier), 3)
	for step, notification := range reply.Earlier {
		expect.Has(t, notification, part(step))
	}
}

func passesProgressAndLogs(t *testing.T, c peer.Client) {
	const token = `"progressToken":9007199254740993`
	c.Meta = []string{token}
	expectThreeSteps(t, c.Call("up__test_tool_with_progress", "{}"), func(int) string { return token })
	c.Meta = nil
	if c.Stateless {
		c.Call("up__test_tool_with_logging", "{}").Lacks("step 2")
		c.Meta = []string{`"io.modelcontextprotocol/logLevel":"info"`}
	}
	expectThreeSteps(t, c.Call("up__test_tool_with_logging", "{}"), func(i int) string { return fmt.Sprint("step ", i) })
}

func passesChanges(t *testing.T, c peer.Client, heard func() string) {
	stream := c.Listen("test://static-text")
	expect.Eventually(t, "the upstream knows of the subscription", func() bool {
		return strings.Contains(heard(), `test://static-text"]`) || strings.Contains(heard(), "resources/subscribe")
	})
	c.Call("up__touch", `{"uri":"test://static-binary"}`)
	c.Call("up__touch", `{"uri":"test://static-text"}`)
	stream.Next().Has("resources/updated", "static-text")
	c.Call("up__grow", "{}")
	for {
		message := stream.Next().Lacks("static-binary").Body
		if message == "" {
			t.Fatal("the stream ended")
		}
		if strings.Contains(message, "tools/list_changed") {
			break
		}
	}
	c.Tools().Has("up__added0")
}

func passesQuestions(c peer.Client) {
	question, result := c.Answering("up__ask", "{}", `{"action":"accept","content":{"name":"Kai"}}`)
	question.Has("elicitation/create", mock.NameForm)
	result.Says("Hello", "Kai")
	const sampled = `{"role":"assistant","model":"m","content":{"type":"text","text":"Paris"}}`
	question, result = c.Answering("up__test_sampling", "{}", sampled)
	question.Has("sampling/createMessage")
	result.Says("Paris")
}

func passesCancelling(t *testing.T, c peer.Client, heard func() string) {
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	hasty := c
	hasty.Context = ctx
	hasty.Begin("up__slow", mock.Endless)
	awaitHeard(t, heard, mock.Endless)
	before := len(heard())
	if c.Stateless {
		hangUp()
	} else {
		c.Post(peer.Cancel(c.LastID()))
	}
	expect.Eventually(t, "the upstream is told", func() bool {
		news := heard()[before:]
		return strings.Contains(news, "gave-up") || strings.Contains(news, "notifications/cancelled")
	})
}

func TestAQuestionNeverReachesAnotherUser(t *testing.T) {
	t.Parallel()
	// Over standard input and output, nothing ties an older upstream's question to a call.
	up, _ := child(t, "older")
	g := serve(t, mock.TeamWith(up))
	ada, bob := g.Stateless("ada"), g.Stateless("bob")
	state := ada.Call("up__ask", "{}").RequestState()
	decline := func(c peer.Client) peer.Reply { return c.Retry("up__ask", "{}", state, "question", peer.No) }
	decline(bob).Has("requestState is unknown")
	bob.Call("up__ask", "{}").Has("cannot tell which user")
	decline(ada).Says("decline")
	decline(ada).Has("requestState is unknown")
	g.Mute("bob").Call("up__ask", "{}").Has("does not support elicitation/create")
}
