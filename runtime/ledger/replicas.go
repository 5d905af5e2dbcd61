package ledger

import (
	"context"
	"fmt"
	"time"
)

// What replicas share beside the record. These rows are passing ones, and do change.

// nowSQL is the store's own clock, in microseconds, on which all replicas agree.
func (l *Ledger) nowSQL() string {
	if l.Shared() {
		return "CAST(extract(epoch FROM now()) * 1000000 AS BIGINT)"
	}
	return "CAST(unixepoch('subsec') * 1000000 AS BIGINT)"
}

// Take counts a request in a window that begins with its first. Past the limit it returns how long to wait.
func (l *Ledger) Take(ctx context.Context, name string, limit int, window time.Duration) (time.Duration, error) {
	const format = "INSERT INTO windows (name, ends_us, taken) VALUES (?, %[1]s + ?, 1) " +
		"ON CONFLICT (name) DO UPDATE SET " +
		"taken = CASE WHEN windows.ends_us > %[1]s THEN windows.taken + 1 ELSE 1 END, " +
		"ends_us = CASE WHEN windows.ends_us > %[1]s THEN windows.ends_us ELSE excluded.ends_us END " +
		"RETURNING taken, ends_us - %[1]s"
	ctx, done := context.WithTimeout(ctx, maxWait)
	defer done()
	var taken, left int64
	_, err := l.scanOne(ctx, fmt.Sprintf(format, l.nowSQL()), []any{name, window.Microseconds()}, &taken, &left)
	if taken <= int64(limit) {
		return 0, err
	}
	return min(window, durationOf(max(left, 1))), err
}

// Post leaves a letter for another replica.
func (l *Ledger) Post(ctx context.Context, box string, letter []byte, lifetime time.Duration) error {
	if _, err := l.exec(ctx, "DELETE FROM mail WHERE expires_us <= "+l.nowSQL()); err != nil {
		return err
	}
	insert := "INSERT INTO mail (box, expires_us, letter) VALUES (?, " + l.nowSQL() + " + ?, ?)"
	_, err := l.exec(ctx, insert, box, lifetime.Microseconds(), letter)
	return err
}

// Collect takes the letter out of a box, or returns nil.
func (l *Ledger) Collect(ctx context.Context, box string) (letter []byte, err error) {
	ctx, done := context.WithTimeout(ctx, maxWait)
	defer done()
	take := "DELETE FROM mail WHERE box = ? AND expires_us > " + l.nowSQL() + " RETURNING letter"
	_, err = l.scanOne(ctx, take, []any{box}, &letter)
	return letter, err
}
