package supervision

import (
	"cmp"
	"slices"

	"github.com/conductor/conductor/runtime/value"
)

func (h *hook) beforeTool() Answer {
	switch {
	case h.isDispatch():
		return h.dispatch()
	case h.Tool == "SubagentHandback" && h.AgentID != mainAgent:
		return h.deliver(h.Input.Text("message"))
	case !h.supervised:
		return Answer{}
	}
	if refusal := h.runGates(onTool, h.self(), factValues{"call": h.describeCall()}); refusal.refuses() {
		return h.sendBack(refusal)
	}
	return Answer{}
}

func (h *hook) afterTool() Answer {
	response := value.Shallow(h.Response)
	failed := h.Event == "PostToolUseFailure"
	var texts []string
	switch {
	case h.isDispatch() && failed:
		texts = h.dispatchFailed(h.Error)
	case h.isDispatch():
		texts = h.dispatchReturned(response)
	case h.Tool == "AskUserQuestion" && !failed:
		texts = h.userAnswered(response)
	case h.Tool == "TaskStop" && !failed && h.isAgent(response.Text("task_id")):
		stopped := h.agent(response.Text("task_id"))
		texts = []string{h.endIfLive(stopped, Killed, "").Outcome()}
	case h.Tool == "Skill" && response.Text("agentId") != "":
		forked := h.link(response.Text("agentId"), h.AgentID, "", linkData{})
		texts = []string{h.endIfLive(forked, Finished, "").Outcome()}
	default:
		h.record(response, failed)
	}
	if h.AgentID != mainAgent {
		texts = append(texts, h.takeNotices()...)
	}
	return h.tellIfSupervised(texts...)
}

// isAgent tells an agent's id from that of a shell or a workflow.
func (h *hook) isAgent(id string) bool { return id != "" && h.agent(id).firstRow != 0 }

// editedPath returns the file of a tool that changes one, or "".
func (h *hook) editedPath() string {
	if !slices.Contains([]string{"Write", "Edit", "MultiEdit", "NotebookEdit"}, h.Tool) {
		return ""
	}
	path := cmp.Or(h.Input.Text("file_path"), h.Input.Text("notebook_path"))
	if path == "" {
		path = unnamedFile
	}
	return h.absolute(path)
}
