package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

func openSQLite(path string) (*sql.DB, error) {
	// SQLite would make the file readable by all, and gives its log the same
	// mode. An existing file is left alone: closing it would drop this process's locks.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	}
	source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: url.Values{
		"_pragma": {
			fmt.Sprintf("busy_timeout(%d)", patience.Milliseconds()), "synchronous(NORMAL)", "secure_delete(ON)",
		},
		"_txlock": {"immediate"},
	}.Encode()}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	if err := migrateSQLite(context.Background(), db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func migrateSQLite(ctx context.Context, db *sql.DB) error {
	var version int
	if err := db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil || version == len(migrations) {
		return err
	}
	steps, err := stepsFrom(version)
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if _, err := tx.ExecContext(ctx, fmt.Sprintf("%s PRAGMA user_version = %d", steps, len(migrations))); err != nil {
		return err
	}
	return tx.Commit()
}

// One statement adds this many rows at most. Up to that it needs no transaction, which would cost as much again.
const rowsAtOnce = 32

type insertion struct {
	table string
	rows  int
}

func (l *Ledger) insertSQLite(db *sql.DB, table, columns string, count int, row func(i int) []any) (err error) {
	// SQLite makes a second writer sleep, so this process's own take turns here.
	l.inserting.Lock()
	defer l.inserting.Unlock()
	var tx *sql.Tx
	if count == 0 || count > rowsAtOnce {
		if tx, err = db.Begin(); err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
	}
	width := strings.Count(columns, ",") + 1
	args := make([]any, 0, width*min(count, rowsAtOnce))
	for from := 0; from < count; from += rowsAtOnce {
		part := insertion{table, min(count-from, rowsAtOnce)}
		statement := l.inserts[part]
		if statement == nil {
			values := ", (?" + strings.Repeat(", ?", width-1) + ")"
			if statement, err = db.Prepare("INSERT INTO " + table + " (" + columns + ") VALUES" + strings.Repeat(values, part.rows)[1:]); err != nil {
				return err
			}
			l.inserts[part] = statement
		}
		if args = args[:0]; tx != nil {
			statement = tx.Stmt(statement)
		}
		for i := range part.rows {
			args = append(args, row(from+i)...)
		}
		if _, err := statement.Exec(args...); err != nil {
			return err
		}
	}
	if tx == nil {
		return nil
	}
	return tx.Commit()
}

// sqliteCode returns 0 for an error that is not SQLite's.
func sqliteCode(err error) int {
	var failure *sqlite.Error
	if errors.As(err, &failure) {
		return failure.Code() & 0xFF
	}
	return 0
}

func sqliteAdvice(err error) string {
	code := sqliteCode(err)
	next := "set CONDUCTOR_HOME to a folder that you can write"
	switch {
	case errors.Is(err, errNewer):
		next = "upgrade conductor, or set CONDUCTOR_HOME to another folder"
	case errors.Is(err, errMoved):
		next = "start this program again, which then uses the file that is there, or a new one"
	case errors.Is(err, errLogInUse):
		next = "end the program that reads it, and try again"
	case code == sqlite3.SQLITE_CORRUPT, code == sqlite3.SQLITE_NOTADB:
		next = "it is damaged; move it aside, and a new one is started"
	case code == sqlite3.SQLITE_BUSY, errors.Is(err, context.DeadlineExceeded):
		next = "another program holds it locked; end that program"
	case code == sqlite3.SQLITE_FULL, errors.Is(err, syscall.ENOSPC):
		next = "free some disk space"
	case code == sqlite3.SQLITE_IOERR: // as when the log's index cannot grow
		next = "free some disk space, or check the disk"
	}
	return next
}
