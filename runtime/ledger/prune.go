package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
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
}

// Prune deletes what is older than a time, apart from approvals that are still open and runs that went on after it.
// What it deletes is in no file of the state folder afterwards.
func (l *Ledger) Prune(ctx context.Context, before time.Time) (p Pruned, err error) {
	// In parts, so that no writer waits for long.
	remove := func(table, key, condition string, args ...any) (total int64) {
		const part = 5000
		for n := int64(part); n == part && err == nil; total += n {
			n, err = l.exec(ctx, fmt.Sprintf("DELETE FROM %[1]s WHERE %[2]s IN (SELECT %[2]s FROM %[1]s WHERE %[3]s ORDER BY %[2]s LIMIT %[4]d)", table, key, condition, part), args...)
			if n == part && !l.Shared() {
				time.Sleep(20 * time.Millisecond) // SQLite's waiting writers do not queue
			}
		}
		return total
	}
	at, now := before.UnixMicro(), time.Now().UnixMicro()
	p.Attempts, p.Calls, p.Plans = remove("attempts", "id", "time_us < ?", at), remove("calls", "id", "time_us < ?", at), remove("plans", "id", "time_us < ?", at)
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

// eraseDeleted writes SQLite's file anew. Zeroing a row leaves the copies that were made of it as pages were split.
func (l *Ledger) eraseDeleted(ctx context.Context) error {
	if _, err := l.deleteDetails(ctx); err != nil || l.Shared() {
		return err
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
	return l.emptyLog(ctx, patience)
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

// dated is a line of a file beside the store.
type dated struct {
	Time time.Time `json:"ts"`
	Run  string    `json:"run"`
}

// readDated gives a torn line the zero time, so that it counts as old.
func readDated(line []byte) dated {
	var d dated
	_ = json.Unmarshal(line, &d)
	return d
}

func (l *Ledger) pruneMirror(before time.Time) error {
	if l.home == "" {
		return nil
	}
	path := filepath.Join(l.home, mirrorFile)
	return l.locked(func() error { return errors.Join(dropOldLines(path, before), dropOldLines(path+".1", before)) })
}

func dropOldLines(path string, before time.Time) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var kept []byte
	for line := range bytes.Lines(data) {
		if !readDated(line).Time.Before(before) {
			kept = append(kept, line...)
		}
	}
	if len(kept) == len(data) {
		return nil
	}
	if err := os.WriteFile(path+".new", kept, 0o600); err != nil {
		return errors.Join(err, os.Remove(path+".new"))
	}
	return os.Rename(path+".new", path)
}

// FaultFile is the file in the state folder where the supervisor's hook notes its own failures.
const FaultFile = "hook-faults.jsonl"

// pruneFaults blanks the faults of runs that are gone. It works in place, since hooks append without a lock.
func (l *Ledger) pruneFaults(ctx context.Context, before time.Time) error {
	file, err := os.OpenFile(filepath.Join(l.home, FaultFile), os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1] // a hook may be writing the rest
	for line := range bytes.Lines(data) {
		fault := readDated(line)
		if !fault.Time.Before(before) {
			continue
		}
		if fault.Run != "" {
			events, err := l.Events(ctx, EventFilter{Run: fault.Run, Limit: 1})
			if err != nil {
				return err
			} else if len(events) > 0 {
				continue
			}
		}
		copy(line, bytes.Repeat([]byte(" "), len(line)-1))
	}
	_, err = file.WriteAt(data, 0)
	return err
}
