package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// CheckAddress returns why an address is not one of a PostgreSQL server, or nil. The error does not repeat it.
func CheckAddress(address string) error {
	if u, err := url.Parse(address); err != nil || u.Scheme != "postgres" && u.Scheme != "postgresql" {
		return errors.New("the ledger's address must be a URL such as postgres://user:password@host/database, " +
			"with special characters percent-encoded")
	}
	return nil
}

func shownAddress(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "postgres://"
	}
	return u.Scheme + "://" + u.Host + u.Path
}

func openPostgres(address string) (*sql.DB, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		// The error of pgx may quote the password.
		return nil, errors.New("its address has a setting that PostgreSQL does not know, or a faulty one")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, maxWait)
	db := stdlib.OpenDB(*config)
	const connections = 10
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	if err := migratePostgres(db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

var postgresTypes = strings.NewReplacer(
	"INTEGER PRIMARY KEY", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
	"INTEGER", "BIGINT",
	"REAL", "DOUBLE PRECISION",
	"BLOB", "BYTEA",
)

func migratePostgres(db *sql.DB) error {
	const (
		current = "SELECT coalesce(max(version), 0) FROM conductor_format"
		prepare = "SELECT pg_advisory_xact_lock(hashtext('conductor_format')); " +
			"CREATE TABLE IF NOT EXISTS conductor_format (version BIGINT NOT NULL)"
	)
	ctx, done := context.WithTimeout(context.Background(), time.Minute)
	defer done()
	var version int
	err := db.QueryRowContext(ctx, current).Scan(&version)
	if errors.As(err, new(*pgconn.ConnectError)) {
		return err
	}
	if err == nil && version == len(migrations) {
		return nil // so a role that may only read can open the ledger
	}

	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if _, err := tx.ExecContext(ctx, prepare); err != nil {
		return err
	}
	if err := tx.QueryRowContext(ctx, current).Scan(&version); err != nil {
		return err
	}
	if version == len(migrations) {
		return nil // another process had the lock first
	}
	steps, err := stepsFrom(version)
	if err != nil {
		return err
	}
	migrate := fmt.Sprintf("%s INSERT INTO conductor_format VALUES (%d)", postgresTypes.Replace(steps), len(migrations))
	if _, err := tx.ExecContext(ctx, migrate); err != nil {
		return err
	}
	return tx.Commit()
}

// insertPostgres is one statement, so a replica that freezes holds no lock. The
// lock has rows commit in the order of their ids, by which a reader follows them.
func insertPostgres(db *sql.DB, table, columns string, count int, row func(i int) []any) error {
	const format = "INSERT INTO %[1]s (%[2]s) SELECT %[2]s " +
		"FROM (SELECT pg_advisory_xact_lock(hashtext('conductor_%[1]s'))) AS turn, " +
		"json_populate_recordset(NULL::%[1]s, $1)"
	names := strings.Split(columns, ", ")
	records := make([]map[string]any, count)
	for i := range records {
		records[i] = map[string]any{}
		for n, field := range row(i) {
			records[i][names[n]] = field
		}
	}
	data, err := json.Marshal(records)
	if err != nil {
		return err
	}
	ctx, done := context.WithTimeout(context.Background(), maxWait)
	defer done()
	_, err = db.ExecContext(ctx, fmt.Sprintf(format, table, columns), data)
	return err
}

// numbered gives a statement PostgreSQL's placeholders.
func numbered(statement string) string {
	var out strings.Builder
	for i, part := range strings.Split(statement, "?") {
		if i > 0 {
			fmt.Fprintf(&out, "$%d", i)
		}
		out.WriteString(part)
	}
	return out.String()
}

func postgresAdvice(err error) string {
	if errors.Is(err, errNewer) {
		return "upgrade conductor, or use another database"
	}
	return "check that the server runs, and that the address under ledger or in CONDUCTOR_LEDGER " +
		"names a database of Conductor's own which it may write"
}
