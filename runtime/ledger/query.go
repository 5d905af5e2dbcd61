package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"unicode/utf8"
)

// query is the conditions on rows.
type query struct {
	conditions []string
	args       []any
}

func (q *query) where(condition string, args ...any) {
	q.conditions, q.args = append(q.conditions, condition), append(q.args, args...)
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
	ctx, done := context.WithTimeout(ctx, 2*patience)
	defer done()
	result, err := db.ExecContext(ctx, l.inDialect(statement), storable(args)...)
	if err != nil {
		return 0, l.explain(err)
	}
	return result.RowsAffected()
}

func (l *Ledger) scan(ctx context.Context, visit func(*sql.Rows) error, statement string, args ...any) error {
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

// latest visits the last rows that match, or all for a limit of 0, oldest first.
func (l *Ledger) latest(ctx context.Context, table, columns string, q query, limit int, visit func(*sql.Rows) error) error {
	chosen := "SELECT * FROM " + table + " WHERE " + q.String()
	if limit > 0 {
		chosen += fmt.Sprintf(" ORDER BY id DESC LIMIT %d", limit)
	}
	return l.scan(ctx, visit, "SELECT "+columns+" FROM ("+chosen+") AS chosen ORDER BY id", q.args...)
}

func (q query) String() string { return strings.Join(append(q.conditions, "true"), " AND ") }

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
