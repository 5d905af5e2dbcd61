package supervision

import (
	"cmp"
	"maps"
	"slices"

	"github.com/conductor/conductor/runtime/ledger"
)

// The moments at which gates are asked.
const (
	onDispatch = "dispatch"
	onReview   = "review"
	onTool     = "tool"
	onReport   = "report"
	onVerdict  = "verdict"
)

// Moments are the values of a gate's on.
var Moments = []string{onDispatch, onReview, onTool, onReport, onVerdict}

// fact is a variable of the gates. Its schema and its entry in the manual are made of its type, by the doc tags.
type fact struct {
	name    string
	zero    any
	moments []string
	doc     string
}

var facts = []fact{
	{"agent", agentFacts{}, Moments, "Who acts"},
	{"task", Task{}, []string{onDispatch, onReview, onTool, onReport},
		"For a dispatch the new task, and else the agent's own"},
	{"children", []childFacts{}, Moments, "The agent's sub-agents"},
	{"touched", []fileFacts{}, Moments, "The files that the agent and its sub-agents read or changed"},
	{"fault", "", []string{onDispatch, onReview, onReport, onVerdict},
		"What is wrong with the message, or empty. While it is not, only the gates that read it are asked"},
	{"dispatch", dispatchFacts{}, []string{onDispatch, onReview}, "The agent that is to start"},
	{"review", Review{}, []string{onReview, onVerdict}, "What the auditor is asked"},
	{"call", callFacts{}, []string{onTool}, "The tool call that is about to run"},
	{"report", Report{}, []string{onReport}, "What the agent hands back"},
	{"citations", []Citation{}, []string{onReport}, "The evidence of all its claims"},
	{"verdict", Verdicts{}, []string{onVerdict}, "What the auditor hands back"},
	{"audit", auditFacts{}, []string{onVerdict}, "What the auditor did"},
}

type agentFacts struct {
	ID    string `json:"id" doc:"main for the orchestrator"`
	Type  string `json:"type" doc:"As Claude Code names it"`
	Role  string `json:"role" doc:"orchestrator, worker, analyst, auditor or other"`
	Depth int    `json:"depth" doc:"0 for the orchestrator"`
}

type childFacts struct {
	ID      string `json:"id"`
	Role    string `json:"role"`
	Task    string `json:"task"`
	Running bool   `json:"running"`
	Label   Label  `json:"label" doc:"verified, asserted or unverified, once it has ended"`
}

type fileFacts struct {
	Path    string `json:"path" doc:"From the project's folder, if it is in there"`
	Changed bool   `json:"changed" doc:"Else it was only read"`
}

type dispatchFacts struct {
	Type  string `json:"type"`
	Role  string `json:"role"`
	Taken bool   `json:"taken" doc:"An agent that still runs has this task's id"`
}

type auditFacts struct {
	Looked  int      `json:"looked" doc:"How many files, commands, pages and tools the auditor used, up to 10"`
	Missing []string `json:"missing" doc:"The claims of the review that have no one verdict"`
	Failed  []string `json:"failed" doc:"The claims with a cited command that failed when the auditor last ran it"`
}

// factValues has the facts that a handler already knows, by name. Each goes to the gates as JSON.
type factValues map[string]any

// gatherFact returns a fact: the handler's, or else one that is read from the ledger.
func (h *hook) gatherFact(name string, a *Agent, known factValues) any {
	if v, has := known[name]; has {
		return v
	}
	switch name {
	case "agent":
		return agentFacts{a.ID, a.Type, a.Role, a.Depth}
	case "children":
		var children []childFacts
		for _, c := range h.children(a) {
			children = append(children, childFacts{c.ID, c.Role, c.taskID(), h.isRunning(c), c.Label})
		}
		return children
	case "touched":
		return h.touchedFiles(a)
	}
	return cmp.Or(a.Task, &Task{})
}

func (h *hook) touchedFiles(a *Agent) []fileFacts {
	changed := map[string]bool{}
	for _, e := range h.events(ledger.EventFilter{Agents: h.team(a), Kinds: []string{kindRead, kindChanged}}) {
		if e.Name != "" {
			changed[e.Name] = changed[e.Name] || e.Kind == kindChanged
		}
	}
	var files []fileFacts
	for _, path := range slices.Sorted(maps.Keys(changed)) {
		files = append(files, fileFacts{relative(h.project, path), changed[path]})
	}
	return files
}
