package serve

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime/gateway"
)

// HTTP serves the gateway until an interrupt or SIGTERM. SIGHUP loads the config again.
func HTTP(ctx context.Context, w *workspace.Workspace) error {
	defer collectLessOften(32)()
	// SIGHUP ends the caller's context, and must not end this one.
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), os.Interrupt, syscall.SIGTERM)
	defer stop()
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)

	w.UseGatewayConfig()
	r := &reloader{w: w, use: config.ForServing, hangUps: hangUps}
	c, diags, err := r.load(ctx)
	if err != nil {
		console.Diagnostics(os.Stderr, diags)
		return err
	}
	address, err := listenAddress(c.Server)
	if err != nil {
		return err
	}
	if err := w.Ledger.Ready(); err != nil {
		return err
	}
	socket, err := net.Listen("tcp", address)
	if err != nil {
		const advice = "set server.port or PORT to a free port, and server.host to an address of this machine"
		return fmt.Errorf("%w; %s", err, advice)
	}
	defer func() { _ = socket.Close() }()

	g, err := gateway.New(ctx, r.gatewayConfig(c), w.GatewayOptions())
	if err != nil {
		return err
	}
	logDiagnostics(g.Logger(), diags)
	go r.follow(ctx, g, c)
	// A second signal cuts the draining short, and still leaves no child behind.
	context.AfterFunc(ctx, func() {
		again := make(chan os.Signal, 1)
		signal.Notify(again, os.Interrupt, syscall.SIGTERM)
		<-again
		_ = g.Close(ctx)
	})
	return g.Serve(ctx, socket)
}

// listenAddress puts $PORT in place of the config's port.
func listenAddress(server gateway.Server) (string, error) {
	if text := os.Getenv("PORT"); text != "" {
		port, err := strconv.ParseUint(text, 10, 16)
		if err != nil {
			return "", fmt.Errorf("PORT is %q; set it to a whole number from 0 to 65535", text)
		}
		server.Port = new(int(port))
	}
	return server.Address(), nil
}
