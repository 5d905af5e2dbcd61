package supervision

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

// gateAuditor is the command that reviews the claims of an agent that cannot dispatch an auditor.
// Its name stands for the auditor of those verdicts.
const gateAuditor = "audit_claims"

// canDispatchAuditor reports whether an agent has the Agent tool, as far as can be told.
func (h *hook) canDispatchAuditor(a *Agent) bool {
	maxDepth, err := strconv.Atoi(os.Getenv("CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH"))
	if err != nil {
		maxDepth = 3
	}
	if a.Depth >= maxDepth || a.Role == roleOther && a.Type != "general-purpose" {
		return false
	}
	failure := h.last(ledger.EventFilter{
		Agents: []string{a.ID},
		Kinds:  []string{kindDispatchFailed},
		Name:   pluginPrefix + roleAuditor,
		After:  a.firstRow,
	})
	return failure.Row == 0
}

// auditByModel asks a model about the claims that lack a review, once nothing else is wrong with their report.
func (ev *evidence) auditByModel(report *Report) {
	review := &Review{Task: ev.owner.Task.ID}
	var open []*CheckedClaim
	for i := range report.Claims {
		c := &report.Claims[i]
		if ev.needsVerdict(c) {
			c.Review = string(Unverified) // whatever comes of it, the agent is not to be sent for an auditor
			open = append(open, c)
			review.Claims = append(review.Claims, c.Claim)
		}
	}
	if open == nil || ev.gateReport(ev.owner, report).refuses() {
		return
	}
	verdicts, err := ev.askModel(open)
	for _, c := range open {
		if i := slices.IndexFunc(verdicts, func(v Verdict) bool { return v.Claim == c.ID }); i >= 0 {
			c.setVerdict(verdicts[i].Verdict, verdicts[i].Note, gateAuditor)
		} else {
			note := fmt.Sprint("no auditor could be dispatched, and the gate's own gave no verdict: ", err)
			c.Note = ev.excerpt(note, maxName)
		}
	}
	ev.addVerdicts(gateAuditor, review, verdicts, ev.lastEdit)
}

func (ev *evidence) needsVerdict(c *CheckedClaim) bool {
	switch c.Review {
	case unreviewed, reworded, outdated:
		return true
	case string(Refuted):
		lastVerdict := ev.last(ledger.EventFilter{Kinds: []string{kindVerdict}, Name: ev.owner.Task.ID})
		return lastVerdict.Row < ev.lastEdit // the edit may have mended it
	}
	return false
}

// auditInput is the input of the command gateAuditor.
type auditInput struct {
	Claims   []auditedClaim `json:"claims"`
	Criteria []string       `json:"criteria"`
}

type auditedClaim struct {
	Evidence []auditedEvidence `json:"evidence"`
	ID       string            `json:"id"`
	Text     string            `json:"text"`
}

type auditedEvidence struct {
	Ref      string `json:"ref"`
	Exit     int    `json:"exit"`
	Returned string `json:"returned"`
}

func (ev *evidence) askModel(claims []*CheckedClaim) ([]Verdict, error) {
	const maxReturned = 16 << 10
	const timeout = 150 * time.Second // within the hook's own
	input := auditInput{Criteria: ev.owner.Task.Criteria}
	for _, c := range claims {
		audited := auditedClaim{ID: c.ID, Text: c.Text}
		for _, cited := range c.Citations {
			returned := ev.excerpt(strings.Join(cited.returned, "\n"), maxReturned)
			audited.Evidence = append(audited.Evidence, auditedEvidence{cited.Ref, cited.Exit, returned})
		}
		input.Claims = append(input.Claims, audited)
	}
	ctx, cancel := context.WithTimeout(ev.ctx, timeout)
	defer cancel()
	rt, err := ev.Runtime(ctx, gateAuditor)
	if err != nil {
		return nil, err
	}
	result, err := rt.Solve(ctx, gateAuditor, value.Encode(input))
	if err != nil {
		return nil, err
	}
	if !result.OK {
		return nil, errors.New(result.Verdict.Feedback)
	}
	var answer Verdicts
	err = json.Unmarshal(result.Output, &answer)
	return answer.Verdicts, err
}
