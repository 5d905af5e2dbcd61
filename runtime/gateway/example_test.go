package gateway_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/conductor/conductor/runtime/gateway"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/provider"
)

type greeter struct{}

func (greeter) Run(ctx context.Context, host provider.Host) error {
	host.Publish(provider.Catalog{Tools: []json.RawMessage{
		[]byte(`{"name": "greet", "inputSchema": {"type": "object", "properties": {"name": {"type": "string"}}}}`),
	}})
	<-ctx.Done()
	return nil
}

func (greeter) Call(_ context.Context, r *provider.Request) (json.RawMessage, error) {
	var arguments struct{ Name string }
	err := json.Unmarshal(r.Arguments, &arguments)
	return provider.Text("Hello, "+arguments.Name, false), err
}

func Example() {
	ctx := context.Background()
	home, _ := os.MkdirTemp("", "conductor")
	store := ledger.Open(home, nil)
	config := gateway.Config{Providers: []gateway.ProviderConfig{{Name: "own", Source: gateway.Source{Type: "custom"}}}}
	g, err := gateway.New(ctx, config, gateway.Options{Ledger: store, Providers: map[string]provider.Provider{"own": greeter{}}, Log: io.Discard})
	if err != nil {
		log.Fatal(err)
	}
	const call = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "own__greet", "arguments": {"name": "world", "token": "abc"}}}`
	_ = g.ServeStdio(ctx, strings.NewReader(call), os.Stdout)
	calls, _ := store.Calls(ctx, ledger.CallFilter{})
	fmt.Println(calls[0].Tool, calls[0].Args, calls[0].Status)
	_, _ = g.Close(ctx), os.RemoveAll(home)
	// Output:
	// {"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"Hello, world"}]}}
	// greet {"name":"world","token":"[REDACTED]"} success
}
