// Package ledger is the append-only record of what Conductor did. Many
// processes can share one.
package ledger

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// Attempts wait this long to share a commit.
	commitDelay = 50 * time.Millisecond
	// With this many waiting, Record waits too.
	maxPending = 20_000
)

// Ledger is the store in one home folder, or on a server. It touches neither until it is first used.
type Ledger struct {
	home    string
	warn    func(error)
	address func() (string, error)

	opening sync.Mutex
	db      *sql.DB
	files   atomic.Pointer[openFiles] // nil for a server

	writing sync.Mutex
	warned  bool

	mu         sync.Mutex
	pending    []Attempt
	timer      *time.Timer
	next       *commit
	committing bool

	inserting sync.Mutex
	inserts   map[insertion]*sql.Stmt
}

// Open returns the ledger in home. warn is told, once, if attempts cannot be written.
func Open(home string, warn func(error)) *Ledger {
	return OpenAt(func() (string, error) { return "", nil }, home, warn)
}

// OpenAt is Open with the store on the PostgreSQL server at an address, unless that is "". The address is asked for once, at the first use.
func OpenAt(address func() (string, error), home string, warn func(error)) *Ledger {
	return &Ledger{home: home, warn: warn, inserts: map[insertion]*sql.Stmt{}, address: sync.OnceValues(func() (string, error) {
		given, err := address()
		if err == nil && given != "" {
			err = CheckAddress(given)
		}
		return given, err
	})}
}

// Record queues an attempt, which is committed within about 50 ms, or by Close.
func (l *Ledger) Record(a Attempt) {
	l.mu.Lock()
	l.pending = append(l.pending, a)
	full := len(l.pending) >= maxPending
	if l.timer == nil {
		l.timer = time.AfterFunc(commitDelay, l.flush)
	}
	l.mu.Unlock()
	if full {
		l.flush()
	}
}

func (l *Ledger) flush() {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.mu.Lock()
	batch := l.pending
	if l.timer != nil {
		l.timer.Stop()
	}
	l.pending, l.timer = nil, nil
	l.mu.Unlock()
	if len(batch) == 0 {
		return
	}
	err := l.insertAttempts(batch)
	// The mirror is written even when the store fails, so that less is lost.
	if mirrorErr := l.mirror(batch); err == nil {
		err = mirrorErr
	}
	if err != nil && !l.warned && l.warn != nil {
		l.warned = true
		l.warn(err)
	}
}

// Check returns why the ledger cannot be written, or nil.
func (l *Ledger) Check(ctx context.Context) error {
	db, err := l.open()
	if err != nil {
		return err
	}
	if l.Shared() {
		return l.Ready()
	}
	var verdict string
	if err = db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err == nil && verdict != "ok" {
		err = errors.New(verdict)
	}
	if err != nil {
		return l.explain(err)
	}
	return l.Ready()
}

// Ready is Check without a reading of the whole store.
func (l *Ledger) Ready() error {
	return l.insertAttempts(nil)
}

// Close commits what is queued.
func (l *Ledger) Close() error {
	l.flush()
	l.inserting.Lock()
	defer l.inserting.Unlock()
	clear(l.inserts)
	l.opening.Lock()
	defer l.opening.Unlock()
	if l.db == nil {
		return nil
	}
	db := l.db
	l.db = nil
	if files := l.files.Swap(nil); files != nil {
		return errors.Join(files.close(), db.Close())
	}
	return db.Close()
}
