package ledger

import (
	"errors"
	"fmt"
	"strings"
)

// migrations[n] takes a store from version n to n+1. A released one never changes.
var migrations = []string{`
CREATE TABLE attempts (
	id         INTEGER PRIMARY KEY,
	time_us    INTEGER NOT NULL,
	call_id    TEXT NOT NULL,
	command    TEXT NOT NULL,
	via        TEXT NOT NULL,
	number     INTEGER NOT NULL,
	model      TEXT NOT NULL,
	ok         BOOLEAN NOT NULL,
	code       TEXT NOT NULL,
	failed     TEXT NOT NULL,
	final      BOOLEAN NOT NULL,
	cached     BOOLEAN NOT NULL,
	given      BOOLEAN NOT NULL,
	depth      INTEGER NOT NULL,
	cost_usd   REAL,
	latency_us INTEGER NOT NULL
);
CREATE INDEX attempts_by_command ON attempts (command, id);
CREATE INDEX attempts_failed ON attempts (id) WHERE NOT ok;
CREATE TABLE plans (
	id         TEXT PRIMARY KEY,
	time_us    INTEGER NOT NULL,
	name       TEXT NOT NULL,
	goal       TEXT NOT NULL,
	definition TEXT NOT NULL
);
CREATE TABLE calls (
	id          INTEGER PRIMARY KEY,
	call_key    TEXT NOT NULL,
	time_us     INTEGER NOT NULL,
	request_id  TEXT NOT NULL,
	user_name   TEXT NOT NULL,
	provider    TEXT NOT NULL,
	method      TEXT NOT NULL,
	tool        TEXT NOT NULL,
	args        TEXT NOT NULL,
	status      TEXT NOT NULL,
	duration_us INTEGER NOT NULL,
	error       TEXT NOT NULL,
	approval    TEXT NOT NULL
);
CREATE INDEX calls_outcomes ON calls (call_key) WHERE call_key <> '' AND status <> 'unknown';
CREATE TABLE approvals (
	id         TEXT PRIMARY KEY,
	time_us    INTEGER NOT NULL,
	expires_us INTEGER NOT NULL,
	digest     TEXT NOT NULL,
	user_id    TEXT NOT NULL,
	user_name  TEXT NOT NULL,
	tool       TEXT NOT NULL,
	args       TEXT NOT NULL,
	admin      BOOLEAN NOT NULL,
	request_id TEXT NOT NULL
);
CREATE INDEX approvals_by_user ON approvals (user_id, expires_us);
CREATE INDEX approvals_by_call ON approvals (digest);
CREATE INDEX approvals_by_time ON approvals (time_us);
CREATE TABLE decisions (
	approval   TEXT PRIMARY KEY,
	time_us    INTEGER NOT NULL,
	granted    BOOLEAN NOT NULL,
	decided_by TEXT NOT NULL,
	via        TEXT NOT NULL,
	proof      TEXT NOT NULL
);
CREATE TABLE uses (
	approval   TEXT PRIMARY KEY,
	time_us    INTEGER NOT NULL,
	request_id TEXT NOT NULL
);
CREATE TABLE windows (
	name    TEXT PRIMARY KEY,
	ends_us INTEGER NOT NULL,
	taken   INTEGER NOT NULL
);
CREATE TABLE mail (
	box        TEXT PRIMARY KEY,
	expires_us INTEGER NOT NULL,
	letter     BLOB NOT NULL
);
CREATE TABLE events (
	id      INTEGER PRIMARY KEY,
	time_us INTEGER NOT NULL,
	run     TEXT NOT NULL,
	agent   TEXT NOT NULL,
	kind    TEXT NOT NULL,
	name    TEXT NOT NULL,
	ref     TEXT NOT NULL,
	notable BOOLEAN NOT NULL,
	data    TEXT NOT NULL
);
CREATE INDEX events_by_agent ON events (run, agent, kind, id);
CREATE INDEX events_by_name ON events (run, kind, name, id);
CREATE INDEX events_by_ref ON events (run, ref) WHERE ref <> '';
CREATE INDEX events_notable ON events (kind, id) WHERE notable;`, `
DROP INDEX calls_outcomes;
CREATE INDEX calls_outcomes ON calls (call_key) WHERE call_key <> '' AND (status <> 'unknown' OR error <> '');
ALTER TABLE approvals ADD COLUMN sends TEXT NOT NULL DEFAULT 'null';
CREATE TABLE pending_details (
	approval TEXT PRIMARY KEY,
	args     TEXT NOT NULL,
	sends    TEXT NOT NULL
);`, `
CREATE TABLE traces (
	id         INTEGER PRIMARY KEY,
	call_id    TEXT NOT NULL,
	time_us    INTEGER NOT NULL,
	expires_us INTEGER NOT NULL,
	command    TEXT NOT NULL,
	code       TEXT NOT NULL,
	attempts   TEXT NOT NULL
);
CREATE INDEX traces_by_call ON traces (call_id);
CREATE INDEX traces_by_expiry ON traces (expires_us);`,
}

var errNewer = errors.New("a newer conductor wrote it")

// stepsFrom returns the statements that bring a store of that version up to date.
func stepsFrom(version int) (string, error) {
	if version > len(migrations) || version < 0 {
		return "", fmt.Errorf("%w (format %d, and this one reads up to %d)", errNewer, version, len(migrations))
	}
	return strings.Join(migrations[version:], "\n"), nil
}
