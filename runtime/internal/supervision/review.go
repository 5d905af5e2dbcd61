package supervision

import (
	"cmp"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/supervision/shell"
	"github.com/conductor/conductor/runtime/ledger"
)

// The states of a claim's review, beside the verdicts.
const (
	unreviewed = "none"
	reworded   = "reworded"
	outdated   = "outdated"
)

// findVerdict gives a claim the verdict that holds for it.
func (ev *evidence) findVerdict(c *CheckedClaim) {
	c.Review = unreviewed
	if ev.owner.Task == nil {
		return
	}
	var refutedAt int64
	ofTask := ledger.EventFilter{Kinds: []string{kindVerdict}, Name: ev.owner.Task.ID, After: ev.owner.firstRow}
	for _, e := range ev.events(ofTask) {
		v := dataOf[verdictData](e)
		beforeEdit := v.Asked < ev.lastEdit
		switch {
		case v.Verdict == Refuted && v.Claim.alike(c.Claim):
			c.setVerdict(Refuted, v.Note, e.Agent)
			refutedAt = e.Row
		case !v.Claim.same(c.Claim):
			if v.Claim.ID == c.ID && c.Review == unreviewed {
				c.Review = reworded
			}
		case refutedAt > ev.lastEdit || refutedAt > 0 && beforeEdit:
			// A second opinion does not undo a refutation. Only a fix, and a review after that, does.
		case beforeEdit:
			c.Review = outdated
		default:
			c.setVerdict(v.Verdict, v.Note, e.Agent)
		}
	}
}

func (c *CheckedClaim) setVerdict(verdict Label, note, auditor string) {
	c.Review = string(verdict)
	c.Note = note
	c.Auditor = auditor
}

// checkVerdicts gates what an auditor hands back.
func (h *hook) checkVerdicts(a *Agent, message string) (reportData, refusalData) {
	verdicts, fault := readMessage[Verdicts](h.Supervisor, "verdict", message)
	a, dispatched := h.guessLink(a, verdicts.Task)
	if !dispatched || a.Review == nil && fault == "" {
		return reportData{Label: Unverified, Note: "no review is known to have been asked of it"}, refusalData{}
	}
	review := cmp.Or(a.Review, &Review{})
	audit := auditFacts{Looked: h.countFindings(a)}
	for _, c := range review.Claims {
		if verdicts.countOn(c.ID) != 1 {
			audit.Missing = append(audit.Missing, c.ID)
		}
		if h.failedFor(a, c) {
			audit.Failed = append(audit.Failed, c.ID)
		}
	}
	refusal := h.runGates(onVerdict, a, factValues{"fault": fault, "review": review, "verdict": verdicts, "audit": audit})
	if note := h.faultNote(a); note != "" {
		return reportData{Label: Unverified, Note: note}, refusal
	}
	return reportData{Verdicts: &verdicts}, refusal
}

func (v Verdicts) countOn(claim string) int {
	count := 0
	for _, verdict := range v.Verdicts {
		if verdict.Claim == claim {
			count++
		}
	}
	return count
}

// failedFor reports whether a command that a claim cites failed, unlike the claim says, when an auditor last ran it.
func (h *hook) failedFor(auditor *Agent, c Claim) bool {
	checked := CheckedClaim{Claim: c}
	own := &evidence{hook: h, owner: auditor, agentIDs: []string{auditor.ID}}
	own.lookUp(&checked)
	return slices.ContainsFunc(checked.Citations, func(cited Citation) bool {
		return cited.Kind == "cmd" && cited.Problem() == "" && cited.Exit != 0 && cited.Exit != c.Exit
	})
}

// countFindings counts what an auditor found out for itself.
func (h *hook) countFindings(a *Agent) int {
	const enough, recent = 10, 100
	kinds := []string{kindRead, kindRan, kindFetched, kindMCP}
	count := 0
	for _, e := range h.events(ledger.EventFilter{Agents: []string{a.ID}, Kinds: kinds, Limit: recent}) {
		if isFinding(e) {
			count++
		}
	}
	return min(count, enough)
}

func isFinding(e ledger.Event) bool {
	if e.Kind != kindRan {
		return !dataOf[textData](e).Failed
	}
	c := &shell.Command{Words: strings.Fields(e.Name)}
	run := dataOf[ranData](e)
	idle := c.Trivial() || c.Line() == "ls" || slices.Contains([]string{"date", "whoami", "id", "uname"}, c.Program())
	failedCat := c.Program() == "cat" && c.Reads() && run.Exit != 0
	return !run.Launched && !idle && !failedCat
}

// addVerdicts records the verdicts on the claims of a review. The auditor could look from the row asked on.
func (h *hook) addVerdicts(auditor string, review *Review, verdicts []Verdict, asked int64) {
	for _, v := range verdicts {
		if i := slices.IndexFunc(review.Claims, func(c Claim) bool { return c.ID == v.Claim }); i >= 0 {
			data := verdictData{Claim: review.Claims[i], Verdict: v.Verdict, Note: v.Note, Asked: asked}
			h.add(ledger.Event{Agent: auditor, Kind: kindVerdict, Name: review.Task}, data)
		}
	}
}
