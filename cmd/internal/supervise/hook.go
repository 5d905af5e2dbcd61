package supervise

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/supervisor"
)

// Hook records and answers one event of Claude Code's. It cannot fail. broken is a fault in the set-up that the
// caller has found, such as a wrong flag. After any such fault the supervisor verifies nothing.
func Hook(ctx context.Context, w *workspace.Workspace, event io.Reader, answer io.Writer, broken error) {
	definitions, err := builtInDefinitions(w)
	if err != nil {
		definitions = &registry.Registry{}
		broken = err
	}
	gates, errGates := hookGates(ctx, w)
	s := &supervisor.Supervisor{
		Ledger:      w.Ledger,
		Home:        workspace.Home(),
		Definitions: definitions,
		Gates:       gates,
		Functions:   w.Functions,
		Runtime: func(ctx context.Context, auditor string) (*runtime.Runtime, error) {
			return auditRuntime(ctx, w, definitions, auditor)
		},
		Broken: errors.Join(broken, errGates),
	}
	s.Hook(ctx, event, answer)
}

// auditRuntime runs the command that audits, on the run's auditor model.
func auditRuntime(
	ctx context.Context, w *workspace.Workspace, defs *registry.Registry, auditor string,
) (*runtime.Runtime, error) {
	o, err := w.ModelOptions(ctx)
	if err != nil {
		return nil, err
	}
	if model := os.Getenv(auditorVariable); model != "" {
		defs.Find(auditor).Run.Model.Name = model
	}
	o.Registries = []*registry.Registry{defs}
	o.Record = w.Ledger.Record
	return runtime.New(o)
}
