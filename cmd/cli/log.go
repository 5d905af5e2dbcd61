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

	"github.com/conductor/conductor/runtime/ledger"
)

// logging lists the attempts at commands and the calls through the gateway.
type logging struct {
	attempts                ledger.Filter
	calls                   ledger.CallFilter
	onlyCalls, onlyAttempts bool
	asJSON, follow          bool
	since, status, prune    string
}

func (a *app) log() *cobra.Command {
	var l logging
	cmd := &cobra.Command{
		Use: "log [NAME]", Short: "List the latest attempts and gateway calls in the ledger", Args: arguments(0, 1), ValidArgsFunction: a.completeName,
		Example: "  conductor log --user ada --status denied --since 2h\n  conductor log --follow --json",
		RunE: func(cmd *cobra.Command, args []string) error {
			if l.prune != "" {
				return l.pruneOld(cmd, a.ledger, args)
			}
			if err := l.settle(append(args, "")[0]); err != nil {
				return err
			}
			return l.print(cmd.Context(), a.ledger)
		},
	}
	flags := cmd.Flags()
	flags.IntVarP(&l.calls.Limit, "limit", "n", 20, "show the latest `N`, or all for 0")
	flags.BoolVar(&l.calls.FailedOnly, "failed", false, "show only what failed")
	flags.StringVar(&l.since, "since", "", "show only what is newer than `WHEN`: 90m, 7d, a date or a time")
	flags.BoolVar(&l.onlyAttempts, "attempts", false, "show only attempts at commands")
	flags.BoolVar(&l.onlyCalls, "calls", false, "show only calls through the gateway")
	flags.StringVar(&l.calls.User, "user", "", "show only the calls of the user `NAME`")
	flags.StringVar(&l.calls.Provider, "provider", "", "show only the calls to the provider `NAME`")
	flags.StringVar(&l.calls.Tool, "tool", "", "show only the calls of the tool `NAME`, with or without its prefix")
	flags.StringVar(&l.calls.RequestID, "request", "", "show only the calls of the request `ID`")
	flags.StringVar(&l.status, "status", "", "show only the calls with `STATUS`: "+strings.Join(statuses, ", "))
	flags.BoolVarP(&l.follow, "follow", "f", false, "go on printing what is added; with --json, as JSON Lines")
	flags.StringVar(&l.prune, "prune", "", "list nothing, and delete all that is older than `WHEN`, such as 90d")
	flags.BoolVar(&l.asJSON, "json", false, "print the list as JSON")
	return cmd
}

var statuses = []string{string(ledger.Success), string(ledger.Failure), string(ledger.Denied), string(ledger.Unknown)}

func (l *logging) settle(name string) (err error) {
	c := &l.calls
	c.Status = ledger.Status(l.status)
	switch l.onlyCalls = l.onlyCalls || c.User+c.Provider+c.Tool+c.RequestID+l.status != ""; {
	case c.Limit < 0:
		return usagef("--limit is negative; use 0 for all")
	case l.onlyCalls && l.onlyAttempts:
		return usagef("--attempts cannot go with a flag that is for calls; leave one out")
	case l.status != "" && !slices.Contains(statuses, l.status):
		return oneOf("status", l.status, statuses...)
	case l.since != "":
		c.Since, err = moment("since", l.since)
	}
	c.Tool, l.attempts = cmp.Or(c.Tool, name), ledger.Filter{Command: name, FailedOnly: c.FailedOnly, Since: c.Since, Limit: c.Limit}
	return err
}

// moment reads an age, a date or a time. Without a zone it is local.
func moment(flag, text string) (time.Time, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return time.Now().AddDate(0, 0, -int(days)), nil
	} else if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return time.Now().Add(-age), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return at, nil
		}
	}
	return time.Time{}, usagef("--%s is %q; give an age such as 90m or 7d, or a date such as 2027-03-05", flag, text)
}

// logged is an attempt or a call, as it is printed.
type logged struct {
	at     time.Time
	record any
	row    []string
	isCall bool
}

