package gateway_test

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/gateway"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

// These tests run a real gateway, on a real ledger, before the mocks of testdata/support. All HTTP passes through
// memory, so that a test can run on the fake clock of testing/synctest. cmd/conductor tests the program around it.

const network = mock.Memory

func TestMain(m *testing.M) {
	transport := http.DefaultTransport.(*http.Transport)
	transport.DialContext = mock.DialMemory
	transport.Proxy = nil
	mock.StartPatternClock()
	// A provider reads its auth's variable itself, and tests that run side by side cannot each set one.
	_ = os.Setenv("TEST_SECRET", "hunter-two")
	_ = os.Setenv("TEST_SIGNS", "madeup/with+signs&")
	testscript.Main(m, map[string]func(){"upstream": mock.Stdio})
}

// onFakeClock runs a test in which time passes only while everything waits. It cannot have a child process.
func onFakeClock(t *testing.T, test func(t *testing.T)) {
	t.Parallel()
	synctest.Test(t, test)
}

// setup is what the program would take from its files and its environment.
type setup struct {
	definitions string
	variables   map[string]string
	answers     []string // the model's
	level       slog.Level
	custom      map[string]provider.Provider
}

// served is a running gateway.
type served struct {
	peer.Endpoint
	setup
	gateway *gateway.Gateway
	ledger  *ledger.Ledger
	home    string
	model   *mock.Model
	log     logBuffer
	// stop drains and closes it, as a signal would.
	stop func()
}

func serve(t *testing.T, config string) *served { return setup{}.serve(t, config) }

// serveShop serves mock.ShopConfig with its commands.
func serveShop(t *testing.T, config string) *served {
	return setup{definitions: mock.ShopCommands}.serve(t, config)
}

// serve returns once each provider has started or failed to.
func (s setup) serve(t *testing.T, config string) *served {
	t.Helper()
	socket := network.Listen(t)
	g := &served{setup: s, home: filepath.Join(t.TempDir(), "home"), model: &mock.Model{Answers: s.answers}}
	g.Endpoint = peer.Endpoint{T: t, URL: "http://" + socket.Addr().String()}
	g.HTTP = &http.Client{Transport: &http.Transport{DialContext: mock.DialMemory}}
	g.ledger = ledger.Open(g.home, nil)
	expect.NoError(t, g.ledger.Ready())

	var err error
	g.gateway, err = gateway.New(t.Context(), g.read(config), gateway.Options{
		Ledger: g.ledger, Commands: g.commands, CompilePlan: mock.CompilePlan, Providers: s.custom,
		CacheDir: filepath.Join(g.home, "specs"), Log: &g.log, LogLevel: s.level,
	})
	expect.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- g.gateway.Serve(ctx, socket) }()
	g.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Logf("the gateway ended with %v", err)
		}
	})
	t.Cleanup(g.stop)
	g.gateway.Settle(ctx)
	return g
}

func (g *served) commands(context.Context, []string) (*runtime.Runtime, error) {
	layers := mock.Registries(g.T, g.definitions)
	return runtime.New(runtime.Options{Registries: layers, Model: g.model, Record: g.ledger.Record})
}

// reload applies another config, and the definitions as they are now.
func (g *served) reload(config string) {
	g.T.Helper()
	expect.NoError(g.T, g.gateway.Apply(g.T.Context(), g.read(config)))
	g.gateway.Settle(g.T.Context())
}

// read returns the config in a YAML text, with its variables filled in.
func (g *served) read(text string) gateway.Config {
	g.T.Helper()
	var config gateway.Config
	lookUp := func(name, path string) (string, bool) {
		text, set := g.variables[name]
		if set {
			config.Variables = append(config.Variables, gateway.Variable{Name: name, Path: path, Value: text})
		}
		return text, set
	}
	file := compiler.File{Path: "conductor.yaml", Data: []byte(text)}
	shape := schema.New(shapeOf(gateway.ConfigSchema())).With("type", "object")
	settings, diagnostics := compiler.ReadConfig(file, compiler.ConfigOptions{Schema: shape, Variable: lookUp})
	if settings == nil {
		g.T.Fatal(diagnostics)
	}
	expect.NoError(g.T, json.Unmarshal(value.Marshal(settings), &config))
	return config
}

