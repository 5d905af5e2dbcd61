package serve

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/dashboard"
	"github.com/conductor/conductor/runtime/ledger"
)

// Dashboard serves the dashboard to this machine until ctx ends. It gives ready the address, with the token that signs
// in as account.
func Dashboard(ctx context.Context, w *workspace.Workspace, port uint16, account string, ready func(url string)) error {
	rt, errRuntime := w.Runtime(ctx)
	errLedger := w.Ledger.Ready()
	if err := cmp.Or(errRuntime, errLedger); err != nil {
		return err
	}
	socket, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return fmt.Errorf("%w; choose another with --port", err)
	}

	token := rand.Text()
	decide := func(ctx context.Context, id string, grant bool) error {
		return w.Ledger.Decide(ctx, id, ledger.Decision{Granted: grant, By: account, Via: "dashboard"})
	}
	viewer := &dashboard.Viewer{Name: account, Decide: decide}
	handler := dashboard.New(dashboard.Options{
		Ledger:   w.Ledger,
		Runtimes: func() []*runtime.Runtime { return []*runtime.Runtime{rt} },
		SignIn: func(_ *http.Request, secret string) *dashboard.Viewer {
			if subtle.ConstantTimeCompare([]byte(secret), []byte(token)) != 1 {
				return nil
			}
			return viewer
		},
	})
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 30 * time.Second}
	ready(fmt.Sprintf("http://%s/?token=%s", socket.Addr(), token))

	context.AfterFunc(ctx, func() { _ = server.Close() })
	err = server.Serve(socket)
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}
