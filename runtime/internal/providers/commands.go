package providers

import (
	_ "embed"
	"errors"

	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/internal/providers/settings"
	"github.com/conductor/conductor/runtime/provider"
)

//go:embed commands.json
var commandsSchema string

var commandsKind = kind.Kind{
	Name:   "commands",
	Schema: settings.NewSchema(commandsSchema),
	New:    func() kind.Settings { return &Commands{} },
}

// Commands is the settings of the type commands. The gateway runs those itself, since they call its other tools.
type Commands struct {
	Defs []string `json:"defs"`
}

// Check implements kind.Settings. The definitions are checked when they are compiled.
func (*Commands) Check(*settings.Faults, string) {}

// Secrets implements kind.Settings.
func (*Commands) Secrets() kind.Secrets { return kind.Secrets{} }

// Destination implements kind.Settings.
func (*Commands) Destination(string) kind.Destination { return nil }

// Provider implements kind.Settings.
func (*Commands) Provider(kind.Env) (provider.Provider, error) {
	return nil, errors.New("this program serves no commands")
}
