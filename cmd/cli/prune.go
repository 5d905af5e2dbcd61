package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/conductor/conductor/cmd/internal/journal"
	"github.com/conductor/conductor/runtime/ledger"
)

func (l *logging) pruneOld(cmd *cobra.Command, store *ledger.Ledger, args []string) error {
	filtered := len(args) > 0
	cmd.Flags().Visit(func(f *pflag.Flag) {
		filtered = filtered || !slices.Contains([]string{"prune", "json", "config", "defs"}, f.Name)
	})
	before, err := moment("prune", l.prune)
	switch {
	case err != nil:
		return err
	case filtered:
		return usagef("--prune deletes by age alone, so it takes no filter; leave that out")
	case before.After(time.Now()):
		return usagef("--prune is in the future, and would delete everything; give an age such as 90d")
	}
	var pruned struct {
		ledger.Pruned
		BatchLines int `json:"batchLines"`
	}
	var errLedger, errJournals error
	pruned.Pruned, errLedger = store.Prune(cmd.Context(), before)
	pruned.BatchLines, errJournals = journal.Prune(journalDir(), before)
	err = errors.Join(errLedger, errJournals)
	counts, _ := json.Marshal(pruned) // numbers always encode
	// The audit says where its own gap comes from.
	note := ledger.Call{Time: time.Now(), User: "local", Provider: "conductor", Method: "prune", Tool: "prune", Status: ledger.Success, Args: fmt.Sprintf(`{"before":%q,"deleted":%s}`, before.UTC().Format(time.RFC3339), counts)}
	if err != nil {
		note.Status, note.Error = ledger.Failure, err.Error()
	}
	switch err = cmp.Or(err, store.Audit(note)); {
	case err != nil:
	case l.asJSON:
		err = printJSON(pruned)
	default:
		_, err = fmt.Printf("deleted %s, %s, %s, %s, %s and %s from before %s\n",
			counted(int(pruned.Attempts), "attempt"), counted(int(pruned.Calls), "call record"), counted(int(pruned.Plans), "plan"),
			counted(int(pruned.Approvals), "approval"), counted(int(pruned.Events), "run event"),
			counted(pruned.BatchLines, "batch line"), before.Local().Format(time.DateTime))
	}
	return err
}
