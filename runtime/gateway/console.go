package gateway

import (
	"io"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/conductor/conductor/runtime/internal/providers/source"
	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

const timeLayout = "2006-01-02T15:04:05.000Z"

// console writes the log and the audit lines, a whole line at a time.
type console struct {
	secrets atomic.Pointer[redact.Secrets]
	vault   *source.Vault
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
	return slog.New(slog.NewJSONHandler(c, &slog.HandlerOptions{Level: level, ReplaceAttr: c.rewrite}))
}

// rewrite gives a line the TypeScript gateway's keys, and masks the secrets in it.
func (c *console) rewrite(_ []string, a slog.Attr) slog.Attr {
	switch a.Key {
	case slog.TimeKey:
		return slog.String("ts", a.Value.Time().UTC().Format(timeLayout))
	case slog.LevelKey:
		return slog.String(a.Key, strings.ToLower(a.Value.String()))
	case slog.MessageKey:
		return slog.String(a.Key, c.secrets.Load().Known(c.vault.Filter().Text(a.Value.String())))
	case "line", "error", "params":
		return slog.String(a.Key, c.secrets.Load().Text(c.vault.Filter().Text(a.Value.String())))
	}
	return a
}

// auditLine is that of the TypeScript gateway, which knows two statuses.
type auditLine struct {
	Kind       string        `json:"kind"`
	ID         int64         `json:"id"`
	Time       string        `json:"ts"`
	User       string        `json:"user"`
	Provider   string        `json:"provider"`
	Tool       string        `json:"tool"`
	Args       string        `json:"args"`
	Status     ledger.Status `json:"status"`
	DurationMs int64         `json:"durationMs"`
	Error      *string       `json:"error"`
	RequestID  string        `json:"requestId"`
}

func (c *console) audit(call ledger.Call) {
	line := auditLine{
		Kind: "audit", Time: call.Time.UTC().Format(timeLayout), RequestID: call.RequestID,
		User: call.User, Provider: call.Provider, Tool: call.Tool, Args: call.Args,
		Status: ledger.Success, DurationMs: call.Duration.Milliseconds(),
	}
	if call.Status != ledger.Success {
		line.Status, line.Error = ledger.Failure, &call.Error
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.serial++
	line.ID = c.serial
	_, _ = io.WriteString(c.out, value.Inert(string(value.Encode(line))+"\n"))
}
