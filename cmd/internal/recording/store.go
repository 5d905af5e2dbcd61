package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/value"
)

func pathOf(dir, id string) string { return filepath.Join(dir, id+".json") }

// pendingIn returns where exported requests wait, since a batch's replies do not repeat them.
func pendingIn(dir string) string { return filepath.Join(dir, "pending") }

func damaged(path, why string) error {
	return fmt.Errorf("the recording %s is damaged: %s; restore it, or delete it and record it again", path, why)
}

// read returns fs.ErrNotExist for a file that is not there.
func read(dir, id string) (e exchange, err error) {
	path := pathOf(dir, id)
	data, err := os.ReadFile(path)
	if err != nil {
		return e, fmt.Errorf("cannot read a recording: %w", err)
	}
	data = document.Decode(data)
	if _, err := value.Parse(data); err != nil { // this refuses repeated keys and bad UTF-8, which Unmarshal takes
		return e, damaged(path, err.Error())
	}
	err = json.Unmarshal(data, &e)
	switch {
	case e.Format > format:
		return e, fmt.Errorf("the recording %s has the newer format %d; upgrade Conductor", path, e.Format)
	case err != nil:
		return e, damaged(path, value.Explain(err).Error())
	case e.id() != id:
		return e, damaged(path, "its request is not the one that its name stands for")
	}
	return e, nil
}

func readAnswered(dir, id string) (exchange, error) {
	e, err := read(dir, id)
	if err == nil && !e.Reply.sound() {
		err = damaged(pathOf(dir, id), "it has no valid reply")
	}
	return e, err
}

// create writes a file in one step, and never over another: it then returns fs.ErrExist.
func create(dir string, e exchange) error {
	var data bytes.Buffer
	enc := json.NewEncoder(&data)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(e); err != nil {
		return unwritable(dir, err)
	}
	draft, err := writeDraft(dir, data.Bytes())
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft) }()
	path := pathOf(dir, e.id())
	if os.Link(draft, path) == nil {
		return nil
	}
	if _, err := os.Lstat(path); err == nil {
		return fs.ErrExist
	}
	if err := os.Rename(draft, path); err != nil { // for a file system without links
		return unwritable(dir, err)
	}
	return nil
}

func checkWritable(dir string) error {
	draft, err := writeDraft(dir, nil)
	if err != nil {
		return err
	}
	return os.Remove(draft)
}

func writeDraft(dir string, data []byte) (path string, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", unwritable(dir, err)
	}
	file, err := os.CreateTemp(dir, ".draft-")
	if err != nil {
		return "", unwritable(dir, err)
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", unwritable(dir, err)
	}
	return file.Name(), nil
}

// unwritable does not wrap the cause, which may be an fs.ErrExist that is about the folder.
func unwritable(dir string, err error) error {
	return fmt.Errorf("cannot write a recording in %s: %s; choose a folder that you can write", dir, err.Error())
}
