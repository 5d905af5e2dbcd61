package main

import (
	"bytes"
	"database/sql"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

// categorize is an input for the command of that name, which asks a model.
const categorize = `{"text":"It crashes.","categories":["bug"]}`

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

// shopSandbox has a config, and the commands of mock.Shop in the folder defs.
func shopSandbox(t testing.TB, config string) *sandbox {
	s := newSandbox(t)
	s.write("defs/shop.yaml", mock.ShopCommands)
	s.write("conductor.yaml", config)
	return s
}

func (s *sandbox) setenv(variables ...string) { s.env = append(s.env, variables...) }

func (s *sandbox) path(name string) string { return filepath.Join(s.dir, name) }

func (s *sandbox) write(name, text string) {
	s.t.Helper()
	expect.NoError(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
	expect.NoError(s.t, os.WriteFile(s.path(name), []byte(text), 0o600))
}

// read returns "" for a file that is not there.
func (s *sandbox) read(name string) string {
	data, _ := os.ReadFile(s.path(name))
	return string(data)
}

// logTo returns a file of the sandbox for a program to write to.
func (s *sandbox) logTo(name string) *os.File {
	file, err := os.Create(s.path(name))
	expect.NoError(s.t, err)
	s.t.Cleanup(func() { _ = file.Close() })
	return file
}

func (s *sandbox) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Dir, cmd.Env = s.dir, slices.Clone(s.env)
	return cmd
}

// begin starts a program that ends with the test.
func (s *sandbox) begin(cmd *exec.Cmd) {
	expect.NoError(s.t, cmd.Start())
	s.t.Cleanup(func() { _ = cmd.Wait() })
}

// output runs a program that must succeed, and returns its standard output.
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

// run is output for conductor.
func (s *sandbox) run(args ...string) string {
	s.t.Helper()
	return s.output("conductor", args...)
}

// result runs conductor, which may fail, and returns its standard output.
func (s *sandbox) result(args ...string) string {
	out, _ := s.command("conductor", args...).Output()
	return string(out)
}

// attempt runs conductor, which may fail, and returns all that it prints.
func (s *sandbox) attempt(args ...string) string { return s.fed("", args...) }

// fed is attempt with a standard input.
func (s *sandbox) fed(input string, args ...string) string {
	cmd := s.command("conductor", args...)
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	out, _ := cmd.CombinedOutput()
	return string(out)
}

// atTerminal is attempt on a terminal, at which someone types a line.
func (s *sandbox) atTerminal(typed string, args ...string) string {
	cmd := s.command("conductor", args...)
	terminal, err := pty.Start(cmd)
	if err != nil {
		s.t.Skipf("needs a terminal: %v", err)
	}
	_, _ = terminal.WriteString(typed + "\n")
	out, _ := io.ReadAll(terminal) // it ends in an error
	_ = cmd.Wait()
	_ = terminal.Close()
	return string(out)
}

func (s *sandbox) eventually(what string, holds func() bool) {
	s.t.Helper()
	expect.Eventually(s.t, what, holds)
}

// awaitCount waits until a file holds a text so many times.
func (s *sandbox) awaitCount(name, text string, times int) {
	s.t.Helper()
	s.eventually(name+" holds "+text, func() bool { return strings.Count(s.read(name), text) >= times })
}

func (s *sandbox) awaitText(name, text string) {
	s.t.Helper()
	s.awaitCount(name, text, 1)
}

// awaitChild waits until the scripted model has started its child, which beats until it is killed.
func (s *sandbox) awaitChild() {
	s.t.Helper()
	s.awaitText("beats", ".")
}

// awaitDeath waits until that child has stopped beating.
func (s *sandbox) awaitDeath() {
	s.t.Helper()
	s.eventually("the model's child process has ended", func() bool {
		before := s.read("beats")
		time.Sleep(300 * time.Millisecond)
		return s.read("beats") == before
	})
}

// modelCalls counts the scripted model's.
func (s *sandbox) modelCalls() int {
	prompts, _ := filepath.Glob(s.path("prompt-*"))
	return len(prompts)
}

type audited struct{ User, Provider, Tool, Args, Status, Error, RequestID, ApprovalID string }

func (s *sandbox) audit(flags ...string) []audited {
	s.t.Helper()
	return expect.Decode[[]audited](s.t, s.run(append([]string{"log", "--calls", "--json", "-n", "0"}, flags...)...))
}

// ledgerBytes returns all that is in the ledger's files, whether or not a query would give it.
func (s *sandbox) ledgerBytes() string {
	return s.read("home/ledger.db") + s.read("home/ledger.db-wal")
}

func (s *sandbox) database() *sql.DB {
	skipOnWindows(s.t, "the path would need to be a URI")
	db, err := sql.Open("sqlite", s.path("home/ledger.db")+"?_pragma=busy_timeout(5000)")
	expect.NoError(s.t, err)
	db.SetMaxOpenConns(1)
	s.t.Cleanup(func() { _ = db.Close() })
	return db
}

func (s *sandbox) execute(db *sql.DB, statement string) {
	s.t.Helper()
	_, err := db.Exec(statement)
	expect.NoError(s.t, err)
}

func skipOnWindows(t testing.TB, reason string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("on Windows, " + reason)
	}
}

