package cli

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime/ledger"
)

func scoresCommand(w *workspace.Workspace) *cobra.Command {
	var since time.Duration
	var asJSON, all bool
	cmd := &cobra.Command{
		Use:               "scores [NAME]",
		Short:             "Show how reliable each command has been, on each model",
		Args:              arguments(0, 1),
		ValidArgsFunction: completeName(w),
	}
	cmd.Flags().DurationVar(&since, "since", 0, "count only the calls of the last `DURATION`, such as 24h")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	cmd.Flags().BoolVar(&all, "all", false, "count every attempt, and not only the latest 1,000 of each command")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		filter := ledger.Filter{Command: firstOr(args, "")}
		if !all && since == 0 {
			filter.Limit = ledger.RecentAttempts
		} else if since > 0 {
			filter.Since = time.Now().Add(-since)
		}
		scores, err := w.Ledger.Scores(cmd.Context(), filter)
		switch {
		case err != nil:
			return err
		case asJSON:
			return console.JSON(scores)
		case len(scores) == 0:
			fmt.Fprintf(os.Stderr, "no such run is in %s\n", w.Ledger.Path())
			return nil
		}
		return printScores(scores)
	}
	return cmd
}

func printScores(scores []ledger.Score) error {
	rows := [][]string{{
		"COMMAND", "MODEL", "RUNS", "ERRORS", "FIRST TRY", "FINAL", "USD/RUN", "MEDIAN MS", "FAILING RULES",
	}}
	for _, s := range scores {
		var failing []string
		for _, r := range s.Failing {
			failing = append(failing, fmt.Sprintf("%s (%d)", r.Rule, r.Count))
		}
		rows = append(rows, []string{
			s.Command, cmp.Or(s.Model, "-"), strconv.Itoa(s.Runs), strconv.Itoa(s.Errors),
			percent(s.FirstTry, s.Runs), percent(s.Final, s.Runs),
			dollars(s.CostUSD), milliseconds(s.MedianMs), strings.Join(failing, ", "),
		})
	}
	return console.Table(rows)
}
