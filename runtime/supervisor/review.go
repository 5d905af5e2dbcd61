package supervisor

import (
	"cmp"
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
	"github.com/conductor/conductor/runtime/supervisor/internal/shell"
	"github.com/conductor/conductor/runtime/value"
)

// The states of a claim's review, beside the verdicts.
const unreviewed, reworded, outdated = "none", "reworded", "outdated"

// review finds the verdict that holds for a claim.
func (q *inquiry) review(c *CheckedClaim) {
	c.Review = unreviewed
	if q.subject.Task == nil {
		return
	}
	var refutedAt int64
	for _, e := range q.events(ledger.EventFilter{Kinds: []string{judged}, Name: q.subject.Task.ID, After: q.subject.firstRow}) {
		switch v := dataOf[verdictData](e); {
		case v.Verdict == Refuted && v.Claim.alike(c.Claim):
			c.Review, c.Note, c.Auditor, refutedAt = string(Refuted), v.Note, e.Agent, e.Row
		case !v.Claim.same(c.Claim):
			if v.Claim.ID == c.ID && c.Review == unreviewed {
				c.Review = reworded
			}
		case refutedAt > q.edited || refutedAt > 0 && v.Asked < q.edited: // a second opinion does not undo a refutation; a fix does
		case v.Asked < q.edited:
			c.Review = outdated
		default:
			c.Review, c.Note, c.Auditor = string(v.Verdict), v.Note, e.Agent
		}
	}
}

func (h *hook) checkVerdicts(a *Agent, message string) (reportData, refusal) {
	var verdicts Verdicts
	fault := readMessage(h.Supervisor, "verdict", message, &verdicts)
	a, dispatched := h.guess(a, verdicts.Task)
	if !dispatched || a.Review == nil && fault == "" {
		return reportData{Label: Unverified, Note: "no review is known to have been asked of it"}, refusal{}
	}
	review, audit := cmp.Or(a.Review, &Review{}), lookFacts{Looked: h.looks(a)}
	for _, c := range review.Claims {
		if len(slices.DeleteFunc(slices.Clone(verdicts.Verdicts), func(v Verdict) bool { return v.Claim != c.ID })) != 1 {
			audit.Missing = append(audit.Missing, c.ID)
		}
		own := CheckedClaim{Claim: c}
		(&inquiry{hook: h, subject: a, own: []string{a.ID}}).check(&own)
		if slices.ContainsFunc(own.Citations, func(cited Citation) bool {
			return cited.Kind == "cmd" && cited.Problem() == "" && cited.Exit != 0 && cited.Exit != c.Exit
		}) {
			audit.Failed = append(audit.Failed, c.ID)
		}
	}
	r := h.ask("verdict", a, given{"fault": fault, "review": review, "verdict": verdicts, "audit": audit})
	if doubt := h.doubt(a); doubt != "" {
		return reportData{Label: Unverified, Note: doubt}, r
	}
	return reportData{Verdicts: &verdicts}, r
}

// looks counts what an auditor found out for itself.
func (h *hook) looks(a *Agent) (count int) {
	const enough, recent = 10, 100
	for _, e := range h.events(ledger.EventFilter{Agents: []string{a.ID}, Kinds: []string{fileRead, ran, fetched, calledMCP}, Limit: recent}) {
		c, d := &shell.Command{Words: strings.Fields(e.Name)}, dataOf[ranData](e)
		idle := c.Trivial() || slices.Contains([]string{"date", "whoami", "id", "uname"}, c.Program()) || c.Line() == "ls" || c.Reads() && d.Exit != 0 && c.Program() == "cat"
		if !dataOf[textData](e).Failed && !d.Launched && (e.Kind != ran || !idle) {
			count++
		}
	}
	return min(count, enough)
}

func (h *hook) addVerdicts(by *Agent, review *Review, verdicts []Verdict, asked int64) {
	for _, v := range verdicts {
		if i := slices.IndexFunc(review.Claims, func(c Claim) bool { return c.ID == v.Claim }); i >= 0 {
			h.add(ledger.Event{Agent: by.ID, Kind: judged, Name: review.Task}, verdictData{review.Claims[i], v.Verdict, v.Note, asked})
		}
	}
}

// canDispatch reports whether an agent has the Agent tool, as far as can be told.
func (h *hook) canDispatch(a *Agent) bool {
	deepest, err := strconv.Atoi(os.Getenv("CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH"))
	if err != nil {
		deepest = 3
	}
	return a.Depth < deepest && (a.Role != other || a.Type == "general-purpose") &&
		h.last(ledger.EventFilter{Kinds: []string{dispatchFailed}, Name: plugin + auditor, Agents: []string{a.ID}, After: a.firstRow}).Row == 0
}

// GateAuditor stands for the auditor of a verdict that the gate got itself, from the command of that name.
const GateAuditor = "audit_claims"

// auditItself asks a model about the claims that lack a review, once nothing else is wrong with their report.
func (q *inquiry) auditItself(report *Report, ask func(Report) refusal) {
	review := &Review{Task: q.subject.Task.ID}
	var open []*CheckedClaim
	for i := range report.Claims {
		c := &report.Claims[i]
		mended := c.Review == string(Refuted) && q.last(ledger.EventFilter{Kinds: []string{judged}, Name: review.Task}).Row < q.edited
		if c.Review == unreviewed || c.Review == reworded || c.Review == outdated || mended {
			// Whatever comes of it, the agent is not to be sent for an auditor.
			c.Review, open, review.Claims = string(Unverified), append(open, c), append(review.Claims, c.Claim)
		}
	}
	if open == nil || ask(*report).Gates != nil {
		return
	}
	verdicts, err := q.askModel(open)
	for _, c := range open {
		if i := slices.IndexFunc(verdicts, func(v Verdict) bool { return v.Claim == c.ID }); i >= 0 {
			c.Review, c.Note, c.Auditor = string(verdicts[i].Verdict), verdicts[i].Note, GateAuditor
		} else {
			c.Note = q.keep(fmt.Sprint("no auditor could be dispatched, and the gate's own gave no verdict: ", err), longestName)
		}
	}
	q.addVerdicts(&Agent{ID: GateAuditor}, review, verdicts, q.edited)
}

func (q *inquiry) askModel(open []*CheckedClaim) ([]Verdict, error) {
	const eachPiece, patience = 16 << 10, 150 * time.Second // within the hook's time-out
	type piece struct {
		Ref      string `json:"ref"`
		Exit     int    `json:"exit"`
		Returned string `json:"returned"`
	}
	var claims []json.RawMessage
	for _, c := range open {
		var pieces []piece
		for _, cited := range c.Citations {
			pieces = append(pieces, piece{cited.Ref, cited.Exit, q.keep(strings.Join(cited.returned, "\n"), eachPiece)})
		}
		claims = append(claims, value.NewObject("evidence", value.Encode(pieces), "id", c.ID, "text", c.Text).JSON())
	}
	ctx, done := context.WithTimeout(q.ctx, patience)
	defer done()
	rt, err := q.Runtime(ctx)
	if err != nil {
		return nil, err
	}
	result, err := rt.Solve(ctx, GateAuditor, value.NewObject("claims", claims, "criteria", value.Encode(q.subject.Task.Criteria)).JSON())
	if err != nil || !result.OK {
		return nil, cmp.Or(err, errors.New(result.Verdict.Feedback))
	}
	var answer Verdicts
	err = json.Unmarshal(result.Output, &answer)
	return answer.Verdicts, err
}
