package peer

import (
	"bufio"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
)

// Reply is the answer to one request, or one message of a stream. Its assertions return it, so that they chain.
type Reply struct {
	t testing.TB
	// Status is 0 over standard output, and if no answer came. Body then has the cause.
	Status int
	Header http.Header
	Body   string
	// Earlier has the notifications that came before it in its stream.
	Earlier []string
}

// Is asserts the HTTP status.
func (r Reply) Is(status int) Reply {
	r.t.Helper()
	if r.Status != status {
		r.t.Errorf("the status is %d, want %d: %.2000s", r.Status, status, r.Body)
	}
	return r
}

// Has asserts parts of the body.
func (r Reply) Has(parts ...string) Reply {
	r.t.Helper()
	expect.Has(r.t, r.Body, parts...)
	return r
}

// Lacks asserts that neither the body nor a notification before it has any of the parts.
func (r Reply) Lacks(parts ...string) Reply {
	r.t.Helper()
	for _, message := range r.Earlier {
		expect.Lacks(r.t, message, parts...)
	}
	expect.Lacks(r.t, r.Body, parts...)
	return r
}

// Succeeds asserts that it is a result, and not that of a tool which failed.
func (r Reply) Succeeds() Reply {
	r.t.Helper()
	return r.Has(`"result":`).Lacks("isError")
}

// Fails asserts that it is the result of a tool which failed, and parts of it.
func (r Reply) Fails(parts ...string) Reply {
	r.t.Helper()
	return r.Has(`"isError":true`).Has(parts...)
}

// Text returns the first block of a tool's result.
func (r Reply) Text() string {
	r.t.Helper()
	message := expect.Decode[struct {
		Result struct{ Content []struct{ Text string } }
	}](r.t, r.Body)
	if len(message.Result.Content) == 0 {
		r.t.Fatalf("no content is in %s", r.Body)
	}
	return message.Result.Content[0].Text
}

// Says asserts parts of the first block of a tool's result.
func (r Reply) Says(parts ...string) Reply {
	r.t.Helper()
	expect.Has(r.t, r.Text(), parts...)
	return r
}

// RequestState returns what a stateless client sends back with its answers.
func (r Reply) RequestState() string {
	r.t.Helper()
	return expect.Decode[struct{ Result struct{ RequestState string } }](r.t, r.Body).Result.RequestState
}

// Pending asserts that the call waits for an approval, and returns that one's id.
func (r Reply) Pending() string {
	r.t.Helper()
	return PendingID(r.t, r.Body)
}

var pending = regexp.MustCompile(`code\\?":\\?"pending.*?approvalId\\?":\\?"(\w+)`)

// PendingID returns the id of the approval that a result waits for, or ends the test.
func PendingID(t testing.TB, result string) string {
	t.Helper()
	found := pending.FindStringSubmatch(result)
	if found == nil {
		t.Fatalf("nothing is pending in %s", result)
	}
	return found[1]
}

// Stream is an HTTP response whose body has yet to be read.
type Stream struct {
	head Reply
	body *bufio.Reader
}

// Next returns the next message. At the end, its body is empty.
func (s Stream) Next() Reply {
	reply := s.head
	for {
		line, err := s.body.ReadString('\n')
		reply.Body = strings.TrimSpace(strings.TrimPrefix(line, "data: "))
		if strings.HasPrefix(reply.Body, "{") || err != nil {
			return reply
		}
	}
}

// Last reads to the end, and returns the last message, or the whole body if that is no stream of events.
func (s Stream) Last() Reply {
	reply := s.head
	if reply.Header.Get("Content-Type") != "text/event-stream" {
		data, _ := io.ReadAll(s.body)
		reply.Body = strings.TrimSpace(string(data))
		return reply
	}
	for next := s.Next(); next.Body != ""; next = s.Next() {
		if reply.Body != "" {
			reply.Earlier = append(reply.Earlier, reply.Body)
		}
		reply.Body = next.Body
	}
	return reply
}
