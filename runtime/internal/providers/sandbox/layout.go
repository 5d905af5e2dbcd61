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

func within(path, folder string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

func (o Options) shows(path string) bool {
	return slices.ContainsFunc(slices.Concat(system, o.ReadOnly), func(folder string) bool { return within(path, folder) })
}

// layout returns bubblewrap's options for a job.
func (o Options) layout(j job) []string {
	args := strings.Fields(`--unshare-all --unshare-user --disable-userns --uid 65534 --gid 65534 --cap-drop ALL --hostname sandbox --die-with-parent --new-session
		--clearenv --setenv PATH ` + searchPath + ` --setenv HOME /work --setenv TMPDIR /work --setenv LANG C.UTF-8
		--proc /proc --dev /dev --size 16777216 --tmpfs /dev/shm --remount-ro /dev --size ` + strconv.FormatInt(o.Memory, 10) + ` --tmpfs /work`)
	for _, folder := range slices.Concat(system, o.ReadOnly) {
		source, err := filepath.EvalSymlinks(folder)
		if err != nil {
			continue
		}
		args = append(append(args, "--ro-bind", source, folder), o.masks(source, folder)...)
	}
	if !slices.ContainsFunc(o.ReadOnly, func(folder string) bool { return within(folder, "/tmp") }) {
		args = append(args, "--symlink", workFolder, "/tmp")
	}
	return slices.Concat(args, j.environment, []string{"--dir", j.workdir, "--chdir", j.workdir, "--remount-ro", "/"})
}

// masks hides the gateway's own files where they lie within what is shown, as under /usr/local/etc.
func (o Options) masks(source, shownAt string) (args []string) {
	var hidden []string
	for _, private := range o.Private {
		absolute, _ := filepath.Abs(private)
		if resolved, err := filepath.EvalSymlinks(absolute); err == nil && within(resolved, source) {
			hidden = append(hidden, resolved)
		}
	}
	slices.Sort(hidden)
	covered := "\x00"
	for _, resolved := range hidden {
		info, err := os.Stat(resolved)
		switch place := filepath.Join(shownAt, strings.TrimPrefix(resolved, source)); {
		case err != nil || within(resolved, covered):
		case !info.IsDir():
			args = append(args, "--ro-bind", os.DevNull, place)
		case !programFolder().MatchString(resolved):
			args, covered = append(args, "--tmpfs", place, "--remount-ro", place), resolved
		}
	}
	return args
}

// To hide one of these would leave nothing to run. Private files in them are still hidden one by one.
var programFolder = text.Pattern(`^(/usr)?(/local)?(/s?bin|/lib|/share)?$`)
