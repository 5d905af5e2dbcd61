package eval

import (
	"bytes"
	"io"
	"os"
)

// MayReplace keeps a slip of the hand from costing a definition or the cases. It allows a path that holds an earlier
// report, or nothing.
func MayReplace(path string) bool {
	if !hasContent(path) {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 512))
	return bytes.Contains(start, []byte("<title>Conductor eval")) || bytes.Contains(start, []byte("<testsuites"))
}

// ClearReports empties earlier ones, so that none passes for that of a run which has failed.
func ClearReports(paths ...string) error {
	for _, path := range paths {
		if hasContent(path) {
			if err := os.Truncate(path, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func hasContent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}
