package gateway

import (
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

const timeLayout = "2006-01-02T15:04:05.000Z"

// console writes the log and the audit lines, a whole line at a time.
type console struct {
	secrets atomic.Pointer[redact.Secrets]
	vault   *vault
	mu      sync.Mutex
	out     io.Writer
	serial  int64
}

func (c *console) Write(line []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := io.WriteString(c.out, value.Inert(string(line)))
	return len(line), err
}

func (c *console) logger(level slog.Level) *slog.Logger {
	c.secrets.Store(&redact.Secrets{})
	return slog.New(slog.NewJSONHandler(c, &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		switch a.Key {
		case slog.TimeKey:
			return slog.String("ts", a.Value.Time().UTC().Format(timeLayout))
		case slog.LevelKey:
			return slog.String(a.Key, strings.ToLower(a.Value.String()))
		case slog.MessageKey:
			return slog.String(a.Key, c.secrets.Load().Known(c.vault.filter().Text(a.Value.String())))
		case "line", "error", "params":
			return slog.String(a.Key, c.secrets.Load().Text(c.vault.filter().Text(a.Value.String())))
		}
		return a
	}}))
}

// audit writes the line of the TypeScript gateway, which knows two statuses.
func (c *console) audit(call ledger.Call) {
	status, reason := ledger.Success, []byte("null")
	if call.Status != ledger.Success {
		status, reason = ledger.Failure, wire.Quote(call.Error)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.serial++
	line := fmt.Sprintf(`{"kind":"audit","id":%d,"ts":"%s","user":%s,"provider":%s,"tool":%s,"args":%s,"status":"%s","durationMs":%d,"error":%s,"requestId":%s}`+"\n",
		c.serial, call.Time.UTC().Format(timeLayout), wire.Quote(call.User), wire.Quote(call.Provider), wire.Quote(call.Tool), wire.Quote(call.Args),
		status, call.Duration.Milliseconds(), reason, wire.Quote(call.RequestID))
	_, _ = io.WriteString(c.out, value.Inert(line))
}
