package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/runtime/ledger"
)

func (a *app) approvals() *cobra.Command {
	var all, asJSON bool
	cmd := &cobra.Command{
		Use: "approvals [ID]", Short: "List the calls that wait for approval, or show one whole", Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			const most = 1000
			id := append(args, "")[0]
			found, err := a.ledger.Approvals(cmd.Context(), ledger.ApprovalFilter{ID: id, Pending: !all && id == "", Limit: most})
			switch {
			case err != nil:
				return err
			case id != "" && len(found) == 0:
				return a.noApproval(id)
			case asJSON:
				return printJSON(found)
			case id != "":
				_, err = fmt.Println(describeApproval(found[0]))
				return err
			case len(found) == 0:
				fmt.Fprintf(os.Stderr, "no call waits for approval in %s; --all shows the decided ones, and --config names a gateway whose ledger is elsewhere\n", a.ledger.Path())
				return nil
			}
			return printApprovals(found)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "show the decided and the expired ones too, up to the latest 1,000")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	return cmd
}

func printApprovals(approvals []ledger.Approval) error {
	const longest = 60
	rows := [][]string{{"ID", "ASKED", "USER", "TOOL", "STATE", "BY", "SENDS", "ARGUMENTS"}}
	for _, one := range approvals {
		var sends []string
		for _, s := range one.Sends {
			sends = append(sends, s.Tool+" "+cmp.Or(s.Args, s.Expression))
		}
		rows = append(rows, []string{
			one.ID, one.Time.Local().Format(time.DateTime), one.User, one.Tool, string(one.State),
			cmp.Or(one.Decision, &ledger.Decision{By: "-"}).By,
			abridged(cmp.Or(strings.Join(sends, ", "), "-"), longest), abridged(one.Args, longest),
		})
	}
	return printTable(rows)
}

func (a *app) noApproval(id string) error {
	return fmt.Errorf("no approval in %s has the id %q; use the gateway's CONDUCTOR_HOME and --config, and `conductor approvals` to list them", a.ledger.Path(), id)
}

func describeApproval(one ledger.Approval) string {
	state := fmt.Sprintf("%s until %s", one.State, one.Expires.Local().Format(time.DateTime))
	if d := one.Decision; d != nil {
		state = fmt.Sprintf("%s; decided by %s (%s) at %s", one.State, d.By, d.Via, d.Time.Local().Format(time.DateTime))
	} else if one.State == ledger.Expired {
		state = string(one.State)
	}
	heading := fmt.Sprintf("%s: %s asks to call %s (%s)", one.ID, one.User, one.Tool, state)
	return oneLine(heading) + "\n\n" + one.Details().Describe()
}

// decide is approve or deny. Anyone who can write the ledger may deny, since that lets nothing run.
func (a *app) decide(grant bool) *cobra.Command {
	var key string
	cmd := &cobra.Command{Use: "deny ID", Short: "Refuse a call that waits for approval", Args: arguments(1, 1)}
	if grant {
		cmd.Use, cmd.Short = "approve ID", "Let a call that waits for approval run once"
		cmd.Long = "Show a call that waits for approval, and ask for a confirmation at the terminal. With an admin's key, nothing is asked. The caller then makes the same call again."
	}
	cmd.Flags().StringVar(&key, "key", "", "decide as the admin whose `KEY` this is: literal, @file, or - for standard input")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, id := cmd.Context(), strings.ToLower(strings.TrimSpace(args[0]))
		found, err := a.ledger.Approvals(ctx, ledger.ApprovalFilter{ID: id})
		switch {
		case err != nil:
			return err
		case id == "" || len(found) == 0:
			return a.noApproval(id)
		case found[0].State != ledger.Pending:
			return fmt.Errorf("%s is %s already; a new call asks anew once that has ended", id, found[0].State)
		case key != "":
			err = a.decideWithKey(ctx, key, id, grant)
		default:
			err = a.decideAtTerminal(ctx, found[0], grant)
		}
		if err == nil {
			_, err = fmt.Println(map[bool]string{true: "approved: " + id + "; the caller can now make the same call again", false: "denied: " + id}[grant])
		}
		return err
	}
	return cmd
}

func (a *app) decideWithKey(ctx context.Context, argument, id string, grant bool) error {
	key, err := argumentData(ctx, argument, longestKey)
	if err != nil {
		return err
	}
	c, err := a.readPart(ctx, config.ForUsers, printErrors)
	if err != nil {
		return err
	}
	return c.Decide(ctx, a.ledger, string(key), id, grant)
}

func (a *app) decideAtTerminal(ctx context.Context, one ledger.Approval, grant bool) error {
	if grant {
		if !isTerminal(os.Stdin) || !isTerminal(os.Stderr) {
			return errors.New("an approval needs a person: run this at a terminal, or give an admin's key with --key")
		} else if yes, err := confirm(ctx, describeApproval(one)); !yes {
			return cmp.Or(err, fmt.Errorf("not approved; it stays pending, and `conductor deny %s` refuses it", one.ID))
		}
	}
	return a.ledger.Decide(ctx, one.ID, ledger.Decision{Granted: grant, By: accountName(), Via: "terminal"})
}

func accountName() string {
	account, _ := user.Current()
	return cmp.Or(account, &user.User{Username: "unknown"}).Username
}
