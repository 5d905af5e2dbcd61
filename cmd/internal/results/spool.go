package results

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/conductor/conductor/cmd/internal/files"
)

// spool keeps bytes on disk until the last row is known. Only its owner can read it, and it has no name where the
// system allows that, so that a kill leaves nothing behind.
type spool struct {
	file  *os.File
	out   *bufio.Writer
	size  int64
	named bool
}

// newSpool puts it beside the results, since the folder for temporary files is often in memory.
func newSpool(beside string) (*spool, error) {
	dir := filepath.Dir(files.Resolve(beside))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(dir, ".conductor-")
	if err != nil {
		return nil, err
	}
	return &spool{file: file, out: bufio.NewWriterSize(file, 64<<10), named: os.Remove(file.Name()) != nil}, nil
}

func (s *spool) Write(p []byte) (int, error) {
	n, err := s.out.Write(p)
	s.size += int64(n)
	return n, err
}

// section reads what was written between two sizes.
func (s *spool) section(start, end int64) (io.Reader, error) {
	return io.NewSectionReader(s.file, start, end-start), s.out.Flush()
}

func (s *spool) copy(ctx context.Context, w io.Writer, start, end int64) error {
	part, err := s.section(start, end)
	if err == nil {
		_, err = io.Copy(w, part)
	}
	return cmp.Or(err, ctx.Err())
}

func (s *spool) close() {
	if s.file.Close() == nil && s.named {
		_ = os.Remove(s.file.Name())
	}
}
