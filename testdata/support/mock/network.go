// Package mock has what stands behind Conductor in tests: an MCP server (upstream.go), HTTP APIs (api.go), a model
// (model.go), and the pieces of a config that name them (config.go). Start at Network, which serves them.
package mock

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
)

// Network is where a test's servers listen.
type Network int

const (
	// Loopback is for the servers that another process must reach.
	Loopback Network = iota
	// Memory is reached through DialMemory. It opens no socket, so it works under testing/synctest.
	Memory
)

// Listen returns a listener at an address of its own.
func (n Network) Listen(t testing.TB) net.Listener {
	if n == Loopback {
		socket, err := net.Listen("tcp", "127.0.0.1:0")
		expect.NoError(t, err)
		return socket
	}
	l := &memoryListener{
		// A loopback address, since a config may name no other without TLS.
		address:  &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1000 + int(lastPort.Add(1))},
		incoming: make(chan net.Conn),
		closed:   make(chan struct{}),
	}
	listeners.Store(l.address.String(), l)
	return l
}

// Server is an HTTP server that ends with its test.
type Server struct {
	URL      string
	Listener net.Listener
}

// Serve starts a server.
func (n Network) Serve(t testing.TB, handler http.Handler) Server {
	listener := n.Listen(t)
	server := &http.Server{Handler: handler}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return Server{URL: "http://" + listener.Addr().String(), Listener: listener}
}

// Closed returns the URL of a server that has gone.
func (n Network) Closed(t testing.TB) string {
	listener := n.Listen(t)
	expect.NoError(t, listener.Close())
	return "http://" + listener.Addr().String()
}

var (
	lastPort  atomic.Int32
	listeners sync.Map // by address
)

type memoryListener struct {
	address  net.Addr
	incoming chan net.Conn
	closed   chan struct{}
}

func (l *memoryListener) Addr() net.Addr { return l.address }

func (l *memoryListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.incoming:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *memoryListener) Close() error {
	if _, open := listeners.LoadAndDelete(l.address.String()); open {
		close(l.closed)
	}
	return nil
}

// DialMemory connects to a listener of Memory, and refuses every other address.
func DialMemory(_ context.Context, network, address string) (net.Conn, error) {
	refused := &net.OpError{Op: "dial", Net: network, Err: errors.New("connection refused")}
	found, open := listeners.Load(address)
	if !open {
		return nil, refused
	}
	l := found.(*memoryListener)
	client, server := bufferedPipe()
	select {
	case l.incoming <- server:
		return client, nil
	case <-l.closed:
		_ = client.Close()
		return nil, refused
	}
}

// bufferedPipe is net.Pipe, but as on a socket, a writer does not wait for the reader.
func bufferedPipe() (net.Conn, net.Conn) {
	a, nearA := net.Pipe()
	b, nearB := net.Pipe()
	forward(nearA, nearB)
	forward(nearB, nearA)
	return a, b
}

func forward(from, to net.Conn) {
	chunks := make(chan string, 256)
	go func() {
		defer close(chunks)
		buffer := make([]byte, 32<<10)
		for {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			chunks <- string(buffer[:n])
		}
	}()
	go func() {
		for chunk := range chunks {
			_, _ = to.Write([]byte(chunk)) // what follows a close is dropped
		}
		_ = to.Close()
	}()
}
