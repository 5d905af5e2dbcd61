package journal

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// A journal holds answers, so it is not kept for ever.
const life = 7 * 24 * time.Hour

// Expire deletes the journals in dir of the runs that ended too long ago. What it cannot delete waits until next time.
func Expire(dir string, now time.Time) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if endedBefore(file, now.Add(-life)) {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}

func endedBefore(file fs.DirEntry, moment time.Time) bool {
	info, err := file.Info()
	return err == nil && info.ModTime().Before(moment)
}

// Prune deletes the entries in dir that were written before a moment, and returns their number.
func Prune(dir string, before time.Time) (entries int, _ error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		ended := endedBefore(file, before)
		var old []place
		err = errors.Join(err, scan(path, func(_ string, written time.Time, at place) {
			if ended || written.Before(before) {
				old = append(old, at)
			}
		}))
		entries += len(old)
		if ended {
			err = errors.Join(err, os.Remove(path))
		} else if len(old) > 0 {
			err = errors.Join(err, blank(path, old))
		}
	}
	return entries, err
}

// blank overwrites entries where they stand, since their run may still be writing to the file.
func blank(path string, entries []place) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	for i := 0; i < len(entries) && err == nil; i++ {
		spaces := bytes.Repeat([]byte(" "), int(entries[i].size)-1)
		_, err = file.WriteAt(append(spaces, '\n'), entries[i].offset)
	}
	err = errors.Join(err, file.Close())
	if err != nil {
		return err
	}
	return os.Chtimes(path, time.Time{}, info.ModTime()) // or the rest would expire later
}
