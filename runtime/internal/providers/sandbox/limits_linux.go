package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/conductor/conductor/runtime/internal/text"
)

// restrain limits the sandbox's first process before it starts the program, and has the whole watched.
func (o Options) restrain(ctx context.Context, pid int, end context.CancelCauseFunc) error {
	first, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	// All the sandbox ends with it, even before it has tied itself to its parent.
	context.AfterFunc(ctx, func() { _, _ = first.Kill(), first.Release() })
	const openFiles = 1024
	asOwner(func() {
		for resource, most := range map[int]uint64{unix.RLIMIT_DATA: uint64(o.Memory), unix.RLIMIT_FSIZE: uint64(o.Memory), unix.RLIMIT_CORE: 0, unix.RLIMIT_NOFILE: openFiles} {
			err = cmp.Or(err, unix.Prlimit(pid, resource, &unix.Rlimit{Cur: most, Max: most}, nil))
		}
	})
	if err != nil {
		return fmt.Errorf("its limits cannot be set: %w", err)
	}
	go o.watch(ctx, fmt.Sprint("/proc/", pid), end)
	return nil
}

const nobody = 65534

// asOwner runs f on one thread as the sandbox's user. Root in a container lacks the capabilities to reach into another's process.
func asOwner(f func()) {
	if os.Getuid() != 0 {
		f()
		return
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	const unchanged = ^uintptr(0)
	_, _, _ = unix.RawSyscall(unix.SYS_SETRESUID, unchanged, nobody, unchanged) // if it fails, so does f
	defer unix.RawSyscall(unix.SYS_SETRESUID, unchanged, 0, unchanged)          //nolint:errcheck // the real user may always come back
	f()
}

var errBlind = errors.New("its processes cannot be watched")

func blindness(ctx context.Context) error {
	if errors.Is(context.Cause(ctx), errBlind) {
		return errBlind
	}
	return nil
}

// watch sums over the sandbox's processes, since a resource limit holds for each alone. What it cannot see, it ends.
func (o Options) watch(ctx context.Context, first string, end context.CancelCauseFunc) {
	const pace, blindTicks, mostProcesses = 20 * time.Millisecond, 250, 128
	for ticks, blind := time.Tick(pace), 0; ctx.Err() == nil; <-ticks {
		asOwner(func() {
			// Until the sandbox is set up, its /proc is this machine's.
			own, _ := os.Readlink(first + "/ns/pid")
			if seen, err := os.Readlink(first + "/root/proc/1/ns/pid"); err != nil || seen != own {
				if blind++; blind > blindTicks {
					end(errBlind)
				}
			} else if statuses, _ := filepath.Glob(first + "/root/proc/[0-9]*/status"); len(statuses) > mostProcesses {
				end(limit("processes"))
			} else if resident(statuses) > o.Memory {
				end(limit("memory"))
			}
		})
	}
}

var residentLine = text.Pattern(`(?m)^(?:RssAnon|RssShmem|VmSwap):\s+(\d+) kB`)

func resident(statuses []string) (total int64) {
	for _, path := range statuses {
		status, _ := os.ReadFile(path) // it may have ended
		for _, m := range residentLine().FindAllSubmatch(status, -1) {
			size, _ := strconv.ParseInt(string(m[1]), 10, 64)
			total += size << 10
		}
	}
	return total
}
