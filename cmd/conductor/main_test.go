package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "write the scripts' expected output again")

// TestMain puts this program on PATH as conductor, and a scripted model as
// claude, so that no test can reach a real one.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"conductor": main, "claude": scriptedClaude, "upstream": stdioUpstream})
}

func repository(parts ...string) string {
	path, _ := filepath.Abs(filepath.Join(append([]string{"..", ".."}, parts...)...))
	return path
}

// The race detector would otherwise wait a second at each exit.
const quickExit = "GORACE=atexit_sleep_ms=0"

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: repository("testdata", "script"), UpdateScripts: *update, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, quickExit, "REPO="+repository(), "CONDUCTOR_HOME="+filepath.Join(env.WorkDir, "home"), "SCRIPT="+env.WorkDir)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "setenv-from-stdout": setenvFromStdout},
	})
}

// exits runs a program and checks its exit code: `exits 2 conductor run`.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// setenvFromStdout sets a variable to a pattern's group in the last output.
func setenvFromStdout(ts *testscript.TestScript, _ bool, args []string) {
	m := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if m == nil {
		ts.Fatalf("no match for %s", args[1])
	}
	ts.Setenv(args[0], m[1])
}

// scriptedClaude gives the lines of $SCRIPT/answers in turn, and the last one
// from then on. It keeps each call's prompt there as prompt-N.
func scriptedClaude() {
	dir := os.Getenv("SCRIPT")
	switch os.Args[len(os.Args)-1] {
	case "--version":
		fmt.Println("0.0.0 (scripted)")
		return
	case "status":
		fmt.Println(`{"loggedIn": true, "authMethod": "api_key", "apiProvider": "firstParty"}`)
		return
	case "child":
		beat(filepath.Join(dir, "beats"))
	}
	call := 1
	prompt, _ := io.ReadAll(os.Stdin)
	for ; call < 1000; call++ {
		if file, err := os.OpenFile(filepath.Join(dir, fmt.Sprint("prompt-", call)), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
			_, _ = file.Write(prompt)
			_ = file.Close()
			break
		}
	}
	script, _ := os.ReadFile(filepath.Join(dir, "answers"))
	answers := strings.Split(strings.TrimSpace(string(script)), "\n")
	answer := answers[min(call, len(answers))-1]
	switch word, rest, _ := strings.Cut(answer, " "); word {
	case "hang":
		_ = exec.Command("claude", "child").Run()
	case "envelope":
		data, _ := os.ReadFile(filepath.Join(os.Getenv("REPO"), "testdata", "envelopes", "envelope-"+rest+".json"))
		_, _ = os.Stdout.Write(data)
	case "slowly":
		time.Sleep(200 * time.Millisecond)
		answer = rest
		fallthrough
	default:
		fmt.Printf(`{"type":"result","is_error":false,"total_cost_usd":0.01,"structured_output":%s}`, answer)
	}
}

// beat shows that a process is alive, for a minute at most.
func beat(path string) {
	for i := range 6000 {
		_ = os.WriteFile(path, []byte(strings.Repeat(".", i+1)), 0o600)
		time.Sleep(10 * time.Millisecond)
	}
	os.Exit(0)
}

// sandbox is a folder and an environment of its own for the program.
type sandbox struct {
	t   testing.TB
	dir string
	env []string
}

func newSandbox(t testing.TB) *sandbox {
	dir := t.TempDir()
	return &sandbox{t, dir, []string{
		quickExit, "PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "HOME=" + dir, "TMPDIR=" + dir,
		"CONDUCTOR_HOME=" + filepath.Join(dir, "home"), "SCRIPT=" + dir,
	}}
}

func (s *sandbox) write(name, text string) {
	s.t.Helper()
	path := filepath.Join(s.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		s.t.Fatal(err)
	}
}

func (s *sandbox) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(s.dir, name))
	return string(data)
}

func (s *sandbox) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

// output runs a program that must succeed.
func (s *sandbox) output(program string, args ...string) string {
	s.t.Helper()
	cmd := s.command(program, args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("%s %q: %v\n%s%s", program, args, err, out, &stderr)
	}
	return string(out)
}

func (s *sandbox) eventually(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// awaitDeath waits until the scripted model's child has stopped beating.
func (s *sandbox) awaitDeath() {
	s.t.Helper()
	s.eventually("the model's child process has ended", func() bool {
		before := s.read("beats")
		time.Sleep(300 * time.Millisecond)
		return s.read("beats") == before
	})
}

func decode[T any](t testing.TB, text string) T {
	t.Helper()
	var v T
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v in %.500s", err, text)
	}
	return v
}

func mustHold(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.2000s", part, text)
		}
	}
}
