// Package doctor checks a workspace's set-up. It asks no model but a checker that the user has chosen.
// Start at Examine.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/supervisor"
)

// The statuses of a finding. A fault in what only some uses need is a warning.
const (
	OK      = "ok"
	Warning = "warning"
	Failed  = "failed"
)

// Finding is the outcome of one check.
type Finding struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}

var checks = []struct {
	name    string
	onFault string
	run     func(context.Context, *workspace.Workspace) (detail string, _ error)
}{
	{"definitions", Failed, checkDefinitions},
	{"ledger", Failed, checkLedger},
	{"hooks", Warning, checkHooks},
	{"model", Warning, checkModel},
	{"checker", Warning, checkChecker},
	{"path", Warning, checkPath},
}

// Examine runs every check.
func Examine(ctx context.Context, w *workspace.Workspace) []Finding {
	findings := []Finding{{"version", OK, workspace.Version()}}
	for _, check := range checks {
		detail, err := check.run(ctx, w)
		if err != nil {
			findings = append(findings, Finding{check.name, check.onFault, err.Error()})
		} else {
			findings = append(findings, Finding{check.name, OK, detail})
		}
	}
	return findings
}

func checkDefinitions(ctx context.Context, w *workspace.Workspace) (string, error) {
	rt, err := w.Runtime(ctx)
	if err != nil {
		return "", err
	}
	return console.Count(len(rt.Commands()), "command"), nil
}

func checkLedger(ctx context.Context, w *workspace.Workspace) (string, error) {
	return w.Ledger.Path(), w.Ledger.Check(ctx)
}

func checkHooks(context.Context, *workspace.Workspace) (string, error) {
	home := workspace.Home()
	faults, err := supervisor.Faults(home, time.Now().AddDate(0, 0, -7))
	if err != nil {
		return "", err
	}
	if len(faults) == 0 {
		return "no fault in the last week", nil
	}
	last := faults[len(faults)-1]
	return "", fmt.Errorf("%s in the last week, listed in %s; the last, at %s: %s",
		console.Count(len(faults), "fault"), filepath.Join(home, ledger.FaultFile), console.Time(last.Time), last.Error)
}

func checkModel(ctx context.Context, w *workspace.Workspace) (string, error) {
	o, err := w.ModelOptions(ctx)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	return o.Model.(model.Configured).Check(ctx, o.Budget.USD > 0)
}

func checkPath(context.Context, *workspace.Workspace) (string, error) {
	path, err := exec.LookPath("conductor")
	if err != nil {
		return "", errors.New("conductor is not on PATH, where the Claude Code plugin looks for it; add its folder to PATH")
	}
	return path, nil
}
