package supervision

import (
	"encoding/json"

	"github.com/conductor/conductor/runtime/ledger"
)

// The kinds of event in the ledger. Each event belongs to the agent that it tells of.
const (
	// The session's own, which are the main agent's.
	kindBegan      = "began" // once in a run
	kindSession    = "session"
	kindPrompt     = "prompt"
	kindIdle       = "idle"
	kindSessionEnd = "end"
	kindDecision   = "decision" // named by its id

	// How agents come to be.
	kindDispatch       = "dispatch" // the parent's, named for the task
	kindDispatchFailed = "dispatch-failed"
	kindLink           = "link" // the child's, named for the parent

	// An agent's life.
	kindStart   = "start"
	kindParked  = "parked"
	kindRefusal = "refusal"
	kindReport  = "report" // named for the task
	kindEnded   = "ended"
	kindVerdict = "verdict" // named for the task

	// What the inbox shows.
	kindQuestion   = "question"
	kindUnverified = "unverified"

	// A notice waits for its agent's next event, after which it has been told.
	kindNotice = "notice"
	kindTold   = "told"

	// Evidence.
	kindRead    = "read"
	kindChanged = "changed"
	kindScript  = "script"
	kindRan     = "ran" // one for each simple command of a script
	kindFetched = "fetched"
	kindMCP     = "mcp"
	kindTool    = "tool"
)

// The data of the events follows. It is stored, so its JSON does not change.

type sessionData struct {
	Dir  string `json:"dir"`
	Type string `json:"type"`
}

type dispatchData struct {
	Type        string  `json:"type"`
	Description string  `json:"description"`
	Task        *Task   `json:"task,omitempty"`
	Review      *Review `json:"review,omitempty"`
	Prompt      string  `json:"prompt"`
}

type linkData struct {
	Type  string `json:"type"`
	Depth int    `json:"depth"`
	// Guessed is set if it goes by the task's id or by elimination, until Claude Code says.
	Guessed    bool `json:"guessed,omitempty"`
	Background bool `json:"background,omitempty"`
	// Parks is set if its parent, on stopping, waits for it.
	Parks bool `json:"parks,omitempty"`
}

// refusalData is what the gates of one moment objected to.
type refusalData struct {
	On       string   `json:"on"`
	Gates    []string `json:"gates"`
	Feedback string   `json:"feedback"`
}

func (r refusalData) refuses() bool { return len(r.Gates) > 0 }

type reportData struct {
	Report   *Report   `json:"report,omitempty"`
	Verdicts *Verdicts `json:"verdicts,omitempty"`
	Label    Label     `json:"label"`
	Note     string    `json:"note,omitempty"`
	// HandedBack is set if it came through SubagentHandback, so that the stop after it holds no report.
	HandedBack bool `json:"handedBack,omitempty"`
}

type endData struct {
	State State  `json:"state"`
	Note  string `json:"note"`
}

type verdictData struct {
	Claim   Claim  `json:"claim"`
	Verdict Label  `json:"verdict"`
	Note    string `json:"note"`
	// Asked is the row from which the auditor could look.
	Asked int64 `json:"asked"`
}

// textData is that of the events that hold little but text.
type textData struct {
	Text     string `json:"text,omitempty"`
	Question string `json:"question,omitempty"`
	Type     string `json:"type,omitempty"`
	Failed   bool   `json:"failed,omitempty"`
	Row      int64  `json:"row,omitempty"`
}

// span is some lines of a file. From is 0 if it is not known which.
type span struct {
	From int    `json:"from"`
	To   int    `json:"to"`
	Text string `json:"text"`
}

type fileData struct {
	Spans []span `json:"spans,omitempty"`
}

type ranData struct {
	Exit int `json:"exit"`
	// Hidden is set if the exit code is not known, and Launched if the command was only started.
	Hidden   bool `json:"hidden,omitempty"`
	Launched bool `json:"launched,omitempty"`
	// Piped is set for a command that only reads, and whose exit code a pipe took.
	Piped bool `json:"piped,omitempty"`
	// These tell runs of one command line apart. Input is a digest.
	Dir       string   `json:"dir,omitempty"`
	Variables []string `json:"variables,omitempty"`
	Input     string   `json:"input,omitempty"`
}

type scriptData struct {
	ranData
	Script string `json:"script"`
	Output string `json:"output"`
	// Echoed is what the script printed of its own, and so is no finding.
	Echoed string `json:"echoed,omitempty"`
}

func dataOf[T any](e ledger.Event) (data T) {
	_ = json.Unmarshal(e.Data, &data) // this package wrote it
	return data
}

// atRow selects one event.
func atRow(row int64) ledger.EventFilter {
	return ledger.EventFilter{After: row - 1, Before: row + 1}
}
