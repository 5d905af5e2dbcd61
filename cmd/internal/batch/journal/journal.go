// Package journal keeps the finished lines of a batch, so that a later run need not pay for them again.
// Each run writes a file of its own, and a resumed one reads those of the same command.
// Start at Open; prune.go deletes what is old.
package journal

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/value"
)

// Entry is a finished line.
type Entry struct {
	// Key stands for the input, so that a line may move.
	Key  string    `json:"key"`
	Time time.Time `json:"time"`
	// Fingerprint stands for all that made and checked the result.
	Fingerprint string         `json:"fingerprint"`
	Result      runtime.Result `json:"result,omitzero"`
	// Scan stands in place of a result, under the digest of its file.
	Scan *Scan `json:"scan,omitempty"`
}

// Scan is a document that OCR has read.
type Scan struct {
	Text  string
	Pages []document.Page
	// Drawn is set if its pages have pictures.
	Drawn bool
}

// Journal is that of one run. A nil one keeps nothing.
type Journal struct {
	file *os.File
	// earlier says where the latest entry of each key is.
	earlier map[string]place
	// repeats counts the lines of each input, if each of them asks for an effect of its own.
	repeats map[string]int
}

type place struct {
	path         string
	offset, size int64
}

// Batch says which run a journal is for.
type Batch struct {
	Command           string
	Effectful, Resume bool
}

// Open starts the journal of a run in dir.
func Open(dir string, b Batch) (*Journal, error) {
	if dir == "" {
		return nil, errors.New("there is no home folder; set CONDUCTOR_HOME")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	j := &Journal{earlier: map[string]place{}}
	if b.Effectful {
		j.repeats = map[string]int{}
	}
	prefix := b.Command + "-"
	if b.Resume {
		if err := j.index(dir, prefix); err != nil {
			return nil, err
		}
	}
	var err error
	j.file, err = os.CreateTemp(dir, fmt.Sprintf("%s%019d-*.jsonl", prefix, time.Now().UnixNano()))
	if err != nil {
		return nil, err
	}
	return j, nil
}

// index reads the earlier runs' files, which sort by their start.
func (j *Journal) index(dir, prefix string) error {
	files, err := os.ReadDir(dir)
	note := func(key string, _ time.Time, at place) { j.earlier[key] = at }
	for _, file := range files {
		if strings.HasPrefix(file.Name(), prefix) {
			err = errors.Join(err, scan(filepath.Join(dir, file.Name()), note))
		}
	}
	return err
}

// scan visits each line of a file that is not blank. One that a crash cut short has no key and no time.
func scan(path string, visit func(key string, written time.Time, at place)) error {
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) { // its run has just ended with nothing to keep
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewReader(file)
	var offset int64
	for {
		line, err := lines.ReadBytes('\n')
		var entry struct {
			Key  string
			Time time.Time
		}
		if len(line) > 0 && line[0] != ' ' && line[0] != '\n' {
			_ = json.Unmarshal(line, &entry)
			visit(entry.Key, entry.Time, place{path, offset, int64(len(line))})
		}
		offset += int64(len(line))
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// Key must be called for each line in turn, since a line that repeats another may need a key of its own. The
// order of an object's members makes no difference.
func (j *Journal) Key(input []byte) string {
	if j == nil {
		return ""
	}
	if v, err := value.Parse(input); err == nil {
		input, _ = json.Marshal(value.Plain(v)) // which sorts the keys
	}
	key := fmt.Sprintf("%.16x", sha256.Sum256(input))
	if j.repeats != nil {
		j.repeats[key]++
	}
	if j.repeats[key] > 1 {
		key += fmt.Sprint("-", j.repeats[key])
	}
	return key
}

// Find returns what an earlier run kept under a key.
func (j *Journal) Find(key string) (entry Entry, found bool) {
	if j == nil || j.earlier[key].path == "" {
		return entry, false
	}
	at := j.earlier[key]
	file, err := os.Open(at.path)
	if err != nil {
		return entry, false
	}
	defer func() { _ = file.Close() }()
	err = json.NewDecoder(io.NewSectionReader(file, at.offset, at.size)).Decode(&entry)
	return entry, err == nil
}

// Add keeps a finished line. It may be called from several goroutines.
func (j *Journal) Add(key, fingerprint string, result runtime.Result) error {
	result.Evidence, result.Trace = nil, nil
	return j.add(Entry{Key: key, Fingerprint: fingerprint, Result: result})
}

// AddScan keeps a document under the digest of its file.
func (j *Journal) AddScan(digest string, scan *Scan) error {
	return j.add(Entry{Key: digest, Scan: scan})
}

// FindScan returns what an earlier run kept with AddScan, or nil.
func (j *Journal) FindScan(digest string) *Scan {
	if entry, found := j.Find(digest); found {
		return entry.Scan
	}
	return nil
}

func (j *Journal) add(entry Entry) error {
	if j == nil {
		return nil
	}
	entry.Time = time.Now()
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	// The break comes first, to end any entry that a full disk cut short.
	_, err = j.file.Write(append([]byte("\n"), line...))
	return err
}

// Close leaves no file behind if nothing was kept.
func (j *Journal) Close() {
	if j == nil {
		return
	}
	info, err := j.file.Stat()
	_ = j.file.Close()
	if err == nil && info.Size() == 0 {
		_ = os.Remove(j.file.Name())
	}
}
