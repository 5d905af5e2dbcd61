package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/conductor/conductor/cmd/internal/batch/journal"
	"github.com/conductor/conductor/runtime/ledger"
)

// Pruned counts what Prune deleted.
type Pruned struct {
	ledger.Pruned
	BatchLines int `json:"batchLines"`
}

// Prune deletes what is older than a moment from the ledger and the batches' journals. It leaves a record of that, so
// that the audit says where its own gap comes from.
func Prune(ctx context.Context, store *ledger.Ledger, journalDir string, before time.Time) (Pruned, error) {
	records, errLedger := store.Prune(ctx, before)
	lines, errJournals := journal.Prune(journalDir, before)
	pruned := Pruned{Pruned: records, BatchLines: lines}

	counts, _ := json.Marshal(pruned) // numbers always encode
	record := ledger.Call{
		Time:     time.Now(),
		User:     "local",
		Provider: "conductor",
		Method:   "prune",
		Tool:     "prune",
		Status:   ledger.Success,
		Args:     fmt.Sprintf(`{"before":%q,"deleted":%s}`, before.UTC().Format(time.RFC3339), counts),
	}
	if err := errors.Join(errLedger, errJournals); err != nil {
		record.Status = ledger.Failure
		record.Error = err.Error()
		_ = store.Audit(record) // the first error is the one to tell
		return pruned, err
	}
	return pruned, store.Audit(record)
}

// ExpireJournals deletes the old journals of batches now, and then each hour until ctx ends.
func ExpireJournals(ctx context.Context, dir string) {
	if ctx.Err() != nil {
		return
	}
	journal.Expire(dir, time.Now())
	time.AfterFunc(time.Hour, func() { ExpireJournals(ctx, dir) })
}
