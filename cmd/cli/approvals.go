package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime/ledger"
)

func approvalsCommand(w *workspace.Workspace) *cobra.Command {
	var all, asJSON bool
	cmd := &cobra.Command{
		Use:   "approvals [ID]",
		Short: "List the calls that wait for approval, or show one whole",
		Args:  arguments(0, 1),
	}
	cmd.Flags().BoolVar(&all, "all", false, "show the decided and the expired ones too, up to the latest 1,000")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		id := firstOr(args, "")
		filter := ledger.ApprovalFilter{ID: id, Pending: !all && id == "", Limit: 1000}
		found, err := w.Ledger.Approvals(cmd.Context(), filter)
		switch {
		case err != nil:
			return err
		case id != "" && len(found) == 0:
			return noSuchApproval(w, id)
		case asJSON:
			return console.JSON(found)
		case id != "":
			_, err = fmt.Println(describeApproval(found[0]))
			return err
		case len(found) == 0:
			const advice = "--all shows the decided ones, and --config names a gateway whose ledger is elsewhere"
			fmt.Fprintf(os.Stderr, "no call waits for approval in %s; %s\n", w.Ledger.Path(), advice)
			return nil
		}
		return printApprovals(found)
	}
	return cmd
}

func printApprovals(approvals []ledger.Approval) error {
	const longest = 60
	rows := [][]string{{"ID", "ASKED", "USER", "TOOL", "STATE", "BY", "SENDS", "ARGUMENTS"}}
	for _, a := range approvals {
		by := "-"
		if a.Decision != nil {
			by = a.Decision.By
		}
		rows = append(rows, []string{
			a.ID, console.Time(a.Time), a.User, a.Tool, string(a.State), by,
			console.Shorten(describeSends(a), longest), console.Shorten(a.Args, longest),
		})
	}
	return console.Table(rows)
}

func describeSends(a ledger.Approval) string {
	if len(a.Sends) == 0 {
		return "-"
	}
	var sends []string
	for _, s := range a.Sends {
		sends = append(sends, s.Tool+" "+cmp.Or(s.Args, s.Expression))
	}
	return strings.Join(sends, ", ")
}

func describeApproval(a ledger.Approval) string {
	state := string(a.State)
	if d := a.Decision; d != nil {
		state += fmt.Sprintf("; decided by %s (%s) at %s", d.By, d.Via, console.Time(d.Time))
	} else if a.State != ledger.Expired {
		state += " until " + console.Time(a.Expires)
	}
	heading := fmt.Sprintf("%s: %s asks to call %s (%s)", a.ID, a.User, a.Tool, state)
	return console.OneLine(heading) + "\n\n" + a.Details().Describe()
}

func noSuchApproval(w *workspace.Workspace, id string) error {
	const advice = "use the gateway's CONDUCTOR_HOME and --config, and `conductor approvals` to list them"
	return fmt.Errorf("no approval in %s has the id %q; %s", w.Ledger.Path(), id, advice)
}
