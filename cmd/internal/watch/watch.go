// Package watch tells when definitions, a config or a built registry have changed on disk. Start at Changes.
package watch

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

	"github.com/conductor/conductor/cmd/internal/files"
	"github.com/conductor/conductor/compiler"
)

const (
	// settleTime lets a change finish: an editor saves in several steps, and a checkout writes many files.
	settleTime   = 100 * time.Millisecond
	pollInterval = 500 * time.Millisecond
)

// watcher follows folders and not files, since saving a file often replaces it.
type watcher struct {
	notify *fsnotify.Watcher
	paths  []string
	home   string
	// roots are the paths and the targets of links, made absolute.
	roots []string
	// polled are the roots that are directly in home.
	polled []string
	// digest and stamps are what scan and poll returned last.
	digest, stamps string
}

// Changes sends a value whenever what is at the paths has changed, and closes the channel when ctx ends. After an error
// the channel is closed already.
//
// What is directly in the folder home is polled, since each commit to the ledger there would be an event.
func Changes(ctx context.Context, paths []string, home string) (<-chan struct{}, error) {
	changes := make(chan struct{}, 1)
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		close(changes)
		return changes, err
	}
	w := &watcher{notify: notify, paths: paths, home: home}
	w.digest = w.scan()
	w.stamps = w.poll()
	go w.run(ctx, changes)
	return changes, nil
}

func (w *watcher) run(ctx context.Context, changes chan<- struct{}) {
	defer close(changes)
	defer func() { _ = w.notify.Close() }()
	var settled <-chan time.Time
	polls := time.Tick(pollInterval)
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-w.notify.Events:
			if settled == nil && w.concerns(event.Name) {
				settled = time.After(settleTime)
			}
		case <-polls:
			if stamps := w.poll(); stamps != w.stamps {
				w.stamps = stamps
				settled = time.After(settleTime)
			}
		case _, open := <-w.notify.Errors: // events were lost
			if !open {
				return
			}
			settled = time.After(settleTime)
		case <-settled:
			settled = nil
			before := w.digest
			w.digest = w.scan()
			if w.digest != before && len(changes) == 0 {
				changes <- struct{}{}
			}
		}
	}
}

// concerns reports whether a path is a root, or is above or below one.
func (w *watcher) concerns(path string) bool {
	return slices.ContainsFunc(w.roots, func(root string) bool { return within(path, root) || within(root, path) })
}

func within(inner, outer string) bool {
	const separator = string(filepath.Separator)
	return strings.HasPrefix(inner+separator, outer+separator)
}

// poll returns the sizes and times of the polled roots.
func (w *watcher) poll() (stamps string) {
	for _, path := range w.polled {
		if info, err := os.Stat(path); err == nil {
			stamps += fmt.Sprintln(path, info.Size(), info.ModTime())
		}
	}
	return stamps
}

// scan watches every folder that matters now, and returns a digest of what is at the paths.
func (w *watcher) scan() string {
	digest := sha256.New()
	w.roots, w.polled = nil, nil
	for _, path := range w.paths {
		w.follow(path)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // it may be a built registry
			_, _ = fmt.Fprint(digest, info.Size(), info.ModTime())
		}
	}
	definitions, _ := compiler.Read(w.paths...)
	for _, f := range definitions {
		if target := files.Resolve(f.Path); !w.concerns(target) {
			w.follow(filepath.Dir(target))
		}
		_, _ = fmt.Fprintf(digest, "%q %d %s", f.Path, len(f.Data), f.Data)
	}
	return string(digest.Sum(nil))
}

// follow watches a path, and its target if it is a link.
func (w *watcher) follow(path string) {
	absolute, _ := filepath.Abs(path)
	for _, root := range slices.Compact([]string{absolute, files.Resolve(path)}) {
		w.roots = append(w.roots, root)
		if w.home != "" && files.Resolve(filepath.Dir(root)) == files.Resolve(w.home) {
			w.polled = append(w.polled, root)
		} else {
			w.watchAbove(root)
		}
		w.watchTree(root)
	}
}

// watchAbove watches the nearest folder that exists above a root, which may come and go.
func (w *watcher) watchAbove(root string) {
	for dir := filepath.Dir(root); ; dir = filepath.Dir(dir) {
		err := w.notify.Add(dir)
		if err == nil || dir == filepath.Dir(dir) {
			return
		}
	}
}

// watchTree watches the folders in a root that the compiler reads.
func (w *watcher) watchTree(root string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil //nolint:nilerr // the compiler reports what cannot be read
		}
		if path != root && compiler.PassedOver(entry.Name()) {
			return filepath.SkipDir
		}
		if err := w.notify.Add(path); err != nil {
			return filepath.SkipDir
		}
		return nil
	})
}
