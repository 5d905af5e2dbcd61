package runtime

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/value"
)

// Send is a call of a tool that a command may make.
type Send struct {
	Tool string
	// Arguments is nil if they depend on a step that has yet to run. Expression then gives them.
	Arguments  json.RawMessage
	Expression string
	// Via has the steps and fallbacks that lead to it, in words.
	Via []string
}

const (
	// Past this many calls of commands, a preview has each command once more at most, and by its expressions.
	mostPreviewed = 200
	// A step's calls for a longer list are given by its expressions.
	mostElementsPreviewed = 20
)

// preview works out a call's sends. It runs no body.
type preview struct {
	rt     *Runtime
	sends  []Send
	visits int
	late   map[*command]bool
}

func (c *call) sends(ctx context.Context) []Send {
	p := &preview{rt: c.rt, late: map[*command]bool{}}
	p.command(ctx, c.command, c.task.input, nil)
	return p.sends
}

// command takes nil for an input that is not known.
func (p *preview) command(ctx context.Context, c *command, input value.Value, via []string) {
	bodies, err := c.bodies()
	if err != nil || p.late[c] {
		return
	}
	p.visits++
	if p.visits > mostPreviewed {
		p.late[c] = true
		input = nil
	}
	own := p.admit(ctx, c, input)
	for i, b := range bodies {
		t, path := own, via
		if i > 0 {
			path = append(slices.Clip(via), "as the fallback "+b.via)
		}
		if b.owner != c && own != nil {
			t = p.admit(ctx, b.owner, own.input)
		}
		if b.definition.Tool != "" {
			p.tool(ctx, b, t, path)
		}
		for _, s := range b.steps {
			if s.command.reach().tools {
				p.step(ctx, s, t, path)
			}
		}
	}
}

func (p *preview) admit(ctx context.Context, c *command, input value.Value) *task {
	if input == nil {
		return nil
	}
	t, _, _ := p.rt.admit(ctx, c, input, len(value.Marshal(input))) // the run itself reports a refusal
	return t
}

func (p *preview) tool(ctx context.Context, b *body, t *task, via []string) {
	send := Send{Tool: b.definition.Tool, Via: via}
	if t != nil {
		send.Arguments, _ = toolArguments(ctx, b, t)
	}
	if send.Arguments == nil {
		send.Expression = b.definition.Input
	}
	p.sends = append(p.sends, send)
}

func (p *preview) step(ctx context.Context, s step, t *task, via []string) {
	where := "in the step " + s.As
	if s.When != "" {
		where += ", if " + s.When
	}
	if inputs, known := p.inputsOf(ctx, s, t); known {
		for _, input := range inputs {
			p.command(ctx, s.command, input, append(slices.Clip(via), where))
		}
		return
	}
	if s.Each != "" {
		where += ", for each item of " + s.Each
	}
	p.command(ctx, s.command, nil, append(slices.Clip(via), fmt.Sprintf("%s, whose input is %s", where, s.Input)))
}

// inputsOf returns the input of each call that a step makes, if no other step has a say in them.
func (p *preview) inputsOf(ctx context.Context, s step, t *task) (inputs []value.Value, known bool) {
	contract, err := s.command.contract()
	if t == nil || err != nil || len(s.Needs) > 0 && strings.Contains(s.Input+s.Each, "steps") {
		return nil, false
	}
	env := &eval.Env{Vars: map[string]value.Value{"input": t.input}, Size: t.size}
	p.rt.connect(t, env)
	items := []value.Value{nil}
	if s.each != nil {
		given, err := s.each.Eval(ctx, env)
		list, isList := given.([]value.Value)
		if err != nil || !isList || len(list) > mostElementsPreviewed {
			return nil, false
		}
		items = list
	}
	for i, item := range items {
		env.Vars["item"], env.Vars["index"] = item, i
		input, err := s.input.Eval(ctx, env)
		if err != nil {
			return nil, false
		}
		inputs = append(inputs, contract.input.WithoutNils(input))
	}
	return inputs, true
}
