package main

import (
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

	"github.com/conductor/conductor/testdata/support/mock"
)

// These tests run the real program, for what only it has: processes, signals, flags, files, reloading and exit codes.
// What a gateway does with a call is tested in runtime/gateway, and the MCP server in runtime/local.

var update = flag.Bool("update", false, "write the scripts' expected output again")

// TestMain puts this program on PATH as conductor, and a scripted model as claude, so that no test can reach a real
// one.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"conductor": main, "claude": scriptedClaude, "upstream": mock.Stdio})
}

const network = mock.Loopback

func repository(parts ...string) string {
	path, _ := filepath.Abs(filepath.Join(append([]string{"..", ".."}, parts...)...))
	return path
}

// The race detector would otherwise wait a second at each exit.
const quickExit = "GORACE=atexit_sleep_ms=0"

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: repository("testdata", "script"), UpdateScripts: *update, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Vars = append(env.Vars, quickExit, "REPO="+repository(), "CONDUCTOR_HOME="+home, "SCRIPT="+env.WorkDir)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "setenv-from-stdout": setenvFromStdout,
		},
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

// scriptedClaude gives the lines of $SCRIPT/answers in turn, and the last one from then on. It keeps each call's
// prompt there as prompt-N.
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
		return
	}
	call := keepPrompt(dir)
	script, _ := os.ReadFile(filepath.Join(dir, "answers"))
	answers := strings.Split(strings.TrimSpace(string(script)), "\n")
	answer := answers[min(call, len(answers))-1]
	const success = `{"type":"result","is_error":false,"total_cost_usd":0.01,"structured_output":%s}`
	switch word, rest, _ := strings.Cut(answer, " "); word {
	case "hang":
		_ = exec.Command("claude", "child").Run()
	case "envelope":
		data, _ := os.ReadFile(filepath.Join(os.Getenv("REPO"), "testdata", "envelopes", "envelope-"+rest+".json"))
		_, _ = os.Stdout.Write(data)
	case "slowly":
		time.Sleep(200 * time.Millisecond)
		fmt.Printf(success, rest)
	default:
		fmt.Printf(success, answer)
	}
}

// keepPrompt returns the call's number, which is that of the first file that no other call has taken.
func keepPrompt(dir string) int {
	prompt, _ := io.ReadAll(os.Stdin)
	for call := 1; ; call++ {
		file, err := os.OpenFile(filepath.Join(dir, fmt.Sprint("prompt-", call)), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if err == nil {
			_, _ = file.Write(prompt)
			_ = file.Close()
		}
		if !errors.Is(err, os.ErrExist) {
			return call
		}
	}
}

// beat shows that a process is alive, for a minute at most.
func beat(path string) {
	for i := range 6000 {
		_ = os.WriteFile(path, []byte(strings.Repeat(".", i+1)), 0o600)
		time.Sleep(10 * time.Millisecond)
	}
}
