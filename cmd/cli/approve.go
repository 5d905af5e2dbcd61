package cli

import (
	"context"
	"errors"
	"fmt"
	"os/user"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime/ledger"
)

func approveCommand(w *workspace.Workspace) *cobra.Command {
	d := decision{grant: true}
	cmd := &cobra.Command{
		Use:   "approve ID",
		Short: "Let a call that waits for approval run once",
		Long: "Show a call that waits for approval, and ask for a confirmation at the terminal. " +
			"With an admin's key, nothing is asked. The caller then makes the same call again.",
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return d.run(cmd.Context(), w, args[0]) },
	}
	d.declare(cmd)
	return cmd
}

func denyCommand(w *workspace.Workspace) *cobra.Command {
	d := decision{grant: false}
	cmd := &cobra.Command{
		Use:   "deny ID",
		Short: "Refuse a call that waits for approval",
		Args:  arguments(1, 1),
		RunE:  func(cmd *cobra.Command, args []string) error { return d.run(cmd.Context(), w, args[0]) },
	}
	d.declare(cmd)
	return cmd
}

// decision is what approve and deny share.
type decision struct {
	grant bool
	key   string
}

func (d *decision) declare(cmd *cobra.Command) {
	cmd.Flags().StringVar(&d.key, "key", "",
		"decide as the admin whose `KEY` this is: literal, @file, or - for standard input")
}

func (d *decision) run(ctx context.Context, w *workspace.Workspace, id string) error {
	id = strings.ToLower(strings.TrimSpace(id))
	found, err := w.Ledger.Approvals(ctx, ledger.ApprovalFilter{ID: id})
	switch {
	case err != nil:
		return err
	case id == "" || len(found) == 0:
		return noSuchApproval(w, id)
	case found[0].State != ledger.Pending:
		return fmt.Errorf("%s is %s already; a new call asks anew once that has ended", id, found[0].State)
	case d.key != "":
		err = d.withKey(ctx, w, id)
	default:
		err = d.atTerminal(ctx, w, found[0])
	}
	if err != nil {
		return err
	}
	if d.grant {
		_, err = fmt.Printf("approved: %s; the caller can now make the same call again\n", id)
	} else {
		_, err = fmt.Printf("denied: %s\n", id)
	}
	return err
}

func (d *decision) withKey(ctx context.Context, w *workspace.Workspace, id string) error {
	key, err := input.Argument(ctx, d.key, longestKey)
	if err != nil {
		return err
	}
	c, err := w.ReadConfig(ctx, config.ForUsers)
	if err != nil {
		return err
	}
	return c.Decide(ctx, w.Ledger, string(key), id, d.grant)
}

// atTerminal lets anyone who can write the ledger deny, since that lets nothing run.
func (d *decision) atTerminal(ctx context.Context, w *workspace.Workspace, a ledger.Approval) error {
	if d.grant {
		if err := confirmApproval(ctx, a); err != nil {
			return err
		}
	}
	return w.Ledger.Decide(ctx, a.ID, ledger.Decision{Granted: d.grant, By: accountName(), Via: "terminal"})
}

func confirmApproval(ctx context.Context, a ledger.Approval) error {
	if !console.Interactive() {
		return errors.New("an approval needs a person: run this at a terminal, or give an admin's key with --key")
	}
	yes, err := input.Confirm(ctx, describeApproval(a))
	switch {
	case yes:
		return nil
	case err != nil:
		return err
	}
	return fmt.Errorf("not approved; it stays pending, and `conductor deny %s` refuses it", a.ID)
}

func accountName() string {
	account, err := user.Current()
	if err != nil {
		return "unknown"
	}
	return account.Username
}
