package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
)

// The tool is not marked read-only, which is the dearer case for an audit.
const (
	echoTool = `{"name":"echo","description":"Gives its text back.",` +
		`"inputSchema":{"type":"object","properties":{"text":{"type":"string"}}}}`
	echoServer = `"capabilities":{"tools":{}},"serverInfo":{"name":"echo","version":"1"}`
)

type echoRequest struct {
	ID     json.RawMessage
	Method string
	Params struct {
		ProtocolVersion string
		Arguments       struct{ Text json.RawMessage }
	}
}

// echo is an upstream that costs next to nothing.
func echo(in io.Reader, out io.Writer) {
	lines := bufio.NewReaderSize(in, 64<<10)
	replies := bufio.NewWriterSize(out, 64<<10)
	for {
		line, errRead := lines.ReadBytes('\n')
		var r echoRequest
		_ = json.Unmarshal(line, &r) // what has no id gets no reply
		if r.ID != nil {
			_, _ = fmt.Fprintf(replies, `{"jsonrpc":"2.0","id":%s,%s}`+"\n", r.ID, r.answer()) // Flush reports it
		}
		if lines.Buffered() == 0 {
			if err := replies.Flush(); err != nil {
				return
			}
		}
		if errRead != nil {
			return
		}
	}
}

// answer returns the member of the reply that has the result or the error.
func (r *echoRequest) answer() string {
	switch r.Method {
	case "tools/call":
		return `"result":{"content":[{"type":"text","text":` + cmp.Or(string(r.Params.Arguments.Text), `""`) + `}]}`
	case "initialize":
		return fmt.Sprintf(`"result":{"protocolVersion":%q,%s}`, r.Params.ProtocolVersion, echoServer)
	case "tools/list":
		return `"result":{"tools":[` + echoTool + `]}`
	case "ping":
		return `"result":{}`
	}
	return `"error":{"code":-32601,"message":"Method not found"}`
}
