package supervision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/ledger"
)

// Run is one session of Claude Code.
type Run struct {
	ID  string `json:"id"`
	Dir string `json:"dir"`
	// Supervised is set if the orchestrator is its main agent, so that the gates apply.
	Supervised bool       `json:"supervised"`
	Prompt     string     `json:"prompt"`
	Started    time.Time  `json:"started"`
	Ended      time.Time  `json:"ended,omitzero"`
	Main       *Agent     `json:"main"`
	Decisions  []Decision `json:"decisions"`
}

// Decision is a person's answer, which a claim can cite.
type Decision struct {
	ID       string    `json:"id"`
	Time     time.Time `json:"ts"`
	Question string    `json:"question"`
	Answer   string    `json:"answer"`
}

// ErrNoRun is the error for a run that the ledger does not have.
var ErrNoRun = errors.New("no such run is recorded")

// RunIDs returns the ids of the latest runs to begin, the newest first.
func RunIDs(ctx context.Context, store *ledger.Ledger, limit int) ([]string, error) {
	events, err := store.Events(ctx, ledger.EventFilter{Notable: true, Kinds: []string{kindBegan}, Limit: limit})
	var ids []string
	for _, e := range slices.Backward(events) {
		if !slices.Contains(ids, e.Run) {
			ids = append(ids, e.Run)
		}
	}
	return ids, err
}

// FindRun returns the id of the run that starts with a prefix, or for "" of the last one in which anything happened.
func FindRun(ctx context.Context, store *ledger.Ledger, prefix string) (string, error) {
	if prefix == "" {
		last, err := store.Events(ctx, ledger.EventFilter{Limit: 1})
		if err != nil {
			return "", err
		}
		if len(last) == 0 {
			return "", ErrNoRun
		}
		return last[0].Run, nil
	}
	exact, err := store.Events(ctx, ledger.EventFilter{Run: prefix, Kinds: []string{kindBegan}, Limit: 1})
	if err != nil || len(exact) > 0 {
		return prefix, err
	}
	const recent = 1000
	ids, err := RunIDs(ctx, store, recent)
	ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, prefix) })
	switch {
	case err != nil:
		return "", err
	case len(ids) == 0:
		return "", ErrNoRun
	case len(ids) > 1:
		return "", fmt.Errorf("%d runs start with %q; give more of the id", len(ids), prefix)
	}
	return ids[0], nil
}

// treeKinds are the events that a Run is made of.
var treeKinds = []string{
	kindSession, kindPrompt, kindSessionEnd, kindDispatch, kindDispatchFailed, kindDecision,
	kindLink, kindStart, kindParked, kindRefusal, kindReport, kindEnded,
}

// Load returns a run with its tree of agents.
func Load(ctx context.Context, store *ledger.Ledger, id string) (*Run, error) {
	events, err := store.Events(ctx, ledger.EventFilter{Run: id, Kinds: treeKinds})
	if err != nil {
		return nil, err
	}
	if len(events) == 0 || id == "" {
		return nil, ErrNoRun
	}
	b := &runBuilder{
		Run:        &Run{ID: id, Started: events[0].Time, Decisions: []Decision{}},
		byID:       map[string]*Agent{},
		dispatches: map[string]ledger.Event{},
	}
	b.Main = b.agent(mainAgent)
	for _, e := range events {
		b.apply(e)
	}
	b.joinTree()
	return b.Run, nil
}

type runBuilder struct {
	*Run
	byID map[string]*Agent
	// inOrder has the agents as they appeared, the main one first.
	inOrder []*Agent
	// dispatches is by the id of the Agent call.
	dispatches map[string]ledger.Event
}

func (b *runBuilder) agent(id string) *Agent {
	if b.byID[id] == nil {
		b.byID[id] = newAgent(id)
		b.inOrder = append(b.inOrder, b.byID[id])
	}
	return b.byID[id]
}

func (b *runBuilder) apply(e ledger.Event) {
	switch e.Kind {
	case kindSession:
		session := dataOf[sessionData](e)
		b.Dir = session.Dir
		b.Supervised = session.Type == Orchestrator
		b.Main.Type = session.Type
		b.Main.Role = roleOf(session.Type)
		b.Main.Started = b.Started
	case kindPrompt:
		if b.Prompt == "" {
			b.Prompt = dataOf[textData](e).Text
		}
	case kindDecision:
		data := dataOf[textData](e)
		b.Decisions = append(b.Decisions, Decision{e.Name, e.Time, data.Question, data.Text})
	case kindDispatch:
		b.dispatches[e.Ref] = e
	case kindDispatchFailed:
		b.addUnstarted(e)
	case kindSessionEnd:
		b.endSession(e.Time)
	default:
		b.agent(e.Agent).apply(e)
		if e.Kind == kindStart && e.Agent == mainAgent { // the session is resumed
			b.Ended = time.Time{}
		}
	}
}

// addUnstarted shows a dispatch that failed as an agent, under the id of its call.
func (b *runBuilder) addUnstarted(e ledger.Event) {
	a := b.agent(e.Ref)
	a.setType(e.Name)
	a.Parent = e.Agent
	a.callID = e.Ref
	a.Undispatched = false
	a.Started = e.Time
	a.setState(Died, "", "it never started: "+dataOf[textData](e).Text, e.Time)
}

func (b *runBuilder) endSession(at time.Time) {
	for _, a := range b.inOrder {
		if a.State.Live() {
			a.State = Lost
			a.Label = Unverified
			a.Note = "it was still running when the session ended"
			a.Ended = at
		}
	}
	b.Ended = at
	b.Main.setState(Finished, "", "", b.Main.Ended)
}

func (b *runBuilder) joinTree() {
	for i := 1; i < len(b.inOrder); i++ { // a parent that has no event of its own is added on the way
		a := b.inOrder[i]
		if dispatch, found := b.dispatches[a.callID]; found {
			a.applyDispatch(dispatch)
		}
		if !b.Supervised {
			a.Label = ""
		}
		parent := b.agent(a.Parent)
		parent.Children = append(parent.Children, a)
	}
	for a := range b.Agents() {
		slices.SortStableFunc(a.Children, func(x, y *Agent) int { return x.Started.Compare(y.Started) })
		for _, child := range a.Children {
			child.Depth = a.Depth + 1
		}
	}
}

// Agents yields the main agent and all below it, each before its children.
func (r *Run) Agents() iter.Seq[*Agent] {
	return func(yield func(*Agent) bool) { r.Main.walk(yield) }
}

func (a *Agent) walk(yield func(*Agent) bool) bool {
	if !yield(a) {
		return false
	}
	for _, child := range a.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Agent returns the agent of an id, or nil.
func (r *Run) Agent(id string) *Agent {
	for a := range r.Agents() {
		if a.ID == id {
			return a
		}
	}
	return nil
}

// Holder returns the last agent that was given a task, or nil.
func (r *Run) Holder(task string) *Agent {
	var last *Agent
	for a := range r.Agents() {
		if a.Task != nil && a.Task.ID == task && (last == nil || a.firstRow > last.firstRow) {
			last = a
		}
	}
	return last
}

// NameOf returns the name of an agent, or of the gate's own auditor.
func (r *Run) NameOf(id string) string {
	if id == gateAuditor {
		return "the gate's own auditor"
	}
	return cmp.Or(r.Agent(id), newAgent(id)).Name()
}
