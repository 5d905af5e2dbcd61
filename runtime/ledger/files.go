package ledger

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"sync"
)

var errMoved = errors.New("it was removed or replaced while in use")

// openFiles is the files that SQLite has open. It would go on writing to one that has lost its name.
type openFiles struct {
	path string
	// log is nil for a store without a write-ahead log.
	store, log fs.FileInfo
	// keeper holds the log in place, which SQLite deletes with the last connection.
	keeper *sql.Conn
	saved  sync.Once
}

func watchFiles(db *sql.DB, path string) (*openFiles, error) {
	ctx := context.Background()
	keeper, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	f := &openFiles{path: path, keeper: keeper}
	var version int
	err = keeper.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version) // a reading opens the log
	if err == nil {
		f.store, err = os.Stat(path)
	}
	if err != nil {
		return nil, errors.Join(err, keeper.Close())
	}
	f.log, _ = os.Stat(path + "-wal")
	return f, nil
}

// check fails if what is written would not be found under the store's name.
func (f *openFiles) check() error {
	store, err := os.Stat(f.path)
	storeStays := err == nil && os.SameFile(store, f.store) && store.Size() > 0
	log, err := os.Stat(f.path + "-wal")
	logStays := f.log == nil || err == nil && os.SameFile(log, f.log)
	if storeStays && logStays {
		return nil
	}
	// The latest commits are in the log. They belong in the file that was moved, and would damage one in its place.
	if logStays && !os.SameFile(store, f.store) {
		f.saved.Do(func() { _, _ = f.keeper.ExecContext(context.Background(), "PRAGMA wal_checkpoint(TRUNCATE)") })
	}
	return errMoved
}

func (f *openFiles) close() error {
	_ = f.check()
	return f.keeper.Close()
}

// InPlace fails if the ledger's file has been removed or replaced since it was opened.
func (l *Ledger) InPlace() error {
	if files := l.files.Load(); files != nil {
		return l.explain(files.check())
	}
	return nil
}
