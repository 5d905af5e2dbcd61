package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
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
	settings := url.Values{
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", maxWait.Milliseconds()), "synchronous(NORMAL)", "secure_delete(ON)"},
		"_txlock": {"immediate"},
	}
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	source := url.URL{Scheme: "file", Path: rooted, RawQuery: settings.Encode()}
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
	if err := db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version == len(migrations) {
		return nil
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

// insertion names a prepared statement.
type insertion struct {
	table string
	rows  int
}

func (l *Ledger) insertSQLite(db *sql.DB, table, columns string, count int, row func(i int) []any) error {
	// SQLite makes a second writer sleep, so this process's own take turns here.
	l.inserting.Lock()
	defer l.inserting.Unlock()
	if count > 0 && count <= rowsAtOnce {
		statement, err := l.prepareInsert(db, insertion{table, count}, columns)
		if err != nil {
			return err
		}
		return insertRows(statement, 0, count, row)
	}
	// Without any row, the transaction still shows that the store can be written.
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for from := 0; from < count; from += rowsAtOnce {
		rows := min(count-from, rowsAtOnce)
		statement, err := l.prepareInsert(db, insertion{table, rows}, columns)
		if err != nil {
			return err
		}
		if err := insertRows(tx.Stmt(statement), from, rows, row); err != nil {
			return err
		}
	}
	return tx.Commit()
}

func (l *Ledger) prepareInsert(db *sql.DB, kind insertion, columns string) (*sql.Stmt, error) {
	if statement := l.inserts[kind]; statement != nil {
		return statement, nil
	}
	oneRow := placeholders(strings.Count(columns, ",") + 1)
	values := oneRow + strings.Repeat(", "+oneRow, kind.rows-1)
	statement, err := db.Prepare("INSERT INTO " + kind.table + " (" + columns + ") VALUES " + values)
	if err != nil {
		return nil, err
	}
	l.inserts[kind] = statement
	return statement, nil
}

func insertRows(statement *sql.Stmt, from, count int, row func(i int) []any) error {
	args := row(from)
	args = slices.Grow(args, len(args)*(count-1))
	for i := 1; i < count; i++ {
		args = append(args, row(from+i)...)
	}
	_, err := statement.Exec(args...)
	return err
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
	switch {
	case errors.Is(err, errNewer):
		return "upgrade conductor, or set CONDUCTOR_HOME to another folder"
	case errors.Is(err, errMoved):
		return "start this program again, which then uses the file that is there, or a new one"
	case errors.Is(err, errLogInUse):
		return "end the program that reads it, and try again"
	case code == sqlite3.SQLITE_CORRUPT, code == sqlite3.SQLITE_NOTADB:
		return "it is damaged; move it aside, and a new one is started"
	case code == sqlite3.SQLITE_BUSY, errors.Is(err, context.DeadlineExceeded):
		return "another program holds it locked; end that program"
	case code == sqlite3.SQLITE_FULL, errors.Is(err, syscall.ENOSPC):
		return "free some disk space"
	case code == sqlite3.SQLITE_IOERR: // as when the log's index cannot grow
		return "free some disk space, or check the disk"
	}
	return "set CONDUCTOR_HOME to a folder that you can write"
}
