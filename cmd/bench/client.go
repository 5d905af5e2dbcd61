package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// client is one session. A reply is only kept while the clock runs, and is checked after.
type client struct {
	send func(message []byte) error
	// receive returns the next reply.
	receive func() ([]byte, error)
	close   func()
	pid     int
}

func request(id int, method string, params any) []byte {
	data, _ := json.Marshal(params) // plain data
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, data)
}

func (c *client) ask(message []byte) ([]byte, error) {
	if err := c.send(message); err != nil {
		return nil, err
	}
	return c.receive()
}

const (
	initializeParams = `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`
	initialized      = `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n"
)

// connect starts a session with a server, which is a URL or a command line.
func (s settings) connect(server string) (*client, error) {
	c, err := s.dial(server)
	if err != nil {
		return nil, err
	}
	_, err = c.ask(request(0, "initialize", json.RawMessage(initializeParams)))
	if err == nil {
		err = c.send([]byte(initialized))
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (s settings) dial(server string) (*client, error) {
	if strings.HasPrefix(server, "http://") || strings.HasPrefix(server, "https://") {
		return overHTTP(server, s.key), nil
	}
	return overPipes(strings.Fields(server))
}

// A server that takes longer over one reply is ended.
const patience = 2 * time.Minute

func overPipes(words []string) (*client, error) {
	cmd := exec.Command(words[0], words[1:]...)
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	errStart := cmd.Start()
	if err := errors.Join(errIn, errOut, errStart); err != nil {
		return nil, err
	}
	lines := bufio.NewReaderSize(out, 1<<20)
	limit := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() })
	return &client{
		pid: cmd.Process.Pid,
		send: func(message []byte) error {
			_, err := in.Write(message)
			return err
		},
		receive: func() ([]byte, error) {
			limit.Reset(patience)
			for {
				line, err := lines.ReadBytes('\n')
				if err != nil || !isNotice(line) {
					return line, err
				}
			}
		},
		close: func() {
			limit.Reset(5 * time.Second)
			_ = in.Close()
			_ = cmd.Wait()
			limit.Stop()
		},
	}, nil
}

func isNotice(line []byte) bool {
	return bytes.Contains(line[:min(len(line), 100)], []byte(`"method":"notifications/`))
}

func overHTTP(address, key string) *client {
	s := &httpSession{
		web:     &http.Client{Transport: &http.Transport{DisableCompression: true}},
		address: address,
		key:     key,
		replies: make(chan []byte, 1<<12),
	}
	return &client{send: s.send, receive: s.receive, close: s.close}
}

// httpSession gets each reply with its request, and keeps it until it is received.
type httpSession struct {
	web              *http.Client
	address, key, id string
	replies          chan []byte
}

func (s *httpSession) send(message []byte) error { return s.do(http.MethodPost, message) }

func (s *httpSession) receive() ([]byte, error) {
	select {
	case reply := <-s.replies:
		return reply, nil
	case <-time.After(patience):
		return nil, errors.New("no reply came")
	}
}

func (s *httpSession) close() {
	_ = s.do(http.MethodDelete, nil)
	s.web.CloseIdleConnections()
}

func (s *httpSession) do(method string, message []byte) error {
	r, err := http.NewRequest(method, s.address, bytes.NewReader(message))
	if err != nil {
		return err
	}
	r.Header = http.Header{
		"Content-Type":  {"application/json"},
		"Accept":        {"application/json, text/event-stream"},
		"Authorization": {"Bearer " + s.key},
	}
	if s.id != "" {
		r.Header["Mcp-Session-Id"] = []string{s.id}
	}
	reply, err := s.web.Do(r)
	if err != nil {
		return err
	}
	body, err := io.ReadAll(reply.Body)
	s.id = cmp.Or(s.id, reply.Header.Get("Mcp-Session-Id"))
	if reply.StatusCode/100 != 2 {
		err = fmt.Errorf("%s: %.200s", reply.Status, body)
	} else if len(body) > 0 {
		s.replies <- lastMessage(body)
	}
	return errors.Join(err, reply.Body.Close())
}

// lastMessage returns the data of a stream's last event, or a body that is plain JSON.
func lastMessage(body []byte) []byte {
	if at := bytes.LastIndex(body, []byte("\ndata: {")); at >= 0 {
		return body[at+len("\ndata: "):]
	}
	return bytes.TrimPrefix(body, []byte("data: "))
}

// peakMB returns the most memory that a server has held, which only Linux tells.
func (c *client) peakMB() (float64, bool) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.pid))
	found := regexp.MustCompile(`VmHWM:\s+(\d+)`).FindSubmatch(status)
	if found == nil {
		return 0, false
	}
	kB, _ := strconv.ParseFloat(string(found[1]), 64)
	return kB / 1024, true
}

// textOf returns the id of a reply and the first block of its result.
func textOf(reply []byte) (id int, text string, _ error) {
	var m struct {
		ID     int
		Result struct {
			IsError bool
			Content []struct{ Text string }
		}
	}
	if json.Unmarshal(reply, &m) != nil || m.Result.IsError || len(m.Result.Content) == 0 {
		return 0, "", fmt.Errorf("a call failed: %.300s", reply)
	}
	return m.ID, m.Result.Content[0].Text, nil
}
