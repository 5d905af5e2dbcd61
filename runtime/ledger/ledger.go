// Package ledger is the append-only record of what Conductor did. It is a SQLite file or a PostgreSQL database, and
// many processes can share one.
//
// Start at Open. Each kind of record has a file that writes and reads it: attempts.go, calls.go, approvals.go,
// events.go, plans.go and traces.go. They reach either store through query.go, and the tables are in migrations.go.
package ledger

import (
	"cmp"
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

	// opening guards db.
	opening sync.Mutex
	db      *sql.DB
	files   atomic.Pointer[openFiles] // nil for a server

	// writing lets one flush of attempts run at a time.
	writing       sync.Mutex
	warned        bool
	tracesDeleted time.Time

	// mu guards the attempts and the calls that wait for their commit.
	mu         sync.Mutex
	pending    []Attempt
	timer      *time.Timer
	nextCalls  *callBatch
	committing bool

	// inserting guards SQLite's prepared statements.
	inserting sync.Mutex
	inserts   map[insertion]*sql.Stmt
}

// Open returns the ledger in home. warn is told, once, if attempts cannot be written.
func Open(home string, warn func(error)) *Ledger {
	return OpenAt(func() (string, error) { return "", nil }, home, warn)
}

// OpenAt is Open with the store on the PostgreSQL server at an address, unless that is "".
// The address is asked for once, at the first use.
func OpenAt(address func() (string, error), home string, warn func(error)) *Ledger {
	checked := func() (string, error) {
		given, err := address()
		if err == nil && given != "" {
			err = CheckAddress(given)
		}
		return given, err
	}
	return &Ledger{home: home, warn: warn, address: sync.OnceValues(checked), inserts: map[insertion]*sql.Stmt{}}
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
	l.timer = nil
	l.pending = nil
	l.mu.Unlock()
	if len(batch) == 0 {
		return
	}
	err := l.insertAttempts(batch)
	if err == nil {
		err = l.deleteExpiredTraces()
	}
	// The mirror is written even when the store fails, so that less is lost.
	err = cmp.Or(err, l.mirror(batch))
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
	if err := db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil {
		return l.explain(err)
	}
	if verdict != "ok" {
		return l.explain(errors.New(verdict))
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
