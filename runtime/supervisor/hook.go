// Package supervisor records what the agents of a Claude Code run do, and lets no claim of theirs travel up unchecked.
package supervisor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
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
	// Runtime serves Definitions, for where no auditor can be dispatched.
	Runtime func(context.Context) (*runtime.Runtime, error)
	// Broken, if set, is why the set-up is not whole. Nothing is then verified.
	Broken error

	known atomic.Pointer[redact.Secrets]
}

func (s *Supervisor) secrets() redact.Secrets {
	if s.known.Load() == nil {
		var values []string
		for _, variable := range os.Environ() {
			const shortest = 8
			if name, text, _ := strings.Cut(variable, "="); len(text) >= shortest && !filepath.IsAbs(text) && (strings.HasSuffix(name, "_KEY") || redact.IsSecretName(name)) {
				values = append(values, text)
			}
		}
		s.known.Store(new(redact.Secrets{}.With(values...)))
	}
	return *s.known.Load()
}

// hook is the handling of one event. Its errors are panics, since any of them ends it in the same way.
type hook struct {
	*Supervisor
	payload
	ctx        context.Context
	project    string
	supervised bool
	agents     map[string]*Agent
	pending    []ledger.Event
}

func (*hook) must(err error) {
	if err != nil {
		panic(err)
	}
}

// Hook records an event and answers it. After a fault it objects to nothing, and nothing that the fault may bear on is verified.
func (s *Supervisor) Hook(ctx context.Context, data []byte) (answer Answer) {
	h := &hook{Supervisor: s, ctx: ctx, agents: map[string]*Agent{}}
	defer func() {
		if fault := recover(); fault != nil {
			answer = h.failOpen(fmt.Errorf("%v", fault))
		}
	}()
	if len(data) > MaxPayload {
		h.must(fmt.Errorf("the event is larger than %d MiB", MaxPayload>>20))
	}
	err := h.read(data)
	handle, known := handlers[h.Event]
	switch {
	case !known && h.Event != "":
		h.noteFault(noAgent, fmt.Errorf("the event %.60q is unknown to this version; upgrade conductor", h.Event))
		return Answer{}
	case err != nil || !known || h.Session == "":
		h.must(fmt.Errorf("the input is not an event of Claude Code's as this version knows them: %w", cmp.Or(err, errors.New("it lacks hook_event_name or session_id"))))
	case handle == nil:
		return Answer{}
	}
	if h.AgentID = cmp.Or(h.AgentID, mainAgent); h.CallID == "" && h.Tool != "" {
		h.CallID = rand.Text()
	}
	h.enter()
	answer = handle(h)
	h.commit()
	return answer
}

// Those without a handler tell nothing that the others do not.
var handlers = map[string]func(*hook) Answer{
	"SessionStart": (*hook).sessionStart, "SessionEnd": (*hook).sessionEnd, "UserPromptSubmit": (*hook).prompt, "Stop": (*hook).stop, "StopFailure": (*hook).stopFailure,
	"SubagentStart": (*hook).subagentStart, "SubagentStop": (*hook).subagentStop,
	"PreToolUse": (*hook).beforeTool, "PostToolUse": (*hook).afterTool, "PostToolUseFailure": (*hook).afterTool, "PermissionDenied": (*hook).permissionDenied,
	"PostToolBatch": nil, "PermissionRequest": nil, "Notification": nil, "Elicitation": nil, "ElicitationResult": nil, "PreCompact": nil, "PostCompact": nil,
}

// enter settles whether the gates apply. Only the main thread's events say what the main agent is.
func (h *hook) enter() {
	last := h.last(ledger.EventFilter{Agents: []string{mainAgent}, Kinds: []string{session}})
	now := dataOf[sessionData](last)
	tells := h.AgentID == mainAgent && (h.AgentType != "" || h.Event == "SessionStart" || h.Event == "PreToolUse")
	if last.Row == 0 || tells && now.Type != h.AgentType {
		if now.Dir = cmp.Or(now.Dir, h.Dir); tells {
			now.Type = h.AgentType
		}
		if last.Row == 0 {
			h.add(ledger.Event{Agent: mainAgent, Kind: began, Notable: true}, now)
		}
		h.add(ledger.Event{Agent: mainAgent, Kind: session}, now)
	}
	if h.project, h.supervised = now.Dir, now.Type == Orchestrator; h.AgentID == mainAgent {
		h.AgentType = now.Type
	}
}

func (h *hook) add(e ledger.Event, data any) {
	e.Time, e.Run, e.Agent, e.Data = time.Now(), h.Session, cmp.Or(e.Agent, h.AgentID), value.Encode(data)
	h.pending = append(h.pending, e)
}

func (h *hook) commit() {
	h.must(h.Ledger.Append(h.pending...))
	h.pending = nil
}

// change records a step in an agent's course, and returns the agent after it.
func (h *hook) change(e ledger.Event, data any) *Agent {
	h.add(e, data)
	h.commit()
	delete(h.agents, e.Agent)
	return h.agent(e.Agent)
}

func (h *hook) events(f ledger.EventFilter) []ledger.Event {
	f.Run = h.Session
	events, err := h.Ledger.Events(h.ctx, f)
	h.must(err)
	return events
}

// last returns the latest event that matches, or one whose Row is 0.
func (h *hook) last(f ledger.EventFilter) ledger.Event {
	f.Limit = 1
	return append(h.events(f), ledger.Event{})[0]
}
