package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const mirrorFile = "telemetry.jsonl"

// At this size the mirror becomes telemetry.jsonl.1, in place of the one before.
const mirrorSize = 32 << 20

// telemetry is a line of the mirror, in the format of the TypeScript conductor.
type telemetry struct {
	Time       string   `json:"ts"`
	Command    string   `json:"command"`
	OK         bool     `json:"ok"`
	Attempts   int      `json:"attempts"`
	FellBackTo string   `json:"fellBackTo,omitempty"`
	CostUSD    *float64 `json:"costUsd"`
	LatencyMs  float64  `json:"latencyMs"`
	Depth      int      `json:"depth"`
	Verdict    verdict  `json:"verdict"`
}

type verdict struct {
	OK     bool     `json:"ok"`
	Score  int      `json:"score"`
	Failed []string `json:"failed,omitempty"`
}

func telemetryOf(a Attempt) telemetry {
	line := telemetry{
		Time: a.Time.UTC().Format("2006-01-02T15:04:05.000Z"), Command: a.Via, OK: a.OK, Attempts: a.Number,
		CostUSD: a.CostUSD, LatencyMs: a.LatencyMs(), Depth: a.Depth, Verdict: verdict{OK: a.OK, Failed: a.Failed},
	}
	if a.Via != a.Command {
		line.FellBackTo = a.Command
	}
	if a.OK {
		line.Verdict.Score = 1
	}
	return line
}

func (l *Ledger) mirror(attempts []Attempt) error {
	var lines bytes.Buffer
	enc := json.NewEncoder(&lines)
	for _, a := range attempts {
		if a.Number == 0 {
			continue // a refused input, on which nothing was attempted
		}
		if err := enc.Encode(telemetryOf(a)); err != nil {
			return err
		}
	}
	if lines.Len() == 0 {
		return nil
	}
	path := filepath.Join(l.home, mirrorFile)
	if err := l.locked(func() error { return appendRotating(path, lines.Bytes()) }); err != nil {
		return fmt.Errorf("cannot write %s: %w; set CONDUCTOR_HOME to a folder that you can write", path, err)
	}
	return nil
}

func appendRotating(path string, data []byte) error {
	if info, err := os.Stat(path); err == nil && info.Size() >= mirrorSize {
		if err := os.Rename(path, path+".1"); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
