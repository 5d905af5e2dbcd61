package cli

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/cmd/internal/journal"
	"github.com/conductor/conductor/runtime"
)

// journalDir is where batches keep their results, or "" without a state folder.
func journalDir() string {
	if home() == "" {
		return ""
	}
	return filepath.Join(home(), "batches")
}

// expireJournals deletes old journals now, and then each hour for as long as a server runs.
func expireJournals(ctx context.Context) {
	if ctx.Err() == nil {
		journal.Expire(journalDir(), time.Now())
		time.AfterFunc(time.Hour, func() { expireJournals(ctx) })
	}
}

// fingerprint stands for all that makes and checks a command's answers: this program, the definitions, the
// model's settings, and the providers of any tools.
func (a *app) fingerprint(ctx context.Context, rt *runtime.Runtime, name string) (string, error) {
	var providers []byte
	if rt.Action(name).Tools() != nil {
		c, err := a.readPart(ctx, config.ForProviders, printErrors)
		if err != nil {
			return "", err
		}
		providers, _ = json.Marshal(c.Providers) // they were read from JSON
	}
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(providers, version(), rt.Fingerprint(name)))), nil
}