func needBubblewrap(t testing.TB) {
	t.Helper()
	if os.Getenv("CONDUCTOR_TEST_SANDBOX") == "" {
		t.Skip("needs bubblewrap and user namespaces; .ci/run installs it and sets CONDUCTOR_TEST_SANDBOX")
	}
}

// mcpServer is a running `conductor mcp`, with its client. Its standard error is in the file stderr.
type mcpServer struct {
	*peer.Lines
	t       testing.TB
	process *exec.Cmd
}

func (s *sandbox) mcp(args ...string) mcpServer {
	process := s.command("conductor", append([]string{"mcp"}, args...)...)
	in, _ := process.StdinPipe()
	out, _ := process.StdoutPipe()
	process.Stderr = s.logTo("stderr")
	s.begin(process)
	return mcpServer{peer.NewLines(s.t, in, out), s.t, process}
}

// end closes the input, and returns what the server writes before it exits with success.
func (m mcpServer) end() []peer.Reply {
	m.t.Helper()
	rest := m.Finish()
	expect.NoError(m.t, m.process.Wait())
	return rest
}

// served is a running `conductor serve`. Its standard error is in the file log.
type served struct {
	*sandbox
	*peer.Endpoint
	process *exec.Cmd
}

func gatewayOf(t testing.TB, config string, env ...string) *served {
	s := newSandbox(t)
	s.setenv(env...)
	s.write("conductor.yaml", config)
	return s.gateway("serve")
}

var listeningOrFailed = regexp.MustCompile(`"msg":"listening".*"url":"([^"]+)/mcp"|(?m)^conductor: .*`)

func (s *sandbox) gateway(args ...string) *served {
	s.t.Helper()
	process := s.command("conductor", args...)
	process.Env = append(process.Env, "PORT=0")
	process.Stderr = s.logTo("log")
	s.begin(process)
	s.eventually("the gateway listens", func() bool { return listeningOrFailed.MatchString(s.read("log")) })
	url := listeningOrFailed.FindStringSubmatch(s.read("log"))[1]
	if url == "" {
		s.t.Fatal(s.read("log"))
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
	return &served{s, &peer.Endpoint{T: s.t, URL: url, HTTP: client}, process}
}

func (g *served) reload(config string) {
	g.t.Helper()
	before := strings.Count(g.read("log"), "config reloaded")
	g.write("conductor.yaml", config)
	g.awaitCount("log", "config reloaded", before+1)
}

// kill gives the gateway no chance to finish anything.
func (g *served) kill() {
	_ = g.process.Process.Kill()
	_ = g.process.Wait()
}

// notingChild is the provider up, whose process notes what it hears in the file heard.
func (s *sandbox) notingChild() string {
	return mock.Child("up", "older", "env: {HEARD: heard, SCRIPT: "+mock.Quote(s.dir)+"}")
}
