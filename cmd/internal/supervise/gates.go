package supervise

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime/registry"
)

// builtInDefinitions returns the supervisor's own gates, messages and auditor.
func builtInDefinitions(w *workspace.Workspace) (*registry.Registry, error) {
	if len(w.Supervisor) == 0 {
		return nil, errors.New("this program was built without the supervisor's gates; " +
			"set cli.Options.Supervisor to gen.Supervisor")
	}
	return registry.Decode(w.Supervisor)
}

// projectGates compiles the user's definitions, and returns their gates.
func projectGates(ctx context.Context, w *workspace.Workspace) ([]registry.Gate, error) {
	layers, err := w.Layers(ctx, w.Definitions())
	if err != nil {
		return nil, err
	}
	var gates []registry.Gate
	for _, layer := range layers {
		gates = append(gates, layer.Gates...)
		if layer.Messages != nil {
			console.Warnf("the definitions' messages are passed over, since only the built-in ones count")
		}
	}
	if gates == nil && len(w.Defs) > 0 {
		console.Warnf("%s declares no gate", strings.Join(w.Defs, ", "))
	}
	return gates, nil
}

// hookGates returns those that Launch fixed for the run. A hook compiles only with --defs, since that is slow.
func hookGates(ctx context.Context, w *workspace.Workspace) ([]registry.Gate, error) {
	if len(w.Defs) > 0 {
		return projectGates(ctx, w)
	}
	path := os.Getenv(gatesVariable)
	if path == "" {
		return nil, nil
	}
	built, err := workspace.ReadRegistry(path)
	if err != nil {
		return nil, err
	}
	if built == nil {
		return nil, fmt.Errorf("the project's gates are gone from %s; start the run again", path)
	}
	return built.Gates, nil
}
