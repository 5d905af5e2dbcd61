package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/history"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime/ledger"
)

var statuses = []string{string(ledger.Success), string(ledger.Failure), string(ledger.Denied), string(ledger.Unknown)}

func logCommand(w *workspace.Workspace) *cobra.Command {
	var f logFlags
	cmd := &cobra.Command{
		Use:               "log [NAME]",
		Short:             "List the latest attempts and gateway calls in the ledger",
		Example:           "  conductor log --user ada --status denied --since 2h\n  conductor log --follow --json",
		Args:              arguments(0, 1),
		ValidArgsFunction: completeName(w),
	}
	flags := cmd.Flags()
	flags.IntVarP(&f.calls.Limit, "limit", "n", 20, "show the latest `N`, or all for 0")
	flags.BoolVar(&f.calls.FailedOnly, "failed", false, "show only what failed")
	flags.StringVar(&f.since, "since", "", "show only what is newer than `WHEN`: 90m, 7d, a date or a time")
	flags.BoolVar(&f.onlyAttempts, "attempts", false, "show only attempts at commands")
	flags.BoolVar(&f.onlyCalls, "calls", false, "show only calls through the gateway")
	flags.StringVar(&f.calls.User, "user", "", "show only the calls of the user `NAME`")
	flags.StringVar(&f.calls.Provider, "provider", "", "show only the calls to the provider `NAME`")
	flags.StringVar(&f.calls.Tool, "tool", "", "show only the calls of the tool `NAME`, with or without its prefix")
	flags.StringVar(&f.calls.RequestID, "request", "", "show only the calls of the request `ID`")
	flags.StringVar(&f.status, "status", "", "show only the calls with `STATUS`: "+strings.Join(statuses, ", "))
	flags.BoolVarP(&f.follow, "follow", "f", false, "go on printing what is added; with --json, as JSON Lines")
	flags.StringVar(&f.prune, "prune", "", "list nothing, and delete all that is older than `WHEN`, such as 90d")
	flags.BoolVar(&f.asJSON, "json", false, "print the list as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if f.prune != "" {
			return f.runPrune(cmd, w, args)
		}
		reader, err := f.reader(w.Ledger, firstOr(args, ""))
		if err != nil {
			return err
		}
		if f.follow {
			return f.printAsAdded(cmd.Context(), reader)
		}
		return f.printLatest(cmd.Context(), reader)
	}
	return cmd
}

type logFlags struct {
	calls                   ledger.CallFilter
	onlyCalls, onlyAttempts bool
	asJSON, follow          bool
	since, status, prune    string
}

// reader checks the flags, and returns a reader of what they select of the command or tool name, or of all for "".
func (f *logFlags) reader(store *ledger.Ledger, name string) (*history.Reader, error) {
	calls := f.calls
	onlyCalls := f.onlyCalls || calls.User+calls.Provider+calls.Tool+calls.RequestID+f.status != ""
	switch {
	case calls.Limit < 0:
		return nil, exit.Usagef("--limit is negative; use 0 for all")
	case onlyCalls && f.onlyAttempts:
		return nil, exit.Usagef("--attempts cannot go with a flag that is for calls; leave one out")
	case f.status != "" && !slices.Contains(statuses, f.status):
		return nil, oneOf("status", f.status, statuses...)
	}
	if f.since != "" {
		since, err := parseMoment("since", f.since)
		if err != nil {
			return nil, err
		}
		calls.Since = since
	}
	calls.Status = ledger.Status(f.status)
	calls.Tool = cmp.Or(calls.Tool, name)

	r := &history.Reader{Ledger: store, Limit: calls.Limit}
	if !onlyCalls {
		r.Attempts = &ledger.Filter{Command: name, FailedOnly: calls.FailedOnly, Since: calls.Since}
	}
	if !f.onlyAttempts {
		r.Calls = &calls
	}
	return r, nil
}

// parseMoment reads an age, a date or a time. Without a zone it is local.
func parseMoment(flag, text string) (time.Time, error) {
	number, inDays := strings.CutSuffix(text, "d")
	if days, err := strconv.ParseUint(number, 10, 16); err == nil && inDays {
		return time.Now().AddDate(0, 0, -int(days)), nil
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return time.Now().Add(-age), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return at, nil
		}
	}
	return time.Time{}, exit.Usagef("--%s is %q; give an age such as 90m or 7d, or a date such as 2027-03-05", flag, text)
}

func (f *logFlags) printLatest(ctx context.Context, reader *history.Reader) error {
	entries, err := reader.Next(ctx)
	switch {
	case err != nil:
		return err
	case f.asJSON:
		return console.JSON(entries)
	case len(entries) == 0:
		fmt.Fprintf(os.Stderr, "no such attempt or call is in %s\n", reader.Ledger.Path())
		return nil
	}
	return new(logTables).print(entries)
}

// printAsAdded goes on until an interrupt, which is no failure.
func (f *logFlags) printAsAdded(ctx context.Context, reader *history.Reader) error {
	show := new(logTables).print
	if f.asJSON {
		show = printJSONLines
	}
	for {
		entries, err := reader.Next(ctx)
		if ctx.Err() != nil {
			return nil //nolint:nilerr // an interrupt is how following ends
		}
		if err != nil {
			return err
		}
		if err := show(entries); err != nil {
			return err
		}
		time.Sleep(200 * time.Millisecond)
	}
}
