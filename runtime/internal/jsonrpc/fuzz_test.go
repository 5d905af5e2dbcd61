package jsonrpc

import (
	"encoding/json"
	"testing"
)

func FuzzAMessageIsReadOrRefused(f *testing.F) {
	f.Add([]byte(`{"method":"tools/call","params":{"name":"a","arguments":{"id":["\"}"]}},"jsonrpc":"2.0",` +
		`"id":9007199254740993}`))
	f.Add([]byte(`{"jsonrpc":"2.0","id":"a","error":{"code":-1,"message":"m","data":null}}`))
	f.Add([]byte(`{"params":{"arguments":1,"arguments":2,"requestId":7},"method":"notifications/cancelled",` +
		`"id":"\u0061"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, allowRepeatedKeys := range []bool{false, true} {
			m, refusal := FromClient(data, allowRepeatedKeys)
			if refusal == nil && (!json.Valid(data) || !json.Valid(m.JSON())) {
				t.Errorf("%q was taken from a client, as %q", data, m.JSON())
			}
		}
		if m, ok := FromServer(data); ok && m.Result != nil && !json.Valid(m.Result) {
			t.Errorf("%q was taken from a server", data)
		}
		if id := outlineOf(data).ID(); id != nil && !json.Valid(id) {
			t.Errorf("the id of %q is %q", data, id)
		}
	})
}
