package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// dated is a line of a file beside the store.
type dated struct {
	Time time.Time `json:"ts"`
	Run  string    `json:"run"`
}

// readDated gives a torn line the zero time, so that it counts as old.
func readDated(line []byte) dated {
	var d dated
	_ = json.Unmarshal(line, &d)
	return d
}

func (l *Ledger) pruneMirror(before time.Time) error {
	if l.home == "" {
		return nil
	}
	path := filepath.Join(l.home, mirrorFile)
	return l.locked(func() error { return errors.Join(dropOldLines(path, before), dropOldLines(path+".1", before)) })
}

func dropOldLines(path string, before time.Time) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var kept []byte
	for line := range bytes.Lines(data) {
		if !readDated(line).Time.Before(before) {
			kept = append(kept, line...)
		}
	}
	if len(kept) == len(data) {
		return nil
	}
	if err := os.WriteFile(path+".new", kept, 0o600); err != nil {
		return errors.Join(err, os.Remove(path+".new"))
	}
	return os.Rename(path+".new", path)
}

// FaultFile is the file in the state folder where the supervisor's hook notes its own failures.
const FaultFile = "hook-faults.jsonl"

// pruneFaults blanks the faults of runs that are gone. It works in place, since hooks append without a lock.
func (l *Ledger) pruneFaults(ctx context.Context, before time.Time) error {
	file, err := os.OpenFile(filepath.Join(l.home, FaultFile), os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1] // a hook may be writing the rest
	for line := range bytes.Lines(data) {
		fault := readDated(line)
		if !fault.Time.Before(before) {
			continue
		}
		if fault.Run != "" {
			events, err := l.Events(ctx, EventFilter{Run: fault.Run, Limit: 1})
			if err != nil {
				return err
			}
			if len(events) > 0 {
				continue
			}
		}
		copy(line, bytes.Repeat([]byte(" "), len(line)-1))
	}
	_, err = file.WriteAt(data, 0)
	return err
}
