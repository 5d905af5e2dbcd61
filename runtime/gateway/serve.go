package gateway

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"
)

// Address returns the host and the port to listen on.
func (s Server) Address() string {
	s = Config{Server: s}.withDefaults().Server
	return net.JoinHostPort(s.Host, strconv.Itoa(*s.Port))
}

func (t *TLS) load() (*tls.Certificate, error) {
	if t == nil {
		return nil, nil
	}
	certificate, err := tls.LoadX509KeyPair(t.CertFile, t.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("cannot load the certificate: %w; check certFile and keyFile", err)
	}
	return &certificate, nil
}

// Serve serves until ctx ends. It then takes no more requests, lets those in flight finish, and closes the gateway.
func (g *Gateway) Serve(ctx context.Context, socket net.Listener) error {
	server := &http.Server{
		Handler: g, ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(g.log.With("scope", "http").Handler(), slog.LevelDebug),
	}
	g.settleBriefly(ctx)
	var err error
	select {
	case err = <-g.listen(server, socket):
	case <-ctx.Done():
	}
	return errors.Join(err, g.shutDown(server))
}

// listen returns a channel for the error that ends the serving.
func (g *Gateway) listen(server *http.Server, socket net.Listener) <-chan error {
	ended := make(chan error, 1)
	scheme := "http"
	if first := g.applied.Load().certificate; first == nil {
		go func() { ended <- server.Serve(socket) }()
	} else {
		scheme = "https"
		server.TLSConfig = &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			return cmp.Or(g.applied.Load().certificate, first), nil
		}}
		go func() { ended <- server.ServeTLS(socket, "", "") }()
	}
	host, port, _ := net.SplitHostPort(socket.Addr().String())
	url := fmt.Sprintf("%s://%s/mcp", scheme, socket.Addr())
	g.Logger().Info("listening", "url", url, "host", host, "port", json.Number(port))
	return ended
}

func (g *Gateway) shutDown(server *http.Server) error {
	g.Logger().Info("draining")
	limit := milliseconds(g.applied.Load().config.Server.DrainTimeoutMs)
	draining, done := context.WithTimeout(context.Background(), limit)
	defer done()
	g.path.EndStreams()
	if err := server.Shutdown(draining); err != nil {
		// The calls that are given up still get a reply.
		g.path.GiveUp()
		last, done := context.WithTimeout(context.Background(), time.Second)
		defer done()
		_ = server.Shutdown(last)
		_ = server.Close()
	}
	g.Logger().Debug("closed", "part", "http")
	return g.Close(draining)
}
