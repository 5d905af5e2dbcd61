package api_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/api"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

const (
	key = "sk-made-up-0123456789"
	// address is never looked up, since every connection goes to the test's own server.
	address = "http://models.test"

	closed = `{"type":"object","additionalProperties":false,"required":["n","mood"],"properties":{
		"n":{"type":"integer","minimum":1},
		"mood":{"type":["string","null"],"enum":["glad",null]},
		"note":{"type":"string","maxLength":9}}}`
	right = `{"n":1,"mood":"glad"}`

	noFault = model.Fault(-1)
	atOnce  = "Retry-After: 0"
)

// The statuses of a response that never comes.
const (
	dropped = 0
	hangs   = -1
)

type response struct {
	status       int
	body, header string
}

func reply(status int, body string) response { return response{status: status, body: body} }

func (r response) with(header string) response {
	r.header = header
	return r
}

func completion(content, usage string) response {
	return reply(200, `{"choices":[{"message":{"content":`+content+`},"finish_reason":"stop"}],"usage":`+usage+`}`)
}

func message(blocks, stop, usage string) response {
	return reply(200, `{"type":"message","content":[`+blocks+`],"stop_reason":"`+stop+`","usage":`+usage+`}`)
}

func textBlock(text string) string { return `{"type":"text","text":` + quote(text) + `}` }

func quote(s string) string { return string(value.Marshal(s)) }

func object(text string) *value.Object {
	parsed, _ := value.Parse([]byte(text))
	return parsed.(*value.Object)
}

func request(name, prompt string) model.Request {
	return model.Request{Model: name, Prompt: prompt, Schema: schema.New(object(closed)), Timeout: time.Minute}
}

func faultOf(err error) model.Fault {
	failure := &model.Error{Fault: noFault}
	errors.As(err, &failure)
	return failure.Fault
}

// service is how one vendor is asked, and how it answers.
type service struct {
	open                     func(api.Options) model.Backend
	path, keyHeader, version string
	// answer ends as usual if ending is "".
	answer func(text, ending string) response
	// cutOff is the ending at the output limit, and failure the format of an error's type and message.
	cutOff, failure string
}

var (
	anthropic = service{
		open: api.Anthropic, path: "/v1/messages", keyHeader: "X-Api-Key", version: "2023-06-01",
		answer: anthropicAnswer, cutOff: "max_tokens", failure: `{"type":"error","error":{"type":%q,"message":%q}}`,
	}
	openAI = service{
		open: api.OpenAI, path: "/v1/chat/completions", keyHeader: "Authorization",
		answer: openAIAnswer, cutOff: "length", failure: `{"error":{"type":%q,"message":%q,"param":null,"code":null}}`,
	}
	services = map[string]service{"anthropic": anthropic, "openai": openAI}
)

func anthropicAnswer(text, ending string) response {
	blocks := `{"type":"thinking","thinking":"{}"},` + textBlock(text)
	return message(blocks, cmp.Or(ending, "end_turn"), `{"input_tokens":1000,"output_tokens":100}`)
}

func openAIAnswer(text, ending string) response {
	said := `"content":` + quote(text) + `,"refusal":null`
	if ending == "refusal" {
		said, ending = `"content":null,"refusal":`+quote(text), ""
	}
	choice := `{"index":0,"message":{"role":"assistant",` + said + `},"finish_reason":"` + cmp.Or(ending, "stop") + `"}`
	const usage = `{"prompt_tokens":1000,"completion_tokens":100}`
	return reply(200, `{"object":"chat.completion","choices":[`+choice+`],"usage":`+usage+`}`)
}

// serve returns a back end whose requests are answered by respond, one at a time.
// It speaks HTTP over pipes, so that it can run on the clock of synctest.
func (s service) serve(t *testing.T, o api.Options, respond func(r *http.Request, body string) response) model.Backend {
	var mu sync.Mutex
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		next := respond(r, string(body))
		mu.Unlock()
		next.write(w, r)
	})}
	listener := make(pipeListener)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	o.URL = cmp.Or(o.URL, address)
	return api.WithTransport(s.open(o), &http.Transport{DialContext: listener.dial})
}

func (r response) write(w http.ResponseWriter, request *http.Request) {
	switch r.status {
	case dropped:
		panic(http.ErrAbortHandler)
	case hangs:
		<-request.Context().Done()
		return
	}
	if name, text, ok := strings.Cut(r.header, ": "); ok {
		w.Header().Set(name, text)
	}
	w.WriteHeader(r.status)
	_, _ = io.WriteString(w, r.body)
}

type pipeListener chan net.Conn

func (l pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	l <- server
	return client, nil
}

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error {
	close(l)
	return nil
}

func (pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

// exchange is the outcome of one request, with the bodies that the server got for it.
type exchange struct {
	model.Reply
	err    error
	bodies []string
}

// ask sends one request to a server that gives the responses in turn, and then repeats the last. No real time passes.
func (s service) ask(t *testing.T, answerSchema string, responses ...response) exchange {
	t.Helper()
	options := api.Options{
		Key: key, KeyName: "THE_KEY",
		Names:  map[string]string{"sonnet": "big"},
		Prices: map[string]api.Price{"big": {Input: 3, Output: 15}},
	}
	var e exchange
	synctest.Test(t, func(t *testing.T) {
		backend := s.serve(t, options, func(r *http.Request, body string) response {
			hasKey := strings.HasSuffix(r.Header.Get(s.keyHeader), key)
			hasVersion := r.Header.Get("Anthropic-Version") == s.version
			if r.URL.Path != s.path || !hasKey || !hasVersion || !json.Valid([]byte(body)) {
				t.Errorf("%s %v %s", r.URL, r.Header, body)
			}
			e.bodies = append(e.bodies, body)
			return responses[min(len(e.bodies), len(responses))-1]
		})
		r := request("sonnet", "Count.")
		r.System = "Be exact."
		r.Schema = schema.New(object(answerSchema))
		e.Reply, e.err = backend.Complete(t.Context(), r)
	})
	return e
}
