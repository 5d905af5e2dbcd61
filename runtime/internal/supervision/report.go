package supervision

import (
	"fmt"
	"strings"

	"github.com/conductor/conductor/runtime/ledger"
)

// An agent is let through, as unverified, after this many refusals of its report.
const maxRefusals = 3

func (h *hook) subagentStop() Answer {
	a := h.self()
	// Claude Code's own helpers stop without having started.
	isHelper := a.firstRow == 0 && (h.AgentType == "" || h.AgentType == Orchestrator)
	if a.ID == mainAgent || isHelper || a.handedBack {
		return Answer{}
	}
	// To refuse a parent that is about to be parked would only make it spin. It is woken, and stops again.
	for _, child := range h.children(a) {
		if child.link.Parks && h.isRunning(child) {
			h.add(ledger.Event{Kind: kindParked}, textData{})
			return Answer{}
		}
	}
	return h.deliver(h.LastMessage)
}

// deliver gates what an agent hands back, and records it if it is let through.
func (h *hook) deliver(message string) Answer {
	result, refusal := h.checkResult(message)
	a := h.self() // the check may have linked it
	if refusal.refuses() {
		if h.refusalsSinceReport(a) < maxRefusals {
			return h.sendBack(refusal)
		}
		const note = "it was let through after %d refusals, and still fails %s"
		result.Note = fmt.Sprintf(note, maxRefusals, strings.Join(refusal.Gates, ", "))
		result.Label = Unverified
		result.Verdicts = nil
	}
	if result.Report != nil {
		result.Label = labelClaims(result.Report, a.Task, result.Label == Unverified)
	}
	if result.Verdicts != nil {
		h.addVerdicts(a.ID, a.Review, result.Verdicts.Verdicts, a.firstRow)
	}
	result.HandedBack = h.Event == "PreToolUse"
	h.announce(h.update(ledger.Event{Agent: a.ID, Kind: kindReport, Name: a.taskID()}, result))
	return Answer{}
}

func (h *hook) refusalsSinceReport(a *Agent) int {
	return len(h.events(ledger.EventFilter{Kinds: []string{kindRefusal}, Name: a.ID, After: a.reportRow}))
}

func (h *hook) checkResult(message string) (reportData, refusalData) {
	a := h.self()
	switch {
	case !h.supervised:
		h.guessLink(a, "")
		return reportData{Note: "the gates do not apply in this session"}, refusalData{}
	case a.Role == roleAuditor:
		return h.checkVerdicts(a, message)
	}
	return h.checkReport(a, message)
}

func (h *hook) checkReport(a *Agent, message string) (reportData, refusalData) {
	report, fault := readMessage[Report](h.Supervisor, "report", message)
	a, dispatched := h.guessLink(a, report.Task)
	if !dispatched {
		const note = "it started without a dispatch, so it has no task to be held to"
		return reportData{Label: Unverified, Note: note}, refusalData{}
	}
	if fault != "" {
		return reportData{}, h.runGates(onReport, a, factValues{"fault": fault})
	}
	gathered := h.evidenceOf(a)
	for i := range report.Claims {
		gathered.lookUp(&report.Claims[i])
		gathered.findVerdict(&report.Claims[i])
	}
	needsReview := report.Status == string(Done) && a.Task != nil && !a.Task.skipsReview()
	if needsReview && !h.canDispatchAuditor(a) {
		gathered.auditByModel(&report)
	}
	refusal := h.gateReport(a, &report)
	result := reportData{Report: &report, Note: h.faultNote(a)}
	if result.Note != "" || a.Task == nil {
		result.Label = Unverified
	}
	return result, refusal
}

func (h *hook) gateReport(a *Agent, report *Report) refusalData {
	var citations []Citation
	for _, c := range report.Claims {
		citations = append(citations, c.Citations...)
	}
	return h.runGates(onReport, a, factValues{"fault": "", "report": report, "citations": citations})
}

// labelClaims labels each claim, and returns the label of the whole, which is that of the weakest.
// A question or a failure that claims nothing has none.
func labelClaims(r *Report, task *Task, doubted bool) Label {
	whole := Verified
	switch {
	case doubted:
		whole = Unverified
	case len(r.Claims) == 0 && r.Status != string(Done):
		return ""
	case task.skipsReview():
		whole = Asserted
	}
	for i := range r.Claims {
		c := &r.Claims[i]
		switch {
		case c.Review == string(Refuted):
			c.Label = Refuted
		case !doubted && task.skipsReview():
			c.Label = Asserted
		case !doubted && c.Review == string(Verified):
			c.Label = Verified
		default:
			c.Label = Unverified
		}
		if c.Label == Refuted || c.Label == Unverified {
			whole = Unverified
		}
	}
	return whole
}
