package peer

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
)

const (
	statelessVersion = `"io.modelcontextprotocol/protocolVersion":"2026-07-28"`
	capabilitiesKey  = `"io.modelcontextprotocol/clientCapabilities":`
)

// Whole messages.
const (
	Ping        = `{"jsonrpc":"2.0","id":"p","method":"ping"}`
	Initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
)

// Initialize returns the first message of an older client.
func Initialize(revision, capabilities string) string {
	const params = `{"protocolVersion":%q,"capabilities":%s,"clientInfo":{"name":"t","version":"1"}}`
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":`+params+"}", revision, capabilities)
}

// Call returns an older client's call of a tool. It puts the id last, as Claude Code does.
func Call(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"method":"tools/call","params":{%s},"jsonrpc":"2.0","id":%d}`, Named(tool, arguments), id)
}

// Cancel returns the notification that gives a request up.
func Cancel(id int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id)
}

// Stateless returns a stateless client's request. params has the members of that object.
func Stateless(id, method, params string) string {
	if params != "" {
		params += ","
	}
	const meta = `"_meta":{` + statelessVersion + "," + capabilitiesKey + "{}}"
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%q,"method":%q,"params":{%s%s}}`, id, method, params, meta)
}

// Lines is a client that has a message on each line.
type Lines struct {
	t        testing.TB
	in       io.WriteCloser
	received chan string
}

// NewLines returns the client of a server's input and output. It reads ahead, so the server never waits for it.
func NewLines(t testing.TB, in io.WriteCloser, out io.Reader) *Lines {
	l := &Lines{t: t, in: in, received: make(chan string, 2048)}
	go func() {
		defer close(l.received)
		for lines := bufio.NewReader(out); ; {
			line, err := lines.ReadString('\n')
			if line != "" {
				l.received <- line
			}
			if err != nil {
				return
			}
		}
	}()
	return l
}

// Send writes a line.
func (l *Lines) Send(line string) {
	l.t.Helper()
	_, err := io.WriteString(l.in, line+"\n")
	expect.NoError(l.t, err)
}

// Next returns the next message, which must be a whole line of JSON.
func (l *Lines) Next() Reply {
	l.t.Helper()
	line := <-l.received
	if !json.Valid([]byte(line)) || line[len(line)-1] != '\n' {
		l.t.Fatalf("the server wrote %q", line)
	}
	return Reply{t: l.t, Body: line}
}

// Ask is Send and Next.
func (l *Lines) Ask(line string) Reply {
	l.t.Helper()
	l.Send(line)
	return l.Next()
}

// Finish closes the input, and returns the messages that the server still writes.
func (l *Lines) Finish() []Reply {
	_ = l.in.Close()
	var rest []Reply
	for line := range l.received {
		rest = append(rest, Reply{t: l.t, Body: line})
	}
	return rest
}
