package server

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/conductor/conductor/runtime/internal/wire"
)

func FuzzAPlainCallIsReadAsTheGatewayReadsIt(f *testing.F) {
	f.Add([]byte(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments":{"n":[1]},"_meta":{"progressToken":"x"}}}`))
	f.Add([]byte(`{"params":{"arguments":1,"arguments":2,"requestId":7},"method":"notifications/cancelled","id":"\u0061"}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		m, err := scan(line)
		if err != nil {
			return
		} else if !json.Valid(m.envelope()) {
			t.Fatalf("the envelope is %s", m.envelope())
		}
		other, _ := wire.FromServer(line)
		params := wire.ObjectOf(other.Params)
		if m.plain && (string(other.ID) != m.id || other.Method != "tools/call" || params.Text("name") != m.tool || !bytes.Equal(params["arguments"], m.arguments)) {
			t.Errorf("%+v is not %+v", m, other)
		}
	})
}