// shapeOf keeps of a schema what compiler.ReadConfig needs to read a config. The gateway checks the rest.
func shapeOf(s *schema.Schema) *value.Object {
	shape := &value.Object{}
	for _, keyword := range []string{"type", "x-schema"} {
		if s.Has(keyword) {
			shape.Set(keyword, s.Keyword(keyword))
		}
	}
	if s.Items() != nil {
		shape.Set("items", shapeOf(s.Items()))
	}
	if s.Additional() != nil {
		shape.Set("additionalProperties", shapeOf(s.Additional()))
	}
	declared := s.Properties()
	for _, variant := range s.AllOf() {
		_, then := variant.If()
		declared = slices.Concat(declared, then.Properties())
	}
	properties := &value.Object{}
	for _, p := range declared {
		if !properties.Has(p.Name) {
			properties.Set(p.Name, shapeOf(p.Schema))
		}
	}
	return shape.With("properties", properties)
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// logLine returns the line of the log that has a marker.
func (g *served) logLine(marker string) string {
	g.T.Helper()
	return expect.Line(g.T, g.log.String(), marker)
}

func (g *served) audit(filter ledger.CallFilter) []ledger.Call {
	g.T.Helper()
	calls, err := g.ledger.Calls(g.T.Context(), filter)
	expect.NoError(g.T, err)
	return calls
}

// summary gives who called what, and how that ended, with a line for each call.
func summary(calls []ledger.Call) string {
	var lines []string
	for _, c := range calls {
		lines = append(lines, fmt.Sprintf("%s %s %s %s", c.User, c.Provider, c.Tool, c.Status))
	}
	return strings.Join(lines, "\n")
}

func (g *served) approval(id string) ledger.Approval {
	g.T.Helper()
	found, err := g.ledger.Approvals(g.T.Context(), ledger.ApprovalFilter{ID: id})
	expect.NoError(g.T, err)
	return expect.One(g.T, found)
}

// approve has the admin eve approve a call that is pending, and returns the approval's id.
func (g *served) approve(pending peer.Reply) string {
	g.T.Helper()
	id := pending.Pending()
	g.Mute("eve").Approve(id).Is(http.StatusOK)
	return id
}

func (g *served) ledgerFile() string { return filepath.Join(g.home, "ledger.db") }

// expectNotStored looks through every byte of the ledger's files.
func (g *served) expectNotStored(parts ...string) {
	g.T.Helper()
	expect.Lacks(g.T, readFile(g.ledgerFile()), parts...)
	expect.Lacks(g.T, readFile(g.ledgerFile()+"-wal"), parts...)
}

// expectNotKept looks through the log too.
func (g *served) expectNotKept(parts ...string) {
	g.T.Helper()
	g.expectNotStored(parts...)
	expect.Lacks(g.T, g.log.String(), parts...)
}

// breakAudit makes the ledger refuse to record calls, until the function that it returns is called.
func (g *served) breakAudit() (mend func()) {
	if goruntime.GOOS == "windows" {
		g.T.Skip("the path would need to be a URI")
	}
	db, err := sql.Open("sqlite", g.ledgerFile()+"?_pragma=busy_timeout(5000)")
	expect.NoError(g.T, err)
	g.T.Cleanup(func() { _ = db.Close() })
	_, err = db.Exec("CREATE TRIGGER full BEFORE INSERT ON calls BEGIN SELECT RAISE(ABORT, 'full'); END")
	expect.NoError(g.T, err)
	return func() {
		_, err := db.Exec("DROP TRIGGER full")
		expect.NoError(g.T, err)
	}
}

// readFile returns "" for a file that is not there.
func readFile(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// provide starts an upstream, and returns the provider that reaches it over streamable HTTP.
func provide(t *testing.T, u *mock.Upstream, name string, more ...string) string {
	return mock.Remote(name, "http", network.Serve(t, u).URL+"/mcp", more...)
}

// upstream is provide for an upstream of the older generation that the test need not look into.
func upstream(t *testing.T, name string, more ...string) string {
	return provide(t, mock.NewUpstream("older"), name, more...)
}

// child returns the provider up, an upstream in a child process, and a function that gives what that has heard.
func child(t *testing.T, generation string) (provider string, heard func() string) {
	file := filepath.Join(t.TempDir(), "heard")
	env := "env: {GORACE: atexit_sleep_ms=0, HEARD: " + mock.Quote(file) + "}"
	return mock.Child("up", generation, env), func() string { return readFile(file) }
}

func awaitHeard(t *testing.T, heard func() string, part string) {
	t.Helper()
	expect.Eventually(t, "the upstream hears "+part, func() bool { return strings.Contains(heard(), part) })
}
