package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// query is the conditions on rows.
type query struct {
	conditions []string
	args       []any
}

func (q *query) where(condition string, args ...any) {
	q.conditions = append(q.conditions, condition)
	q.args = append(q.args, args...)
}

// whereEqual adds no condition for an empty value.
func (q *query) whereEqual(column, wanted string) {
	if wanted != "" {
		q.where(column+" = ?", wanted)
	}
}

// whereIn adds no condition for no values, or for an empty first one.
func (q *query) whereIn(column string, wanted ...string) {
	if len(wanted) == 0 || wanted[0] == "" {
		return
	}
	q.where(column + " IN " + placeholders(len(wanted)))
	for _, one := range wanted {
		q.args = append(q.args, one)
	}
}

func (q query) String() string { return strings.Join(append(q.conditions, "true"), " AND ") }

// placeholders returns such as (?, ?, ?).
func placeholders(count int) string { return "(?" + strings.Repeat(", ?", count-1) + ")" }

// Times and durations are stored in microseconds.
func timeOf(microseconds int64) time.Time { return time.UnixMicro(microseconds).UTC() }

func durationOf(microseconds int64) time.Duration {
	return time.Duration(microseconds) * time.Microsecond
}

// storable keeps one caller's text from failing a commit that others share: PostgreSQL takes no NUL, and only UTF-8.
func storable(args []any) []any {
	for i, arg := range args {
		if text, isText := arg.(string); isText && (strings.IndexByte(text, 0) >= 0 || !utf8.ValidString(text)) {
			args[i] = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
		}
	}
	return args
}

func (l *Ledger) inDialect(statement string) string {
	if l.Shared() {
		return numbered(statement)
	}
	return statement
}

// exec returns the number of rows that a statement changed.
func (l *Ledger) exec(ctx context.Context, statement string, args ...any) (int64, error) {
	db, err := l.open()
	if err != nil {
		return 0, err
	}
	ctx, done := context.WithTimeout(ctx, 2*maxWait)
	defer done()
	result, err := db.ExecContext(ctx, l.inDialect(statement), storable(args)...)
	if err != nil {
		return 0, l.explain(err)
	}
	return result.RowsAffected()
}

// scan visits each row that a statement returns.
func (l *Ledger) scan(ctx context.Context, statement string, args []any, visit func(*sql.Rows) error) error {
	db, err := l.open()
	if err != nil {
		return err
	}
	rows, err := db.QueryContext(ctx, l.inDialect(statement), storable(args)...)
	if err != nil {
		return l.explain(err)
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return l.explain(err)
		}
	}
	return l.explain(rows.Err())
}

// scanOne reads the row of a statement that returns one at most, and reports whether it did.
func (l *Ledger) scanOne(ctx context.Context, statement string, args []any, into ...any) (found bool, err error) {
	err = l.scan(ctx, statement, args, func(rows *sql.Rows) error {
		found = true
		return rows.Scan(into...)
	})
	return found, err
}

// latest visits the last rows that match, or all for a limit of 0, oldest first.
func (l *Ledger) latest(
	ctx context.Context, table, columns string, q query, limit int, visit func(*sql.Rows) error,
) error {
	chosen := "SELECT * FROM " + table + " WHERE " + q.String()
	if limit > 0 {
		chosen += fmt.Sprintf(" ORDER BY id DESC LIMIT %d", limit)
	}
	return l.scan(ctx, "SELECT "+columns+" FROM ("+chosen+") AS chosen ORDER BY id", q.args, visit)
}

// insert adds count rows in one transaction.
func (l *Ledger) insert(table, columns string, count int, row func(i int) []any) error {
	db, err := l.open()
	if err != nil {
		return err
	}
	insert := l.insertSQLite
	if l.Shared() {
		insert = insertPostgres
	}
	if err := insert(db, table, columns, count, func(i int) []any { return storable(row(i)) }); err != nil {
		return l.explain(err)
	}
	return l.InPlace() // the insert may have waited for long
}
