package pdf

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/tetratelabs/wazero"
)

// startCached starts the library with its machine code from a folder under cacheDir, or leaves the code there for the
// next run. If anything is wrong with the folder, it starts without it.
func startCached[T any](cacheDir string, start func(wazero.CompilationCache) (T, error)) (T, error) {
	dir := filepath.Join(cacheDir, "pdfium")
	if cacheDir == "" || os.MkdirAll(dir, 0o700) != nil || os.Chmod(dir, 0o700) != nil {
		return start(wazero.NewCompilationCache())
	}
	// Waiting for a process that is compiling is no slower than compiling beside it.
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	lock := flock.New(filepath.Join(dir, "lock"))
	if locked, _ := lock.TryLockContext(ctx, 10*time.Millisecond); !locked {
		return start(wazero.NewCompilationCache())
	}
	defer func() { _ = lock.Unlock() }()

	// wazero's own checksum leaves out where the functions start, so damage there would crash the process.
	code, sumFile := filepath.Join(dir, "code"), filepath.Join(dir, "checksums")
	recorded, _ := os.ReadFile(sumFile)
	sound := len(recorded) > 0 && string(recorded) == checksums(code)
	if !sound && os.RemoveAll(code) != nil {
		return start(wazero.NewCompilationCache())
	}
	if cache, err := wazero.NewCompilationCacheWithDir(code); err == nil {
		if started, err := start(cache); err == nil {
			// Code that a new version adds is not recorded, so the next run clears the folder of the old version's.
			if !sound {
				_ = os.WriteFile(sumFile, []byte(checksums(code)), 0o600) // without it, the next run compiles again
			}
			return started, nil
		}
	}
	_ = os.Remove(sumFile)
	return start(wazero.NewCompilationCache())
}

// checksums has a line for each file under a folder, and is empty if one cannot be read.
func checksums(dir string) string {
	var lines []byte
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		sum := crc32.NewIEEE()
		_, err = io.Copy(sum, file)
		lines = fmt.Appendf(lines, "%08x %s\n", sum.Sum32(), entry.Name())
		return err
	})
	if err != nil {
		return ""
	}
	return string(lines)
}
