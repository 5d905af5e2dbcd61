package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/ledger"
)

func tracesCommand(w *workspace.Workspace) *cobra.Command {
	var asJSON bool
	var limit uint16
	cmd := &cobra.Command{
		Use:   "traces [CALL]",
		Short: "List the traces that the config had kept, or show one",
		Args:  arguments(0, 1),
	}
	cmd.Flags().Uint16VarP(&limit, "limit", "n", 20, "list the latest `N`, or all for 0")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print it as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		call := firstOr(args, "")
		found, err := w.Ledger.Traces(cmd.Context(), call, int(limit))
		switch {
		case err != nil:
			return err
		case call != "" && len(found) == 0:
			return fmt.Errorf("no trace of the call %q is in %s; `conductor traces` lists those that have not expired",
				call, w.Ledger.Path())
		case call != "":
			return printTrace(found[0], asJSON)
		case asJSON:
			return console.JSON(found)
		case len(found) == 0:
			fmt.Fprintf(os.Stderr, "no trace is in %s; the config's key traces has them kept\n", w.Ledger.Path())
			return nil
		}
		rows := [][]string{{"CALL", "TIME", "COMMAND", "OUTCOME", "EXPIRES"}}
		for _, t := range found {
			rows = append(rows, []string{t.Call, console.Time(t.Time), t.Command, cmp.Or(t.Code, "ok"), console.Time(t.Expires)})
		}
		return console.Table(rows)
	}
	return cmd
}

func printTrace(t ledger.Trace, asJSON bool) error {
	if asJSON {
		return console.JSON(t)
	}
	var attempts []runtime.TracedAttempt
	if err := json.Unmarshal(t.Attempts, &attempts); err != nil {
		return fmt.Errorf("the trace of %s is damaged: %w", t.Call, err)
	}
	return printReadable(traceText(attempts))
}