var headings = map[bool][]string{
	false: {"TIME", "COMMAND", "VIA", "ATTEMPT", "OUTCOME", "MS", "USD", "FAILED"},
	true:  {"TIME", "USER", "PROVIDER", "TOOL", "STATUS", "MS", "REQUEST", "DETAIL"},
}

func loggedAttempt(a ledger.Attempt) logged {
	return logged{at: a.Time, record: struct {
		Kind string `json:"kind"`
		ledger.Attempt
		LatencyMs float64 `json:"latencyMs"`
	}{"attempt", a, a.LatencyMs()}, row: []string{
		a.Time.Local().Format(time.DateTime), a.Command, a.Via, strconv.Itoa(a.Number), cmp.Or(a.Code, "ok"),
		strconv.FormatFloat(a.LatencyMs(), 'f', 1, 64), dollars(a.CostUSD), strings.Join(a.Failed, ", "),
	}}
}

func loggedCall(c ledger.Call) logged {
	ms := float64(c.Duration.Microseconds()) / 1000
	return logged{at: c.Time, isCall: true, record: struct {
		Kind string `json:"kind"`
		ledger.Call
		DurationMs float64 `json:"durationMs"`
	}{"call", c, ms}, row: []string{
		c.Time.Local().Format(time.DateTime), cmp.Or(c.User, "-"), cmp.Or(c.Provider, "-"), fmt.Sprintf("%.60s", cmp.Or(c.Tool, "-")), string(c.Status),
		strconv.FormatFloat(ms, 'f', 1, 64), cmp.Or(c.RequestID, "-"), fmt.Sprintf("%.80s", cmp.Or(c.Error, c.Args)),
	}}
}

// next returns what has come since the last time, oldest first.
func (l *logging) next(ctx context.Context, store *ledger.Ledger) (all []logged, _ error) {
	if !l.onlyCalls {
		attempts, err := store.Attempts(ctx, l.attempts)
		if err != nil {
			return nil, err
		}
		for _, a := range attempts {
			all, l.attempts.After = append(all, loggedAttempt(a)), a.Row
		}
	}
	mixed := len(all) > 0
	if !l.onlyAttempts {
		calls, err := store.Calls(ctx, l.calls)
		if err != nil {
			return nil, err
		}
		for _, c := range calls {
			all, l.calls.After = append(all, loggedCall(c)), c.Row
		}
		mixed = mixed && len(calls) > 0
	}
	if mixed {
		slices.SortStableFunc(all, func(a, b logged) int { return a.at.Compare(b.at) })
	}
	if l.calls.Limit > 0 {
		all = all[max(0, len(all)-l.calls.Limit):]
	}
	l.calls.Limit, l.attempts.Limit = 0, 0
	return all, nil
}

func (l *logging) print(ctx context.Context, store *ledger.Ledger) error {
	for shown := map[bool]bool{}; ; {
		all, err := l.next(ctx, store)
		switch {
		case l.follow && ctx.Err() != nil:
			return nil //nolint:nilerr // an interrupt is how following ends
		case err != nil:
			return err
		case l.asJSON:
			err = l.printRecords(all)
		case len(all) == 0 && !l.follow:
			fmt.Fprintf(os.Stderr, "no such attempt or call is in %s\n", store.Path())
		default:
			err = printLogged(all, shown)
		}
		if err != nil || !l.follow {
			return err
		}
		time.Sleep(200 * time.Millisecond)
	}
}

func (l *logging) printRecords(all []logged) error {
	records := make([]any, len(all))
	for i, one := range all {
		if records[i] = one.record; l.follow {
			if err := printIndented(one.record, ""); err != nil {
				return err
			}
		}
	}
	if l.follow {
		return nil
	}
	return printJSON(records)
}

// printLogged gives each kind a table, with its headings the first time.
func printLogged(all []logged, shown map[bool]bool) error {
	for _, calls := range []bool{false, true} {
		var rows [][]string
		for _, one := range all {
			if one.isCall == calls {
				rows = append(rows, one.row)
			}
		}
		if rows != nil && !shown[calls] {
			if shown[calls], rows = true, slices.Insert(rows, 0, headings[calls]); shown[!calls] {
				fmt.Println()
			}
		}
		if err := printTable(rows); err != nil {
			return err
		}
	}
	return nil
}
