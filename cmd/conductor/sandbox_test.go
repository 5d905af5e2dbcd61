package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

// ran is the result of sandbox_exec.
type ran struct {
	ExitCode              int
	Stdout, Stderr, Limit string
}

// box is a gateway with a provider of the type sandbox.
type box struct {
	*served
	// shown is a folder that its commands see. The gateway's own files are within it, and readable by all.
	shown string
}

func newBox(t *testing.T) box {
	needBubblewrap(t)
	shown, err := os.MkdirTemp("/var/tmp", "conductor")
	expect.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(shown) })
	s := newSandbox(t)
	s.dir = shown
	s.setenv("GATEWAY_SECRET=hunter-two", "CONDUCTOR_HOME="+shown+"/state")
	s.write("data.txt", "public")
	s.write("state/marker", "private")
	const settings = "allow_commands: [bash, cat], memoryMb: 64, maxResponseBytes: 5000"
	s.write("etc/c.yaml", mock.TeamWith(mock.Provider("box", "sandbox", settings, "readOnlyPaths: ["+shown+"]")))
	s.output("chmod", "-R", "a+rwX", shown)
	s.dir = filepath.Join(shown, "etc")
	g := s.gateway("serve", "--config", "c.yaml")
	expect.Lacks(t, g.read("log"), "unavailable")
	return box{g, shown}
}

// exec takes the arguments as members of an object.
func (b box) exec(arguments ...string) peer.Reply {
	return b.Stateless("ada").Call("box__sandbox_exec", "{"+strings.Join(arguments, ",")+"}")
}

func (b box) bash(script string, more ...string) ran {
	b.t.Helper()
	command := `"command":["bash","-c",` + mock.Quote(script) + "]"
	return expect.Decode[ran](b.t, b.exec(append(more, command)...).Text())
}

func TestASandboxConfines(t *testing.T) {
	t.Parallel()
	b := newBox(t)
	script := "cat - " + b.shown + `/data.txt >left; cat left; echo " $A $PWD" >/dev/stdout; exit 3`
	got := b.bash(script, `"stdin":"in "`, `"workdir":"a/b"`, `"environment":{"A":"$(id)"}`)
	expect.Equal(t, "the result", got, ran{ExitCode: 3, Stdout: "in public $(id) /work/a/b\n"})

	listener := network.API(t, nil).Listener.Addr().String()
	for _, script := range []string{
		"cat " + b.shown + "/etc/c.yaml",
		"cat " + b.shown + "/state/marker",
		"ls " + b.shown + "/state/ledger.db",
		"ls /work/a",
		"cat /etc/passwd",
		"grep -a -s hunter-two /proc/*/environ",
		"touch /x", "touch /usr/x", "touch /dev/x", "touch " + b.shown + "/x", "touch " + b.shown + "/state/x",
		"echo >/dev/tcp/" + strings.Replace(listener, ":", "/", 1),
		"unshare -U true",
		"head -c 70M /dev/zero >big",
	} {
		if got := b.bash(script); got.ExitCode == 0 {
			t.Errorf("%s gave %+v", script, got)
		}
	}
	for _, arguments := range []string{
		`"command":["sh"]`,
		`"command":["/work/cat"]`,
		`"command":["cat"],"workdir":"../usr"`,
		`"command":["cat"],"environment":{"LD_PRELOAD":"x"}`,
		`"command":["cat"],"environment":{"A":"\u0000--bind"}`,
	} {
		b.exec(arguments).Has("nothing was sent")
	}
}

func TestASandboxEndsWhatPassesALimit(t *testing.T) {
	t.Parallel()
	b := newBox(t)
	expectLimit := func(limit string, got ran) {
		t.Helper()
		if got.Limit != limit || len(got.Stdout) > 5000 {
			t.Errorf("want the limit of %s, got %.300v", limit, got)
		}
	}
	marker := fmt.Sprint("600.", os.Getpid())
	expectLimit("time", b.bash("setsid sleep "+marker+" & sleep 600", `"timeoutSeconds":0.5`))
	expectLimit("output", b.bash("yes"))
	expectLimit("processes", b.bash("for i in {1..200}; do sleep 60 & done; wait"))
	expectLimit("memory", b.bash("for i in {1..6}; do { head -c 20M /dev/zero; sleep 60; } | tail & done; wait"))
	b.bash("setsid sleep " + marker + " &")
	b.eventually("nothing of a run is left", func() bool { return !isRunning("sleep", marker) })
}

func isRunning(words ...string) bool {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	return slices.ContainsFunc(paths, func(path string) bool {
		line, _ := os.ReadFile(path)
		return string(line) == strings.Join(words, "\x00")+"\x00"
	})
}

func TestWithoutBubblewrapNothingRuns(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has bubblewrap")
	}
	g := gatewayOf(t, mock.TeamWith(mock.Provider("box", "sandbox", "allow_commands: [sh]")), "PATH="+t.TempDir())
	g.Health("key-ada").Has("nothing runs unconfined", `"ok":false`)
	g.Older("ada").Call("box__sandbox_exec", `{"command":["sh"]}`).Has("not found")
}
