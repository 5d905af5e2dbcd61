package ledger

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	sqlite3 "modernc.org/sqlite/lib"
)

// Pruned counts what Prune deleted.
type Pruned struct {
	Attempts  int64 `json:"attempts"`
	Calls     int64 `json:"calls"`
	Plans     int64 `json:"plans"`
	Approvals int64 `json:"approvals"`
	Events    int64 `json:"events"`
	Traces    int64 `json:"traces"`
}

// Prune deletes what is older than a time, apart from approvals that are still open and runs that went on after it.
// What it deletes is in no file of the state folder afterwards.
func (l *Ledger) Prune(ctx context.Context, before time.Time) (Pruned, error) {
	var err error
	// After an error, the tables that follow are left as they are.
	remove := func(table, key, condition string, args ...any) (deleted int64) {
		if err == nil {
			deleted, err = l.deleteInParts(ctx, table, key, condition, args)
		}
		return deleted
	}
	at, now := before.UnixMicro(), time.Now().UnixMicro()
	var p Pruned
	p.Attempts = remove("attempts", "id", "time_us < ?", at)
	p.Calls = remove("calls", "id", "time_us < ?", at)
	p.Plans = remove("plans", "id", "time_us < ?", at)
	p.Traces = remove("traces", "id", "time_us < ? OR expires_us <= ?", at, now)
	// A decision at the last moment would last as long again as the question.
	p.Approvals = remove("approvals", "id", "time_us < ? AND 2 * expires_us - time_us < ?", at, now)
	p.Events = remove("events", "id", "time_us < ? AND run NOT IN (SELECT run FROM events WHERE time_us >= ?)", at, at)
	for _, table := range []string{"decisions", "uses"} {
		remove(table, "approval", "NOT EXISTS (SELECT 1 FROM approvals WHERE approvals.id = "+table+".approval)")
	}
	remove("windows", "name", "ends_us < ?", now)
	remove("mail", "box", "expires_us < ?", now)
	if err != nil {
		return p, err
	}
	return p, errors.Join(l.pruneMirror(before), l.pruneFaults(ctx, before), l.eraseDeleted(ctx))
}

// deleteInParts deletes some thousands of rows at a time, so that no writer waits for long.
func (l *Ledger) deleteInParts(ctx context.Context, table, key, condition string, args []any) (int64, error) {
	const part = 5000
	const format = "DELETE FROM %[1]s WHERE %[2]s IN (SELECT %[2]s FROM %[1]s WHERE %[3]s ORDER BY %[2]s LIMIT %[4]d)"
	statement := fmt.Sprintf(format, table, key, condition, part)
	var total int64
	for {
		deleted, err := l.exec(ctx, statement, args...)
		total += deleted
		if err != nil || deleted < part {
			return total, err
		}
		if !l.Shared() {
			time.Sleep(20 * time.Millisecond) // SQLite's waiting writers do not queue
		}
	}
}

// eraseDeleted writes SQLite's file anew. Zeroing a row leaves the copies that were made of it as pages were split.
func (l *Ledger) eraseDeleted(ctx context.Context) error {
	if _, err := l.deleteDetails(ctx); err != nil {
		return err
	}
	if l.Shared() {
		return nil
	}
	db, err := l.open()
	if err != nil {
		return err
	}
	lock := l.rewriteLock()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return l.explain(err)
	}
	defer func() { _ = lock.Unlock() }()
	if _, err := db.ExecContext(ctx, "VACUUM"); err != nil {
		return l.explain(err)
	}
	return l.emptyLog(ctx, maxWait)
}

func (l *Ledger) rewriteLock() *flock.Flock { return flock.New(filepath.Join(l.home, "prune.lock")) }

// waitsForPruning reports whether a write failed only because the file is being written anew, which can take long.
func (l *Ledger) waitsForPruning(err error) bool {
	if sqliteCode(err) != sqlite3.SQLITE_BUSY {
		return false
	}
	lock := l.rewriteLock()
	defer func() { _ = lock.Unlock() }()
	free, err := lock.TryRLock()
	return err == nil && !free
}
