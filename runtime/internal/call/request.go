package call

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

// request is a call that needs a person's approval.
type request struct {
	tool         string
	arguments    json.RawMessage
	level        catalog.Level
	redactFields []string
	// sends has a command's calls of tools, and basis stands for all else that decides what is sent.
	sends []runtime.Send
	basis string
}

// digest is the same for arguments that differ only in spacing and the order of keys.
func (r request) digest(userID string) string {
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%q %q %d %s %q", userID, r.tool, r.level, sortedKeys(r.arguments), r.basis)
	for _, s := range r.sends {
		_, _ = fmt.Fprintf(sum, " %q %s", s.Tool, sortedKeys(s.Arguments))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func sortedKeys(data json.RawMessage) json.RawMessage {
	parsed, err := value.Parse(data)
	if err != nil {
		return data
	}
	return value.Encode(value.Plain(parsed))
}

// shown returns what an approver reads. A command may pass a secret on under another name.
func (r request) shown(credentials redact.Secrets) ledger.Details {
	args, hidden := credentials.ForApprover(r.arguments, r.redactFields)
	credentials = credentials.With(hidden...)
	return r.details(args, func(arguments json.RawMessage) string {
		shown, _ := credentials.ForApprover(arguments, r.redactFields)
		return shown
	})
}

// kept returns what stays in the ledger after the decision.
func (r request) kept(secrets redact.Secrets) ledger.Details {
	args := secrets.Whole(r.arguments, r.redactFields)
	_, hidden := secrets.JSON(r.arguments, r.redactFields)
	secrets = secrets.With(hidden...)
	return r.details(args, func(arguments json.RawMessage) string { return secrets.Whole(arguments, r.redactFields) })
}

// details takes the arguments as they are to be read, and the mask for what is sent.
func (r request) details(args string, mask func(json.RawMessage) string) ledger.Details {
	d := ledger.Details{Args: args}
	maskText := func(text string) string { return value.Unquote([]byte(mask(value.Marshal(text)))) }
	for _, s := range r.sends {
		send := ledger.Send{Tool: s.Tool, Expression: maskText(s.Expression)}
		for _, via := range s.Via {
			send.Via = append(send.Via, maskText(via))
		}
		if s.Arguments != nil {
			send.Args = mask(s.Arguments)
		}
		d.Sends = append(d.Sends, send)
	}
	return d
}
