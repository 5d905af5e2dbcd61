package workspace

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/value"
)

// ShareFolder lets callers name the files in a folder as documents. It is for --root.
func (w *Workspace) ShareFolder(dir string) error {
	resolved, err := filepath.Abs(dir)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err == nil {
		w.shared, err = os.OpenRoot(resolved)
	}
	if err != nil {
		return exit.Usagef("--root must name a folder: %w", err)
	}
	return nil
}

// readShared has one message for a file that is missing and for one that is outside, which gives nothing away.
func (w *Workspace) readShared(path string) ([]byte, error) {
	missing := fmt.Errorf("%s is not a file inside %s; give the path of one that is, and no link that leads outside",
		value.Brief(path), w.shared.Name())
	if !filepath.IsAbs(path) {
		path = w.shared.Name() + string(filepath.Separator) + path // Join would take .. before the links
	}
	// A Root refuses any absolute link, even to a file inside, so links are resolved first.
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		resolved, err = filepath.Rel(w.shared.Name(), resolved)
	}
	if err != nil {
		return nil, missing
	}
	if info, err := w.shared.Stat(resolved); err != nil || !info.Mode().IsRegular() {
		return nil, missing
	}
	file, err := w.shared.Open(resolved)
	if err != nil {
		return nil, fmt.Errorf("cannot read the file: %w", errors.Unwrap(err))
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, document.MaxFile+1))
}
