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
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/conductor/conductor/runtime/internal/text"
)

const (
	nobody        = 65534
	mostOpenFiles = 1024
	mostProcesses = 128
)

// limit is the cause of a run that was ended.
type limit string

func (l limit) Error() string { return string(l) }

// capped collects a stream, and ends the run once it is full.
type capped struct {
	data []byte
	room int64
	end  context.CancelCauseFunc
}

func (c *capped) Write(p []byte) (int, error) {
	taken := min(int64(len(p)), c.room)
	c.data = append(c.data, p[:taken]...)
	c.room -= taken
	if taken < int64(len(p)) {
		c.end(limit("output"))
	}
	return len(p), nil
}

func (c *capped) String() string { return strings.ToValidUTF8(string(c.data), "\uFFFD") }

// restrain limits the sandbox's first process before it starts the program, and has the whole watched.
func (s sandbox) restrain(ctx context.Context, pid int, end context.CancelCauseFunc) error {
	first, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	// All the sandbox ends with it, even before it has tied itself to its parent.
	context.AfterFunc(ctx, func() {
		_ = first.Kill()
		_ = first.Release()
	})
	limits := map[int]uint64{
		unix.RLIMIT_DATA:   uint64(s.memory()),
		unix.RLIMIT_FSIZE:  uint64(s.memory()),
		unix.RLIMIT_CORE:   0,
		unix.RLIMIT_NOFILE: mostOpenFiles,
	}
	asOwner(func() {
		for resource, most := range limits {
			err = cmp.Or(err, unix.Prlimit(pid, resource, &unix.Rlimit{Cur: most, Max: most}, nil))
		}
	})
	if err != nil {
		return fmt.Errorf("its limits cannot be set: %w", err)
	}
	go s.watch(ctx, fmt.Sprint("/proc/", pid), end)
	return nil
}

// asOwner runs f on one thread as the sandbox's user. Root in a container lacks the capabilities to reach into
// another's process.
func asOwner(f func()) {
	if os.Getuid() != 0 {
		f()
		return
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	setThreadUser(nobody)  // if it fails, so does f
	defer setThreadUser(0) // the real user may always come back
	f()
}

func setThreadUser(uid uintptr) {
	const unchanged = ^uintptr(0)
	_, _, _ = unix.RawSyscall(unix.SYS_SETRESUID, unchanged, uid, unchanged)
}

var errUnwatched = errors.New("its processes cannot be watched")

// watch sums over the sandbox's processes, since a resource limit holds for each alone. What it cannot see, it ends.
// first is the folder in /proc of the sandbox's first process.
func (s sandbox) watch(ctx context.Context, first string, end context.CancelCauseFunc) {
	const pace, mostMisses = 20 * time.Millisecond, 250
	ticks := time.Tick(pace)
	misses := 0
	for ctx.Err() == nil {
		var reached error
		asOwner(func() { reached = s.exceeded(first) })
		unwatched := errors.Is(reached, errUnwatched)
		if unwatched {
			misses++
		}
		if reached != nil && (!unwatched || misses > mostMisses) {
			end(reached)
		}
		<-ticks
	}
}

// exceeded returns the limit that the processes have passed, errUnwatched, or nil.
func (s sandbox) exceeded(first string) error {
	// Until the sandbox is set up, its /proc is this machine's.
	own, _ := os.Readlink(first + "/ns/pid")
	seen, err := os.Readlink(first + "/root/proc/1/ns/pid")
	if err != nil || seen != own {
		return errUnwatched
	}
	statuses, _ := filepath.Glob(first + "/root/proc/[0-9]*/status")
	if len(statuses) > mostProcesses {
		return limit("processes")
	}
	if resident(statuses) > s.memory() {
		return limit("memory")
	}
	return nil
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
