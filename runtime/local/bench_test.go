package local_test

import (
	"bytes"
	"fmt"
	"io"
	"testing"

	"github.com/conductor/conductor/gen"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/registry"
)

// BenchmarkASmallCall is for profiling what the MCP door and the path add to the loop.
func BenchmarkASmallCall(b *testing.B) {
	builtIn, err := registry.Decode(gen.Registry)
	if err != nil {
		b.Fatal(err)
	}
	rt, err := runtime.New(runtime.Options{Registries: []*registry.Registry{builtIn}})
	if err != nil {
		b.Fatal(err)
	}
	const call = `{"jsonrpc":"2.0","id":%d,"method":"tools/call",` +
		`"params":{"name":"base64_encode","arguments":{"text":"Line %[1]d of a short text"}}}` + "\n"
	var in bytes.Buffer
	for id := range b.N {
		fmt.Fprintf(&in, call, id)
	}
	b.ReportAllocs()
	b.ResetTimer()
	if err := local.Open(rt, local.Options{}).ServeStdio(b.Context(), &in, io.Discard); err != nil {
		b.Fatal(err)
	}
}
