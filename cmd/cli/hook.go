package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/supervisor"
)

// hook is there for the help, and for flags before it. Main answers a plain one sooner.
func (a *app) hook() *cobra.Command {
	return &cobra.Command{
		Use: "hook", Short: "Record and answer one event of Claude Code's, from standard input",
		Long:               "Record and answer one event of Claude Code's, from standard input. The plugin conductor-supervisor runs this. It always exits with 0.",
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		Run:                func(*cobra.Command, []string) { a.answerHook(nil) },
	}
}

// answerHook never fails, since Claude Code may take that for a refusal.
func (a *app) answerHook(args []string) {
	defer func() {
		if fault := recover(); fault != nil {
			warnf("the hook failed: %v", fault)
		}
	}()
	if isTerminal(os.Stdin) {
		warnf("hook reads an event of Claude Code's from standard input; `conductor supervise` starts a run")
		return
	}
	flags := pflag.NewFlagSet("hook", pflag.ContinueOnError)
	flags.StringVar(&a.configFile, "config", a.configFile, "")
	flags.StringArrayVar(&a.defs, "defs", a.defs, "")
	a.ledger = ledger.OpenAt(a.ledgerAddress, home(), nil)
	defer func() { _ = a.ledger.Close() }()
	ctx := context.Background()
	s := &supervisor.Supervisor{Ledger: a.ledger, Home: home(), Functions: a.Functions, Definitions: &registry.Registry{}, Broken: flags.Parse(args)}
	if built, err := a.supervisorDefinitions(); err == nil {
		s.Definitions = built
	} else {
		s.Broken = err
	}
	var err error
	s.Gates, err = a.hookGates(ctx)
	s.Broken = errors.Join(s.Broken, err)
	s.Runtime = func(ctx context.Context) (*runtime.Runtime, error) {
		settings, err := a.config(ctx)
		o, errOptions := settings.Options()
		if err = cmp.Or(err, errOptions); err != nil {
			return nil, err
		}
		if model := os.Getenv(auditorVariable); model != "" {
			s.Definitions.Find(supervisor.GateAuditor).Run.Model.Name = model
		}
		o.Registries, o.Record = []*registry.Registry{s.Definitions}, a.ledger.Record
		return runtime.New(o)
	}
	event, _ := io.ReadAll(io.LimitReader(os.Stdin, supervisor.MaxPayload+1)) // a part of one is a fault of its own
	if answer := s.Hook(ctx, document.TrimMark(event)); answer != (supervisor.Answer{}) {
		_ = jsonEncoder(os.Stdout).Encode(answer)
	}
}

func (a *app) supervisorDefinitions() (*registry.Registry, error) {
	if len(a.Supervisor) == 0 {
		return nil, errors.New("this program was built without the supervisor's gates; set cli.Options.Supervisor to gen.Supervisor")
	}
	return registry.Decode(a.Supervisor)
}

// hookGates takes those that supervise fixed at its launch. Definitions are compiled only on request, since that is slow.
func (a *app) hookGates(ctx context.Context) ([]registry.Gate, error) {
	if len(a.defs) > 0 {
		return a.projectGates(ctx)
	}
	path := os.Getenv(gatesVariable)
	if path == "" {
		return nil, nil
	}
	built, err := readBuilt(path)
	if built == nil {
		return nil, cmp.Or(err, fmt.Errorf("the project's gates are gone from %s; start the run again", path))
	}
	return built.Gates, nil
}
