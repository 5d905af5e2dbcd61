package watch_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/conductor/conductor/cmd/internal/files"
	"github.com/conductor/conductor/cmd/internal/watch"
)

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := files.Replace(path, []byte(text)); err != nil {
		t.Fatal(err)
	}
}

// start watches a path, and returns a function that waits for its next change.
func start(t *testing.T, path, home string) (wait func(after string)) {
	t.Helper()
	changes, err := watch.Changes(t.Context(), []string{path}, home)
	if err != nil {
		t.Fatal(err)
	}
	return func(after string) {
		t.Helper()
		select {
		case <-changes:
		case <-time.After(30 * time.Second):
			t.Fatal("no change was told after", after)
		}
	}
}

func TestAFolderMayComeAndGo(t *testing.T) {
	t.Parallel()
	defs := filepath.Join(t.TempDir(), "project", "defs")
	wait := start(t, defs, "")
	save(t, filepath.Join(defs, "inner", "a.yaml"), "one")
	wait("the folder was made")
	save(t, filepath.Join(defs, "inner", "a.yaml"), "two")
	wait("a file in it was replaced")
	if err := os.RemoveAll(defs); err != nil {
		t.Fatal(err)
	}
	wait("it was removed")
}

func TestALinkIsFollowed(t *testing.T) {
	t.Parallel()
	target := filepath.Join(t.TempDir(), "a.yaml")
	link := filepath.Join(t.TempDir(), "a.yaml")
	save(t, target, "one")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	wait := start(t, link, "")
	save(t, target, "two")
	wait("the target was replaced")
}

func TestAFileInTheHomeIsPolled(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	config := filepath.Join(home, "config.yaml")
	wait := start(t, config, home)
	save(t, config, "one")
	wait("the file was made")
}

func TestTheChannelClosesWithTheContext(t *testing.T) {
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	changes, err := watch.Changes(ctx, []string{t.TempDir()}, "")
	stop()
	if _, open := <-changes; open || err != nil {
		t.Errorf("got a change, or the error %v", err)
	}
}
