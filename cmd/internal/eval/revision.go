package eval

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/cmd/internal/files"
)

// checkOut copies the definitions at paths, as a git revision has them, into dir. It returns the paths of the copies.
func checkOut(ctx context.Context, revision string, paths []string, dir string) ([]string, error) {
	var copies []string
	for i, path := range paths {
		path = files.Resolve(path)
		folder, name := path, "."
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			folder, name = filepath.Split(path)
		}
		to := filepath.Join(dir, strconv.Itoa(i))
		if err := copyTree(ctx, revision, folder, name, to); err != nil {
			return nil, fmt.Errorf("cannot read %s: %w; --defs says where the definitions are", path, err)
		}
		if _, err := os.Stat(to); err == nil { // a path may be newer than the revision
			copies = append(copies, filepath.Join(to, name))
		}
	}
	if copies == nil {
		return nil, fmt.Errorf("it has no definitions at %s; --defs says where they are", strings.Join(paths, ", "))
	}
	return copies, nil
}

func copyTree(ctx context.Context, revision, folder, name, to string) error {
	listing, err := git(ctx, folder, "ls-tree", "-r", "-z", "--end-of-options", revision, name)
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		about, path, _ := strings.Cut(entry, "\t") // "mode type object", and the path from the folder
		isDefinition := slices.Contains([]string{".cue", ".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
		if !isDefinition || !filepath.IsLocal(path) {
			continue
		}
		if !strings.HasPrefix(about, "100") {
			return fmt.Errorf("%s is a link there, so check the revision out and give its path", path)
		}
		data, err := git(ctx, folder, "cat-file", "blob", strings.Fields(about)[2])
		if err != nil {
			return err
		}
		if err := files.Create(filepath.Join(to, path), data); err != nil {
			return err
		}
	}
	return nil
}

func git(ctx context.Context, folder string, args ...string) ([]byte, error) {
	out, err := exec.CommandContext(ctx, "git", append([]string{"--literal-pathspecs", "-C", folder}, args...)...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("git says %q", cmp.Or(string(bytes.TrimSpace(failed.Stderr)), err.Error()))
	}
	return out, err
}
