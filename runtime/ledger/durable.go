package ledger

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"
)

// execute runs a statement, and returns the number of rows that it changed.
type execute func(statement string, args ...any) (int64, error)

// durably runs a transaction that is on the disk when it returns. Other commits do not wait for that.
func (l *Ledger) durably(ctx context.Context, change func(execute) error) error {
	// A commit that was interrupted would leave it open whether an approval is spent.
	ctx, done := context.WithTimeout(context.WithoutCancel(ctx), 2*maxWait)
	defer done()
	err := l.withSettings(ctx, "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON", func(conn *sql.Conn) error {
		tx, err := conn.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		if l.Shared() {
			const synced = "SELECT set_config('synchronous_commit', 'on', true) " +
				"WHERE current_setting('synchronous_commit') = 'off'"
			if _, err := tx.ExecContext(ctx, synced); err != nil {
				return err
			}
		}
		err = change(func(statement string, args ...any) (int64, error) {
			result, err := tx.ExecContext(ctx, l.inDialect(statement), storable(args)...)
			if err != nil {
				return 0, err
			}
			return result.RowsAffected()
		})
		if err != nil {
			return err
		}
		return tx.Commit()
	})
	if err != nil {
		return err
	}
	return l.InPlace()
}

// withSettings lends a connection. One to SQLite has those pragmas, and is closed afterwards so that none else has.
func (l *Ledger) withSettings(ctx context.Context, pragmas string, use func(*sql.Conn) error) error {
	db, err := l.open()
	if err != nil {
		return err
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return l.explain(err)
	}
	defer func() { _ = conn.Close() }()
	if !l.Shared() {
		defer func() { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }()
		if _, err := conn.ExecContext(ctx, pragmas); err != nil {
			return l.explain(err)
		}
	}
	return l.explain(use(conn))
}

var errLogInUse = errors.New("its write-ahead log, which still has what was deleted, is being read")

// emptyLog moves SQLite's write-ahead log into the file, and cuts it to nothing. It has the old pages until then.
func (l *Ledger) emptyLog(ctx context.Context, limit time.Duration) error {
	// Writers wait for as long as one try does.
	const try = 100 * time.Millisecond
	return l.withSettings(ctx, fmt.Sprint("PRAGMA busy_timeout = ", try.Milliseconds()), func(conn *sql.Conn) error {
		for end := time.Now().Add(limit); time.Now().Before(end); time.Sleep(try) {
			var busy, frames, moved int
			err := conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved)
			if err != nil || busy == 0 {
				return err
			}
		}
		return errLogInUse
	})
}
