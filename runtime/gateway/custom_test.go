package gateway_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
)

// fixed is a Go provider with one catalog and one reply.
type fixed struct {
	catalog provider.Catalog
	reply   string
}

func (f fixed) Run(ctx context.Context, host provider.Host) error {
	host.Publish(f.catalog)
	<-ctx.Done()
	return nil
}

func (f fixed) Call(context.Context, *provider.Request) (json.RawMessage, error) {
	return []byte(f.reply), nil
}

func serveFixed(t *testing.T, f fixed) *served {
	s := setup{custom: map[string]provider.Provider{"own": f}}
	return s.serve(t, mock.TeamWith(mock.Provider("own", "custom")))
}

func TestADefinitionThatIsNoObjectCostsOnlyItself(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		tools := []json.RawMessage{[]byte(`null`), []byte(`"a"`), []byte(`7`), []byte(`{"name":"say"}`)}
		g := serveFixed(t, fixed{provider.Catalog{Tools: tools}, string(provider.Text("said", false))})
		g.Older("bob").Call("own__say", "{}").Says("said")
		expect.Has(t, g.log.String(), "a definition is left out")
	})
}

func TestTheAuditKeepsOnlyTheCodeAndTheRulesOfAConfidentialFailure(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g := serveFixed(t, fixed{
			catalog: provider.Catalog{Tools: []json.RawMessage{[]byte(`{"name":"say"}`)}, Confidential: true},
			reply: `{"isError":true,"content":[{"type":"text","text":"private"}],` +
				`"structuredContent":{"code":"rejected","verdict":{"failed":["short"],"feedback":"private"}}}`,
		})
		g.Older("bob").Call("own__say", "{}").Says("private")
		got := expect.One(t, g.audit(ledger.CallFilter{})).Error
		if want := `{"code":"rejected","failed":["short"]}`; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
