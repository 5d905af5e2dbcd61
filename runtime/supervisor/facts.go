package supervisor

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// The facts that gates see. Their schemas and their page in the manual are made of these types.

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

type touch struct {
	Path    string `json:"path" doc:"From the project's folder, if it is in there"`
	Changed bool   `json:"changed" doc:"Else it was only read"`
}

type dispatchFacts struct {
	Type  string `json:"type"`
	Role  string `json:"role"`
	Taken bool   `json:"taken" doc:"An agent that still runs has this task's id"`
}

type callFacts struct {
	Tool     string         `json:"tool"`
	Input    value.Value    `json:"input" doc:"The tool's own arguments"`
	Commands []commandFacts `json:"commands" doc:"The simple commands of a shell call"`
	Writes   []string       `json:"writes" doc:"The files that it is seen to change, apart from temporary ones; ? for any that it does not name"`
	Home     bool           `json:"home" doc:"It may write to Conductor's state folder"`
}

type commandFacts struct {
	Program string `json:"program"`
	Line    string `json:"line" doc:"Without wrappers such as env and timeout"`
	Input   string `json:"input" doc:"What it is fed, where the script shows that"`
	Reads   bool   `json:"reads" doc:"It is known to change nothing"`
}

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

type lookFacts struct {
	Looked  int      `json:"looked" doc:"How many files, commands, pages and tools the auditor used, up to 10"`
	Missing []string `json:"missing" doc:"The claims of the review that have no one verdict"`
	Failed  []string `json:"failed" doc:"The claims with a cited command that failed when the auditor last ran it"`
}

// fact is a variable of the gates.
type fact struct {
	name, on, doc string
	zero          any
}

var facts = []fact{
	{"agent", "dispatch review tool report verdict", "Who acts", agentFacts{}},
	{"task", "dispatch review tool report", "For a dispatch the new task, and else the agent's own", Task{}},
	{"children", "dispatch review tool report verdict", "The agent's sub-agents", []childFacts{}},
	{"touched", "dispatch review tool report verdict", "The files that the agent and its sub-agents read or changed", []touch{}},
	{"fault", "dispatch review report verdict", "What is wrong with the message, or empty. While it is not, only the gates that read it are asked", ""},
	{"dispatch", "dispatch review", "The agent that is to start", dispatchFacts{}},
	{"review", "review verdict", "What the auditor is asked", Review{}},
	{"call", "tool", "The tool call that is about to run", callFacts{}},
	{"report", "report", "What the agent hands back", Report{}},
	{"citations", "report", "The evidence of all its claims", []Citation{}},
	{"verdict", "verdict", "What the auditor hands back", Verdicts{}},
	{"audit", "verdict", "What the auditor did", lookFacts{}},
}

// Moments are the values of a gate's on.
var Moments = []string{"dispatch", "review", "tool", "report", "verdict"}

// Facts returns the JSON Schema of what the gates of a moment see. Each part has its empty value as a default.
func Facts(on string) *schema.Schema {
	properties := &value.Object{}
	for _, f := range facts {
		if slices.Contains(strings.Fields(f.on), on) {
			properties.Set(f.name, schemaOf(reflect.TypeOf(f.zero), f.doc))
		}
	}
	return schema.Of("type", "object", "properties", properties, "additionalProperties", false)
}

func schemaOf(t reflect.Type, doc string) (s *value.Object) {
	switch t.Kind() {
	case reflect.String:
		s = value.NewObject("type", "string", "default", "")
	case reflect.Bool:
		s = value.NewObject("type", "boolean", "default", false)
	case reflect.Int:
		s = value.NewObject("type", "integer", "default", 0)
	case reflect.Slice:
		s = value.NewObject("type", "array", "items", schemaOf(t.Elem(), "").Without("default"), "default", []value.Value{})
	case reflect.Struct:
		properties, zero := &value.Object{}, &value.Object{}
		for _, field := range reflect.VisibleFields(t) {
			if name := field.Tag.Get("json"); name != "" && field.Tag.Get("doc") != "-" {
				properties.Set(name, schemaOf(field.Type, field.Tag.Get("doc")))
				zero.Set(name, properties.Object(name).Get("default"))
			}
		}
		s = value.NewObject("type", "object", "properties", properties, "additionalProperties", false, "default", zero)
	default:
		s = value.NewObject("default", &value.Object{})
	}
	if doc != "" {
		s.Set("description", doc)
	}
	return s
}
