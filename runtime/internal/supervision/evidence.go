package supervision

import (
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/ledger"
)

// Citation is one piece of a claim's evidence, with what the ledger has of it.
type Citation struct {
	Claim    string `json:"claim"`
	Ref      string `json:"ref" doc:"As it was cited"`
	Kind     string `json:"kind" doc:"file, cmd, url, mcp, claim or decision"`
	Target   string `json:"target" doc:"What follows the kind"`
	Gathered bool   `json:"gathered" doc:"By the agent, or by a sub-agent that is no auditor"`
	Outside  bool   `json:"outside" doc:"It names lines that were not read"`
	Launched bool   `json:"launched" doc:"The command was only started, in the background"`
	Hidden   bool   `json:"hidden" doc:"The command's exit code was hidden, as by || true or a pipe"`
	Exit     int    `json:"exit" doc:"The command's"`
	Stale    bool   `json:"stale" doc:"It is from before a later edit"`
	Label    Label  `json:"label" doc:"That of a cited claim"`
	Hint     string `json:"hint" doc:"What was gathered that is most like it"`
	// Agent gathered it at Time, as the event of that Row.
	Agent string    `json:"agent,omitempty" doc:"-"`
	Time  time.Time `json:"ts,omitzero" doc:"-"`
	Row   int64     `json:"event,omitempty" doc:"-"`

	// returned is the text in which a quote may be.
	returned []string
}

// Problem says what is wrong with a citation, or "".
func (c Citation) Problem() string {
	switch {
	case !c.Gathered:
		return "never gathered"
	case c.Outside:
		return "lines that were not read"
	case c.Launched:
		return "only started in the background"
	case c.Hidden:
		return "its exit code was hidden"
	case c.Stale:
		return "stale"
	}
	return ""
}

func (c *Citation) gatheredAs(e ledger.Event) {
	c.Gathered = true
	c.Agent = e.Agent
	c.Time = e.Time
	c.Row = e.Row
}

// evidence is what one agent and those below it have gathered.
type evidence struct {
	*hook
	owner    *Agent
	agentIDs []string
	// lastEdit is the row of the last change of a file by any of them.
	lastEdit int64
}

func (h *hook) evidenceOf(a *Agent) *evidence {
	ev := &evidence{hook: h, owner: a, agentIDs: h.team(a)}
	for _, id := range ev.agentIDs {
		ev.lastEdit = max(ev.lastEdit, h.lastBy(id, kindChanged).Row)
	}
	return ev
}

// find returns the agents' latest events of a kind and a name, the newest first.
func (ev *evidence) find(kind, name string) []ledger.Event {
	const most = 50
	if name == "" {
		return nil
	}
	events := ev.events(ledger.EventFilter{
		Kinds: []string{kind}, Name: name, Agents: ev.agentIDs, After: ev.owner.firstRow, Limit: most,
	})
	slices.Reverse(events)
	return events
}

// lookUp finds what a claim cites, and its quote in that.
func (ev *evidence) lookUp(claim *CheckedClaim) {
	claim.Quoted = claim.Quote == ""
	for _, ref := range claim.Evidence {
		kind, target, _ := strings.Cut(ref, ":")
		c := Citation{Claim: claim.ID, Ref: ref, Kind: kind, Target: strings.TrimSpace(target)}
		switch kind {
		case "file":
			ev.lookUpFile(&c, claim.Quote)
		case "cmd":
			ev.lookUpCommand(&c, claim.Quote)
		case "url":
			c.takeTexts(ev.find(kindFetched, ev.eventName(plainURL(c.Target))))
		case "mcp":
			c.takeTexts(ev.callsOf(c.Target))
		case "decision":
			c.takeTexts(ev.decisions(c.Target))
		case "claim":
			ev.lookUpClaim(&c)
		}
		claim.Quoted = claim.Quoted || anyQuotes(c.returned, claim.Quote)
		claim.Citations = append(claim.Citations, c)
	}
}

// takeTexts gives a citation what some events returned. They come newest first, and it points at the newest.
func (c *Citation) takeTexts(events []ledger.Event) {
	for _, e := range slices.Backward(events) {
		data := dataOf[textData](e)
		if data.Failed {
			c.Hint = "it failed"
			continue
		}
		c.gatheredAs(e)
		c.returned = append(c.returned, data.Text)
	}
}

// callsOf returns the calls of an MCP tool, which may be cited by its whole name or by the end of that.
func (ev *evidence) callsOf(tool string) []ledger.Event {
	return slices.DeleteFunc(ev.find(kindMCP, shortToolName(tool)), func(e ledger.Event) bool {
		called := dataOf[textData](e).Type
		return called != tool && !strings.HasSuffix(called, "_"+tool)
	})
}

// decisions belong to the whole run, so any agent may cite them.
func (ev *evidence) decisions(id string) []ledger.Event {
	if id == "" {
		return nil
	}
	return ev.events(ledger.EventFilter{Kinds: []string{kindDecision}, Name: id})
}

// lookUpClaim finds a sub-agent's claim, which is cited as TASK/CLAIM.
func (ev *evidence) lookUpClaim(c *Citation) {
	task, id, _ := strings.Cut(c.Target, "/")
	if task == "" {
		return
	}
	holder := ev.holder(task, ev.agentIDs)
	if holder == nil {
		return
	}
	for _, cited := range holder.claims() {
		if cited.ID == id {
			c.gatheredAs(ledger.Event{Agent: holder.ID, Time: holder.Ended, Row: holder.reportRow})
			c.Label = cited.Label
			c.returned = []string{cited.Text, cited.Quote}
			c.Stale = holder.State.Live() || ev.editedSince(holder.reportRow, cited.Citations)
		}
	}
}

// editedSince reports whether an edit after a row bears on any of some citations.
func (ev *evidence) editedSince(row int64, citations []Citation) bool {
	return slices.ContainsFunc(citations, func(c Citation) bool {
		switch c.Kind {
		case "file":
			changes := ev.find(kindChanged, ev.parseFileTarget(c.Target).path)
			return len(changes) > 0 && changes[0].Row > row
		case "cmd", "claim":
			return ev.lastEdit > row
		}
		return false
	})
}
