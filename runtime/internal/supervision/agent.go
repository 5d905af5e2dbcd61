package supervision

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/ledger"
)

// mainAgent is the id of the session's own thread.
const mainAgent = "main"

// pluginPrefix starts the types of the plugin's own agents.
const pluginPrefix = "conductor-supervisor:"

// The roles. An agent of any other type is held to a worker's gates.
const (
	roleOrchestrator = "orchestrator"
	roleWorker       = "worker"
	roleAnalyst      = "analyst"
	roleAuditor      = "auditor"
	roleOther        = "other"
)

// Orchestrator is the type of the main agent under which the gates apply.
const Orchestrator = pluginPrefix + roleOrchestrator

func roleOf(agentType string) string {
	role, ours := strings.CutPrefix(agentType, pluginPrefix)
	if ours && slices.Contains([]string{roleOrchestrator, roleWorker, roleAnalyst, roleAuditor}, role) {
		return role
	}
	return roleOther
}

// State is where an agent is.
type State string

// The states. Done, Failed and Blocked are what it reported.
const (
	Running State = "running"
	Waiting State = "waiting"
	Done    State = "done"
	Failed  State = "failed"
	Blocked State = "blocked"
	// Finished is an end without a report that was checked.
	Finished State = "finished"
	Died     State = "died"
	Killed   State = "killed"
	// Lost was still running when its session ended.
	Lost State = "lost"
)

// Live reports whether more is to come of an agent in this state.
func (s State) Live() bool { return s == Running || s == Waiting }

// Agent is one thread of a run.
type Agent struct {
	ID     string `json:"id"`
	Type   string `json:"type"`
	Role   string `json:"role"`
	Parent string `json:"parent,omitempty"`
	Depth  int    `json:"depth"`
	// Undispatched is set if no Agent call is known to have started it.
	Undispatched bool      `json:"undispatched,omitempty"`
	Description  string    `json:"description,omitempty"`
	Task         *Task     `json:"task,omitempty"`
	Review       *Review   `json:"review,omitempty"`
	State        State     `json:"state"`
	Label        Label     `json:"label,omitempty"`
	Note         string    `json:"note,omitempty"`
	Report       *Report   `json:"report,omitempty"`
	Verdicts     *Verdicts `json:"verdicts,omitempty"`
	Refusals     []Refusal `json:"refusals,omitempty"`
	Started      time.Time `json:"started"`
	Ended        time.Time `json:"ended,omitzero"`
	Children     []*Agent  `json:"children,omitempty"`

	link linkData
	// callID is that of the Agent call that started it.
	callID string
	// firstRow is that of its dispatch, or else of its first event. It is 0 for an agent that the ledger lacks.
	firstRow   int64
	reportRow  int64
	starts     int
	handedBack bool
}

// Refusal is something that the gates sent back.
type Refusal struct {
	Time time.Time `json:"ts"`
	refusalData
}

func newAgent(id string) *Agent {
	if id == mainAgent {
		return &Agent{ID: id, Role: roleOther, State: Running}
	}
	return &Agent{ID: id, Role: roleOther, State: Running, Parent: mainAgent, Depth: 1, Undispatched: true}
}

func (a *Agent) setType(agentType string) {
	if agentType != "" {
		a.Type = agentType
		a.Role = roleOf(agentType)
	}
}

// apply brings an agent up to date with one of its events.
func (a *Agent) apply(e ledger.Event) {
	if a.firstRow == 0 {
		a.firstRow = e.Row
		a.Started = e.Time
	}
	switch e.Kind {
	case kindLink:
		a.applyLink(e)
	case kindStart:
		a.setType(dataOf[textData](e).Type)
		a.starts++
		a.handedBack = false
		a.setState(Running, "", "", time.Time{}) // what it does next may undo an earlier report
	case kindParked:
		a.State = Waiting
	case kindRefusal:
		a.Refusals = append(a.Refusals, Refusal{e.Time, dataOf[refusalData](e)})
	case kindReport:
		a.applyReport(e)
	case kindEnded:
		end := dataOf[endData](e)
		a.setState(end.State, Unverified, end.Note, e.Time)
	}
}

// setState also drops what the agent had handed back.
func (a *Agent) setState(state State, label Label, note string, ended time.Time) {
	a.State = state
	a.Label = label
	a.Note = note
	a.Ended = ended
	a.Report = nil
	a.Verdicts = nil
}

func (a *Agent) applyLink(e ledger.Event) {
	link := dataOf[linkData](e)
	if link.Guessed && a.callID != "" {
		return
	}
	a.link = link
	a.Parent = e.Name
	a.Depth = link.Depth
	a.callID = e.Ref
	a.Undispatched = e.Ref == ""
	if a.Type == "" {
		a.setType(link.Type)
	}
}

func (a *Agent) applyReport(e ledger.Event) {
	d := dataOf[reportData](e)
	state := Finished
	if d.Report != nil {
		state = State(d.Report.Status)
	} else if d.Verdicts != nil {
		state = Done
	}
	a.setState(state, d.Label, d.Note, e.Time)
	a.Report = d.Report
	a.Verdicts = d.Verdicts
	a.handedBack = d.HandedBack
	a.reportRow = e.Row
}

// applyDispatch gives an agent what its parent asked of it.
func (a *Agent) applyDispatch(e ledger.Event) {
	d := dataOf[dispatchData](e)
	a.Task = d.Task
	a.Review = d.Review
	a.Description = d.Description
	a.firstRow = e.Row
}

// taskID returns the id of the task that it does or reviews, or "".
func (a *Agent) taskID() string {
	switch {
	case a.Task != nil:
		return a.Task.ID
	case a.Review != nil:
		return a.Review.Task
	}
	return ""
}

// claims returns those of its report, if it has one.
func (a *Agent) claims() []CheckedClaim {
	if a.Report == nil {
		return nil
	}
	return a.Report.Claims
}

// Name returns what a person calls an agent, such as "T1 worker".
func (a *Agent) Name() string {
	var kind string
	switch {
	case a.Role != roleOther:
		kind = a.Role
	case a.Type != "":
		kind = text.Cut(a.Type, 60)
	case a.ID == mainAgent:
		kind = mainAgent
	default:
		kind = "agent"
	}
	if a.Review != nil {
		return kind + " of " + a.taskID()
	}
	return strings.TrimSpace(a.taskID() + " " + kind)
}

// Outcome says in a sentence what its parent may rely on.
func (a *Agent) Outcome() string {
	outcome := fmt.Sprintf("%s: %s", cmp.Or(a.taskID(), "agent "+a.ID), a.State)
	if a.Verdicts != nil {
		return "the review of " + outcome + "; its verdicts are recorded"
	}
	if a.Label != "" {
		outcome += ", " + string(a.Label)
	}
	var claims []string
	for _, c := range a.claims() {
		claims = append(claims, c.ID+" "+string(c.Label))
	}
	if claims != nil {
		outcome += " (" + strings.Join(claims, ", ") + ")"
	}
	if a.Note != "" {
		outcome += "; " + a.Note
	}
	return outcome
}
