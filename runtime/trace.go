package runtime

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// TracedAttempt is one try of a body, by the called command or by one of its steps.
type TracedAttempt struct {
	// Step is the path to it through pipelines, such as contact.redact or pages[2]. It is "" for the called command.
	Step    string `json:"step,omitempty"`
	Command string `json:"command"`
	Via     string `json:"via"`
	Attempt int    `json:"attempt"`
	Cached  bool   `json:"cached,omitempty"`
	// Requests has the body's own, if it is a model, and then the checker's and the judges'.
	Requests []TracedRequest `json:"requests,omitempty"`
	// Answer is as the body gave it. Unless OK is set, it has not been verified.
	Answer   string   `json:"answer,omitempty"`
	OK       bool     `json:"ok"`
	Code     Code     `json:"code,omitempty"`
	Failed   []string `json:"failed,omitempty"`
	Feedback string   `json:"feedback,omitempty"`
	// Ms and CostUSD include its steps and its checks.
	Ms      float64  `json:"ms"`
	CostUSD *float64 `json:"costUsd"`
}

// TracedRequest is one request to a model, and what came of it.
type TracedRequest struct {
	// Judge is the rule that asked, if the body did not.
	Judge  string         `json:"judge,omitempty"`
	Model  string         `json:"model"`
	System string         `json:"system"`
	Prompt string         `json:"prompt"`
	Schema *schema.Schema `json:"schema"`
	registry.Sampling
	// Images counts the pages that were offered as pictures.
	Images  int      `json:"images,omitempty"`
	Reply   string   `json:"reply,omitempty"`
	Error   string   `json:"error,omitempty"`
	Ms      float64  `json:"ms"`
	Tokens  int      `json:"tokens,omitempty"`
	CostUSD *float64 `json:"costUsd"`
}

// trace gathers the attempts of a call and of its steps, in the order in which they end. A nil one keeps nothing.
type trace struct {
	mu       sync.Mutex
	attempts []TracedAttempt
	// inResult is set if the caller asked for it.
	inResult bool
}

func millisecondsSince(start time.Time) float64 {
	return float64(time.Since(start).Microseconds()) / 1000
}

// traceRequest keeps a request until its attempt is recorded.
func (c *call) traceRequest(request model.Request, reply model.Reply, err error, started time.Time) {
	if c.trace == nil {
		return
	}
	traced := TracedRequest{
		Judge: c.judge, Model: cmp.Or(reply.Model, request.Model), Images: len(request.Images),
		System: request.System, Prompt: request.Prompt, Schema: request.Schema, Sampling: request.Sampling,
		Reply: string(reply.Answer), Ms: millisecondsSince(started), Tokens: reply.Tokens, CostUSD: reply.CostUSD,
	}
	if err != nil {
		traced.Error = err.Error()
	}
	c.requests = append(c.requests, traced)
}

func (c *call) traceAttempt(a *attempt) {
	if c.trace == nil {
		return
	}
	answer := a.answer
	if answer == nil {
		answer = a.output
	}
	traced := TracedAttempt{
		Step: c.step, Command: c.command.Name, Via: a.via, Attempt: a.number, Cached: a.cached,
		Requests: c.requests, Answer: string(answer),
		OK: a.verdict.OK, Code: a.code, Failed: a.verdict.Failed, Feedback: a.verdict.Feedback,
		Ms: millisecondsSince(a.started), CostUSD: a.cost,
	}
	c.requests = nil
	c.trace.mu.Lock()
	defer c.trace.mu.Unlock()
	c.trace.attempts = append(c.trace.attempts, traced)
}

// endTrace hands the trace out, once the call and all its steps have ended.
func (c *call) endTrace(result *Result) {
	attempts := c.trace.attempts
	if c.trace.inResult {
		result.Trace = attempts
	}
	askedModel := slices.ContainsFunc(attempts, func(a TracedAttempt) bool { return a.Requests != nil })
	if keep := c.rt.options.KeepTrace; keep != nil && askedModel {
		keep(ledger.Trace{
			Call: c.id, Time: time.Now(), Command: c.command.Name, Code: string(result.Code),
			Attempts: value.Encode(attempts),
		})
	}
}

// reportProgress says who is being asked. It names only parts of definitions, and nothing of the input.
func (c *call) reportProgress(request model.Request) {
	if c.progress == nil {
		return
	}
	who := c.command.Name
	if c.step != "" {
		who = "step " + c.step
	}
	if c.judge != "" {
		who += ", rule " + c.judge
	}
	c.progress(who + ": waiting for " + request.Model)
}
