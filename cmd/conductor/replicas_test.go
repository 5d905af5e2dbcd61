package main

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

// database is a PostgreSQL server of one test's own, since it is restarted.
type database struct {
	t   *testing.T
	dir string
}

func newDatabase(t *testing.T) database {
	if os.Getenv("CONDUCTOR_TEST_POSTGRES") == "" {
		t.Skip("needs PostgreSQL; .ci/run installs it and sets CONDUCTOR_TEST_POSTGRES")
	}
	d := database{t: t}
	d.dir = d.control("new")
	d.control("start")
	t.Cleanup(func() {
		d.control("stop")
		_ = os.RemoveAll(d.dir)
	})
	return d
}

func (d database) control(verb string) string {
	out, err := exec.Command(repository(".ci", "postgres"), verb, d.dir).Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		d.t.Fatalf("%s: %s", verb, exit.Stderr)
	}
	return strings.TrimSpace(string(out))
}

// replicas returns two gateways that share nothing but the database. The one finds it in its config, and the other in
// its environment.
func (d database) replicas(config string) (a, b *served) {
	address := "postgres://postgres:hunter-two@/postgres?port=5432&host=" + d.dir
	first := shopSandbox(d.t, "ledger: '"+address+"'\n"+config)
	first.setenv("CONDUCTOR_CONFIG=conductor.yaml")
	second := shopSandbox(d.t, config)
	second.setenv("CONDUCTOR_LEDGER=" + address)
	return first.gateway("serve"), second.gateway("serve")
}

func TestReplicasShareLimitsApprovalsAndQuestions(t *testing.T) {
	t.Parallel()
	shop := network.Shop(t)
	config := mock.ShopConfig(shop, "", "rateLimits: {price: 3}") + mock.Child("up", "older")
	config = strings.Replace(config, "groups: [narrow], ", "groups: [narrow], maxCallsPerMinute: 5", 1)
	a, b := newDatabase(t).replicas(config)
	both := []*served{a, b}

	for i := range 8 {
		both[i%2].Mute("ada").Call("shop__price", `{"id":"a"}`).Is(http.StatusOK)
		want := http.StatusOK
		if i >= 5 {
			want = http.StatusTooManyRequests
		}
		both[i%2].Mute("bob").Call("cmd__slugify", `{"text":"a"}`).Is(want)
	}
	expect.Equal(t, "the calls that passed a limit of 3", shop.Count("GET"), 3)

	id := a.Mute("ada").Call("cmd__refund", refundInput).Pending()
	b.run("approve", id, "--key", "key-eve", "--config", "conductor.yaml")
	var all sync.WaitGroup
	for i := range 16 {
		all.Go(func() { both[i%2].Mute("ada").Call("cmd__refund", refundInput) })
	}
	all.Wait()
	expect.Equal(t, "the requests on one approval", shop.Count("POST"), 1)

	for _, c := range []struct{ tool, arguments, key, answer, want string }{
		{"cmd__refund", `{"order":"b","cents":5}`, "approval", peer.Yes, `"ran":true`},
		{"up__ask", "{}", "question", `{"action":"accept","content":{"name":"Kai"}}`, "Kai"},
	} {
		state := a.Stateless("ada").Call(c.tool, c.arguments).RequestState()
		answer := func(client peer.Client) peer.Reply { return client.Retry(c.tool, c.arguments, state, c.key, c.answer) }
		answer(b.Stateless("eve")).Lacks(c.want)
		answer(b.Stateless("ada")).Has(c.want)
		answer(a.Stateless("ada")).Lacks(c.want)
	}
}

func TestReplicasOutliveEachOtherAndTheDatabase(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	a, b := d.replicas(mock.TeamWith(mock.Child("up", "older")))
	var l load
	l.start(a, 16)
	l.awaitAnswers(t, 500)
	a.kill()
	l.clients.Wait()

	d.control("stop")
	b.Mute("ada").Call("up__echo", "{}").Has("was not sent")
	b.Health("").Has(`"ok":false`)
	d.control("start")
	b.eventually("the gateway recovers", func() bool { return strings.Contains(b.Health("").Body, `"ok":true`) })
	b.Mute("ada").Call("up__echo", "{}").Succeeds().Lacks("hunter-two")
	expect.Lacks(t, b.read("log"), "hunter-two")
	l.expectAudited(a.sandbox)
}
