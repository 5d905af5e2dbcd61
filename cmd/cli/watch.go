package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/conductor/conductor/compiler"
)

// An editor saves in several steps, and a checkout writes many files.
const settling = 100 * time.Millisecond

const polling = 500 * time.Millisecond

// watcher follows folders and not files, since saving a file often replaces it.
type watcher struct {
	*fsnotify.Watcher
	paths []string
	// roots are the paths and the targets of links, made absolute.
	roots []string
	// polled are the roots in the state folder, which is not watched: each commit to the ledger would be an event.
	polled []string
}

// watch sends a value whenever what is at the paths has changed, and closes the channel when ctx ends.
func watch(ctx context.Context, paths []string) (<-chan struct{}, error) {
	changes := make(chan struct{}, 1)
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		close(changes)
		return changes, err
	}
	w := &watcher{Watcher: notify, paths: paths}
	state := w.survey()
	seen := w.glance()
	go func() {
		defer close(changes)
		defer func() { _ = w.Close() }()
		var settled <-chan time.Time
		polls := time.Tick(polling)
		for {
			select {
			case <-ctx.Done():
				return
			case event := <-w.Events:
				if w.concerns(event.Name) && settled == nil {
					settled = time.After(settling)
				}
			case <-polls:
				if now := w.glance(); now != seen {
					seen, settled = now, time.After(settling)
				}
			case _, open := <-w.Errors: // events were lost
				if settled = time.After(settling); !open {
					return
				}
			case <-settled:
				before := state
				if settled, state = nil, w.survey(); state != before && len(changes) == 0 {
					changes <- struct{}{}
				}
			}
		}
	}()
	return changes, nil
}

func (w *watcher) concerns(path string) bool {
	within := func(inner, outer string) bool {
		return strings.HasPrefix(inner+string(filepath.Separator), outer+string(filepath.Separator))
	}
	return slices.ContainsFunc(w.roots, func(root string) bool { return within(path, root) || within(root, path) })
}

func (w *watcher) glance() (state string) {
	for _, path := range w.polled {
		if info, err := os.Stat(path); err == nil {
			state += fmt.Sprintln(path, info.Size(), info.ModTime())
		}
	}
	return state
}

// survey watches every folder that matters now, and returns a digest of the definitions.
func (w *watcher) survey() string {
	digest := sha256.New()
	w.roots, w.polled = nil, nil
	for _, path := range w.paths {
		w.follow(path)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // it may be a built registry
			_, _ = fmt.Fprint(digest, info.Size(), info.ModTime())
		}
	}
	files, _ := compiler.Read(w.paths...)
	for _, f := range files {
		if target := resolved(f.Path); !w.concerns(target) {
			w.follow(filepath.Dir(target))
		}
		_, _ = fmt.Fprintf(digest, "%q %d %s", f.Path, len(f.Data), f.Data)
	}
	return string(digest.Sum(nil))
}

// follow watches a path's folders, and the nearest one above it, where it may come and go.
func (w *watcher) follow(path string) {
	absolute, _ := filepath.Abs(path)
	for _, root := range slices.Compact([]string{absolute, resolved(path)}) {
		w.roots = append(w.roots, root)
		if above := filepath.Dir(root); home() != "" && resolved(above) == resolved(home()) {
			w.polled = append(w.polled, root)
		} else {
			for w.Add(above) != nil && above != filepath.Dir(above) {
				above = filepath.Dir(above)
			}
		}
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && (path != root && compiler.PassedOver(entry.Name()) || w.Add(path) != nil) {
				return filepath.SkipDir
			}
			return nil
		})
	}
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	path, _ = filepath.Abs(path)
	return path
}
