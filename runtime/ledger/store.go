package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// maxWait is how long to wait for another process, or for the server.
const maxWait = 10 * time.Second

// Path returns the file of the store, or its server's address without a password.
func (l *Ledger) Path() string {
	if address, _ := l.address(); address != "" {
		return shownAddress(address)
	}
	return filepath.Join(l.home, "ledger.db")
}

// Shared reports whether the store is on a server, where other machines may use it.
func (l *Ledger) Shared() bool {
	address, _ := l.address()
	return address != ""
}

func (l *Ledger) open() (*sql.DB, error) {
	address, err := l.address()
	if err != nil {
		return nil, err
	}
	l.opening.Lock()
	defer l.opening.Unlock()
	switch {
	case l.db != nil:
		return l.db, l.InPlace()
	case address != "":
		l.db, err = openPostgres(address)
	default:
		err = l.locked(l.openFile)
	}
	return l.db, l.explain(err)
}

func (l *Ledger) openFile() error {
	path, err := filepath.Abs(l.Path())
	if err != nil {
		return err
	}
	db, err := openSQLite(path)
	if err != nil {
		return err
	}
	files, err := watchFiles(db, path)
	if err != nil {
		return errors.Join(err, db.Close())
	}
	l.db = db
	l.files.Store(files)
	return nil
}

// locked runs f while no other process sets up the store or writes the mirror.
// SQLite's own time-out does not cover the switch to a write-ahead log.
func (l *Ledger) locked(f func() error) error {
	if l.home == "" {
		return errors.New("there is no home folder")
	}
	if err := os.MkdirAll(l.home, 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), maxWait)
	defer cancel()
	lock := flock.New(filepath.Join(l.home, "ledger.lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return err
	}
	return errors.Join(f(), lock.Unlock())
}

// explain adds the store and the next step to an error.
func (l *Ledger) explain(err error) error {
	if err == nil {
		return nil
	}
	advice := sqliteAdvice
	if l.Shared() {
		advice = postgresAdvice
	}
	return fmt.Errorf("cannot use the ledger %s: %w; %s", l.Path(), err, advice(err))
}
