package supervision

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/value"
)

// MaxPayload is the largest event, in bytes.
const MaxPayload = 64 << 20

// Supervisor answers Claude Code's hooks.
type Supervisor struct {
	Ledger *ledger.Ledger
	// Home is Conductor's state folder.
	Home string
	// Definitions has the messages, the built-in gates and the command that audits. Gates are a project's own.
	Definitions *registry.Registry
	Gates       []registry.Gate
	Functions   []rule.Function
	// Runtime serves Definitions, for where no auditor can be dispatched. It is given the command that audits.
	Runtime func(ctx context.Context, auditor string) (*runtime.Runtime, error)
	// Broken, if set, is why the set-up is not whole. Nothing is then verified.
	Broken error

	clock        func() time.Time // nil for the real one
	knownSecrets atomic.Pointer[redact.Secrets]
}

func (s *Supervisor) now() time.Time {
	if s.clock != nil {
		return s.clock()
	}
	return time.Now()
}

// hook is the handling of one event.
type hook struct {
	*Supervisor
	payload
	ctx context.Context
	// project is the folder in which the session began.
	project string
	// supervised is set if the orchestrator is the main agent, so that the gates apply.
	supervised bool
	// agents has those that were read from the ledger so far, and pending the events that are not yet in it.
	agents  map[string]*Agent
	pending []ledger.Event
}

// handlers has the events that this version knows. Those without a handler tell nothing that the others do not.
var handlers = map[string]func(*hook) Answer{
	"SessionStart":       (*hook).sessionStart,
	"SessionEnd":         (*hook).sessionEnd,
	"UserPromptSubmit":   (*hook).prompt,
	"Stop":               (*hook).stop,
	"StopFailure":        (*hook).stopFailure,
	"SubagentStart":      (*hook).subagentStart,
	"SubagentStop":       (*hook).subagentStop,
	"PreToolUse":         (*hook).beforeTool,
	"PostToolUse":        (*hook).afterTool,
	"PostToolUseFailure": (*hook).afterTool,
	"PermissionDenied":   (*hook).permissionDenied,
	"PostToolBatch":      nil,
	"PermissionRequest":  nil,
	"Notification":       nil,
	"Elicitation":        nil,
	"ElicitationResult":  nil,
	"PreCompact":         nil,
	"PostCompact":        nil,
}

// Hook records an event and answers it. After a fault it objects to nothing, and nothing that the fault may bear on
// is verified.
func (s *Supervisor) Hook(ctx context.Context, data []byte) (answer Answer) {
	h := &hook{Supervisor: s, ctx: ctx, agents: map[string]*Agent{}}
	defer func() {
		if fault := recover(); fault != nil {
			answer = h.failOpen(fmt.Errorf("%v", fault))
		}
	}()
	if len(data) > MaxPayload {
		return h.failOpen(fmt.Errorf("the event is larger than %d MiB", MaxPayload>>20))
	}
	err := h.read(data)
	handle, known := handlers[h.Event]
	switch {
	case !known && h.Event != "":
		h.noteFault(noAgent, fmt.Errorf("the event %.60q is unknown to this version; upgrade conductor", h.Event))
		return Answer{}
	case err != nil:
		return h.failOpen(fmt.Errorf("the input is not an event of Claude Code's as this version knows them: %w", err))
	case handle == nil:
		return Answer{}
	}
	h.enterSession()
	answer = handle(h)
	h.commit()
	return answer
}

// must ends the hook on an error. Every error ends it in the same way, so Hook recovers, and no handler returns one.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// add queues an event, which is this hook's agent's unless it names another.
func (h *hook) add(e ledger.Event, data any) {
	e.Time = h.now()
	e.Run = h.Session
	e.Agent = cmp.Or(e.Agent, h.AgentID)
	e.Data = value.Encode(data)
	h.pending = append(h.pending, e)
}

func (h *hook) commit() {
	must(h.Ledger.Append(h.pending...))
	h.pending = nil
}

// events returns the committed events of this run that match, oldest first.
func (h *hook) events(f ledger.EventFilter) []ledger.Event {
	f.Run = h.Session
	events, err := h.Ledger.Events(h.ctx, f)
	must(err)
	return events
}

// last returns the latest event that matches, or one whose Row is 0.
func (h *hook) last(f ledger.EventFilter) ledger.Event {
	f.Limit = 1
	if events := h.events(f); len(events) > 0 {
		return events[0]
	}
	return ledger.Event{}
}

// lastBy returns an agent's latest event of a kind.
func (h *hook) lastBy(agent, kind string) ledger.Event {
	return h.last(ledger.EventFilter{Agents: []string{agent}, Kinds: []string{kind}})
}

// lastOfCall returns a tool call's latest event of some kinds.
func (h *hook) lastOfCall(callID string, kinds ...string) ledger.Event {
	return h.last(ledger.EventFilter{Ref: callID, Kinds: kinds})
}
