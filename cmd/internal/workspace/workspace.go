// Package workspace is what every subcommand works in: the home folder with its ledger, the config, the definitions,
// and the config's providers. Nothing is read or started until it is asked for.
//
// Start at Workspace.Runtime, in definitions.go, and at Workspace.Door, in door.go.
//
//	config.go       finds and reads the config
//	definitions.go  stacks the built-in and the user's definitions into a runtime
//	door.go         opens the door that commands are called through, and gives them tools and approvals
//	providers.go    starts the config's providers for a subcommand's own use
//	root.go         reads the files of the folder that --root shares
//	lock.go         reads and updates the lock file
//	validate.go     checks a gateway's config
package workspace

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/cmd/internal/recording"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/document/formats"
	"github.com/conductor/conductor/runtime/gateway"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/rule"
)

// BuiltIn is what the program was built with. cli.Options describes each field.
type BuiltIn struct {
	Registries [][]byte
	Supervisor []byte
	Functions  []rule.Function
	Providers  map[string]provider.Provider
}

// Workspace is the state that the subcommands share.
type Workspace struct {
	BuiltIn
	// Defs and ConfigFile are the flags --defs and --config.
	Defs       []string
	ConfigFile string
	// Model is the flag --model, or "".
	Model  string
	Ledger *ledger.Ledger
	// Documents reads PDFs, scans and the other formats.
	Documents *formats.Reader
	// Recordings is set under --record and --replay.
	Recordings *recording.Folder

	// config is the one that was loaded last, and latest the runtime that was.
	config atomic.Pointer[config.Config]
	latest *runtime.Runtime

	// shared is the folder of --root, or nil.
	shared *os.Root

	// gateway holds the providers, once a subcommand has needed them. It serves no one.
	gateway  *gateway.Gateway
	starting sync.Mutex
	// asking keeps the lines of a batch from asking for approval at once.
	asking sync.Mutex
}

// Open reads nothing yet. warn, if set, is told once if attempts cannot be recorded.
func Open(builtIn BuiltIn, warn func(error)) *Workspace {
	w := &Workspace{BuiltIn: builtIn, Documents: &formats.Reader{CacheDir: inHome("cache")}}
	w.Ledger = ledger.OpenAt(w.ledgerAddress, Home(), warn)
	return w
}

// Close stops the providers that were started, and flushes the ledger.
func (w *Workspace) Close() {
	// The only error would be the ledger's, which has been warned of.
	if w.gateway != nil {
		_ = CloseSoon(w.gateway)
	}
	if w.Recordings != nil {
		w.Recordings.Close()
	}
	_ = w.Ledger.Close()
}

// Home returns the folder that holds the state, or "" if there is none.
func Home() string {
	if dir := os.Getenv("CONDUCTOR_HOME"); dir != "" {
		return dir
	}
	if dir, err := os.UserHomeDir(); err == nil {
		return filepath.Join(dir, ".conductor")
	}
	return ""
}

// inHome returns a path in the home folder, or "" if there is none.
func inHome(name string) string {
	home := Home()
	if home == "" {
		return ""
	}
	return filepath.Join(home, name)
}

// JournalDir returns where batches keep their results, or "" if there is no home folder.
func JournalDir() string { return inHome("batches") }

// Version returns what Go stamped into the program: a tag, or a commit with its date.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "v0.0.0-devel"
}
