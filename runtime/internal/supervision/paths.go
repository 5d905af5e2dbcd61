package supervision

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/conductor/conductor/runtime/internal/supervision/shell"
)

// relative returns a path from a folder, if it is in there.
func relative(folder, path string) string {
	if short, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(short) {
		return filepath.ToSlash(short)
	}
	return path
}

func isWithin(path, folder string) bool {
	return folder != "" && path != "" && !filepath.IsAbs(relative(folder, path))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// resolved follows the links in as much of a path as exists.
func resolved(path string) string {
	if path == "" {
		return ""
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(resolved(parent), filepath.Base(path))
}

// absolute returns the path that a tool means by one of its arguments.
func (h *hook) absolute(path string) string {
	switch {
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	case strings.HasPrefix(path, "~/"):
		return shell.Resolve("", path)
	}
	return filepath.Join(h.Dir, path)
}

// isScratch reports whether a file is a temporary one or a plan of Claude Code's, and no part of the project.
func (h *hook) isScratch(path string) bool {
	path = resolved(path)
	project := resolved(h.project)
	if isWithin(path, project) || isWithin(project, path) {
		return false
	}
	return isWithin(path, resolved(os.TempDir())) ||
		isWithin(path, resolved("/tmp")) ||
		strings.Contains(filepath.ToSlash(path), "/.claude/plans/")
}
