package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

// system is all that a program sees of this machine, and it cannot write there.
var system = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"}

// confinement has bubblewrap's options that are the same for every run.
const confinement = `--unshare-all --unshare-user --disable-userns --uid 65534 --gid 65534 --cap-drop ALL
	--hostname sandbox --die-with-parent --new-session
	--clearenv --setenv PATH ` + searchPath + ` --setenv HOME /work --setenv TMPDIR /work --setenv LANG C.UTF-8
	--proc /proc --dev /dev --size 16777216 --tmpfs /dev/shm --remount-ro /dev`

func within(path, folder string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

func (s sandbox) shownFolders() []string { return slices.Concat(system, s.ReadOnlyPaths) }

func (s sandbox) shows(path string) bool {
	return slices.ContainsFunc(s.shownFolders(), func(folder string) bool { return within(path, folder) })
}

// layout returns bubblewrap's options for a job.
func (s sandbox) layout(j job) []string {
	args := append(strings.Fields(confinement), "--size", strconv.FormatInt(s.memory(), 10), "--tmpfs", workFolder)
	for _, folder := range s.shownFolders() {
		source, err := filepath.EvalSymlinks(folder)
		if err != nil {
			continue
		}
		args = append(args, "--ro-bind", source, folder)
		args = append(args, s.masks(source, folder)...)
	}
	if !slices.ContainsFunc(s.ReadOnlyPaths, func(folder string) bool { return within(folder, "/tmp") }) {
		args = append(args, "--symlink", workFolder, "/tmp")
	}
	return slices.Concat(args, j.environment, []string{"--dir", j.workdir, "--chdir", j.workdir, "--remount-ro", "/"})
}

// masks hides the gateway's own files where they lie within what is shown, as under /usr/local/etc.
func (s sandbox) masks(source, shownAt string) (args []string) {
	var lastHidden string // a folder, in which nothing more needs hiding
	for _, private := range s.privateWithin(source) {
		info, err := os.Stat(private)
		if err != nil || lastHidden != "" && within(private, lastHidden) {
			continue
		}
		place := filepath.Join(shownAt, strings.TrimPrefix(private, source))
		switch {
		case !info.IsDir():
			args = append(args, "--ro-bind", os.DevNull, place)
		case !programFolder().MatchString(private):
			args = append(args, "--tmpfs", place, "--remount-ro", place)
			lastHidden = private
		}
	}
	return args
}

// privateWithin returns the real paths of the gateway's files in a folder, each folder before its contents.
func (s sandbox) privateWithin(folder string) (found []string) {
	for _, private := range s.private {
		absolute, _ := filepath.Abs(private)
		if resolved, err := filepath.EvalSymlinks(absolute); err == nil && within(resolved, folder) {
			found = append(found, resolved)
		}
	}
	slices.Sort(found)
	return found
}

// To hide one of these would leave nothing to run. Private files in them are still hidden one by one.
var programFolder = text.Pattern(`^(/usr)?(/local)?(/s?bin|/lib|/share)?$`)
