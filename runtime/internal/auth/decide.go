package auth

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/ledger"
)

// ErrNotAllowed is the error for a decision by someone who may not make it.
var ErrNotAllowed = errors.New("not allowed")

// Admin is an admin who has signed in.
type Admin struct {
	User       *User
	Credential Credential
}

// Decide answers a pending approval.
func (a Admin) Decide(ctx context.Context, store *ledger.Ledger, id string, grant bool) error {
	found, err := store.Approvals(ctx, ledger.ApprovalFilter{ID: id, Pending: true})
	switch {
	case err != nil:
		return err
	case id == "" || len(found) == 0:
		return ledger.ErrNotPending
	case grant && found[0].Admin && a.asked(found[0]):
		return fmt.Errorf("%w: this needs an admin other than its caller", ErrNotAllowed)
	}
	d := ledger.Decision{Granted: grant, By: a.User.Name, Via: "token"}
	if a.Credential.token == nil {
		d.Via, d.Proof = "key", proofOf(a.Credential.hash)
	}
	return store.Decide(ctx, id, d)
}

// asked goes by the name too, since one person may have both a key and a token.
func (a Admin) asked(approval ledger.Approval) bool {
	sameName := strings.TrimPrefix(approval.User, tokenPrefix) == strings.TrimPrefix(a.User.Name, tokenPrefix)
	return approval.UserID == a.User.ID || sameName
}

func proofOf(keyHash [sha256.Size]byte) string { return fmt.Sprintf("%x", sha256.Sum256(keyHash[:])) }

// Honours refuses a decision by a key that is not an admin's here: a revoked one, or one from a config that the
// caller wrote.
func (d Directory) Honours(decision *ledger.Decision) bool {
	if decision.Via != "key" {
		return true
	}
	return slices.ContainsFunc(d.keys, func(k Key) bool { return k.Holder.Admin && proofOf(k.Hash) == decision.Proof })
}
