package cli

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/supervisor"
)

// finding is one line of the doctor's report. What only some uses need gives a warning.
type finding struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}

func (a *app) doctor() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check the set-up, without asking a model", Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings, rows := a.examine(cmd.Context()), [][]string{{"CHECK", "STATUS", "DETAIL"}}
			var failed error
			for _, f := range findings {
				if rows = append(rows, []string{f.Check, f.Status, f.Detail}); f.Status == "failed" {
					failed = errFailed
				}
			}
			if asJSON {
				return errors.Join(printJSON(findings), failed)
			}
			return errors.Join(printTable(rows), failed)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	return cmd
}

func (a *app) examine(ctx context.Context) []finding {
	findings := []finding{{"version", "ok", version()}}
	note := func(check, detail string, err error, otherwise string) {
		if err != nil {
			findings = append(findings, finding{check, otherwise, err.Error()})
		} else {
			findings = append(findings, finding{check, "ok", detail})
		}
	}
	rt, err := a.runtime(ctx)
	commands := 0
	if err == nil {
		commands = len(rt.Commands())
	}
	note("definitions", counted(commands, "command"), err, "failed")
	note("ledger", a.ledger.Path(), a.ledger.Check(ctx), "failed")
	note("hooks", "no fault in the last week", hookFaults(), "warning")
	detail, err := a.examineModel(ctx)
	note("model", detail, err, "warning")
	path, err := exec.LookPath("conductor")
	if err != nil {
		err = errors.New("conductor is not on PATH, where the Claude Code plugin looks for it; add its folder to PATH")
	}
	note("path", path, err, "warning")
	return findings
}

func (a *app) examineModel(ctx context.Context) (string, error) {
	settings, err := a.config(ctx)
	if err != nil {
		return "", err
	}
	o, err := settings.Options()
	if err != nil {
		return "", err
	}
	limited, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	return o.Model.(model.Configured).Check(limited, o.Budget.USD > 0)
}

func hookFaults() error {
	faults, err := supervisor.Faults(home(), time.Now().AddDate(0, 0, -7))
	if err != nil || len(faults) == 0 {
		return err
	}
	last := faults[len(faults)-1]
	return fmt.Errorf("%s in the last week, listed in %s; the last, at %s: %s", counted(len(faults), "fault"), supervisor.FaultFile(home()), last.Time.Local().Format(time.DateTime), last.Error)
}
