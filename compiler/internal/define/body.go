package define

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

const (
	maxAttempts = 10
	maxTimeout  = time.Hour
)

func (r *reader) body(n *load.Node, body *registry.Body) {
	mark := r.diags.Mark()
	if !r.keys(n, n.Pos, "run", runKeys) {
		return
	}
	expr, model, steps, tool := n.Get("expr"), n.Get("model"), n.Get("steps"), n.Get("tool")
	given := slices.DeleteFunc([]*load.Node{expr, model, steps, tool}, func(n *load.Node) bool { return n == nil })
	switch {
	case len(*r.diags) > mark: // a misspelt key explains the rest
	case len(given) != 1:
		r.diags.Errorf(n.Pos, "bad-value", "run needs exactly one of expr, model, steps and tool")
	case expr != nil && n.Get("result") != nil:
		r.diags.Errorf(n.Get("result").Pos, "misplaced-key", "result belongs beside model, steps or tool")
	case tool == nil && n.Get("input") != nil:
		r.diags.Errorf(n.Get("input").Pos, "misplaced-key", "input belongs directly under a command's name, or beside tool")
	case steps != nil && n.Get("result") == nil:
		r.diags.Errorf(n.Pos, "missing-key",
			"run has steps and no result; add an expression that makes the output of them")
	}
	if tool != nil {
		r.tool(n, body)
	}
	body.Expr = r.expression(Expression{Node: expr, Role: Body}, "expr")
	if model != nil && r.keys(model, model.Pos, "model", modelKeys, "prompt") {
		body.Model = r.model(model)
		body.Result = r.expression(Expression{Node: n.Get("result"), Role: Body, SeesReply: true}, "result")
	}
	if steps != nil {
		r.pipeline(steps, n.Get("result"), body)
	}
}

func (r *reader) modelName(n *load.Node, otherwise string) string {
	name := cmp.Or(r.text(n, "a model's name"), otherwise)
	if strings.HasPrefix(name, "-") || strings.ContainsAny(name, " \n\t") {
		r.wrong(n, "this", "a model's name, such as sonnet or haiku")
	}
	return name
}

func (r *reader) model(n *load.Node) *registry.Model {
	m := &registry.Model{
		Name:        r.modelName(n.Get("name"), registry.DefaultModel),
		Prompt:      r.expression(Expression{Node: n.Get("prompt"), Role: Template}, "prompt"),
		System:      r.expression(Expression{Node: n.Get("system"), Role: Template}, "system"),
		MaxAttempts: registry.DefaultMaxAttempts,
		TimeoutMs:   registry.DefaultTimeoutMs,
		Sampling:    r.sampling(n),
	}
	if given := n.Get("images"); given != nil {
		var isFlag bool
		if m.Images, isFlag = given.Value.(bool); !isFlag {
			r.wrong(given, "images", "true or false")
		}
	}
	if given := n.Get("maxAttempts"); given != nil {
		m.MaxAttempts, _ = value.Int(given.Value)
		if m.MaxAttempts < 1 || m.MaxAttempts > maxAttempts {
			r.wrong(given, "maxAttempts", "a whole number from 1 to 10")
		}
	}
	if given := n.Get("timeout"); given != nil {
		text, _ := given.Text()
		timeout, _ := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
		m.TimeoutMs = timeout.Milliseconds()
		if m.TimeoutMs < 1 || timeout > maxTimeout {
			r.wrong(given, "timeout", `a duration with its unit, such as "90s", of at most "1h"`)
		}
	}
	return m
}

var efforts = []string{"low", "medium", "high", "xhigh", "max"}

func (r *reader) sampling(n *load.Node) (s registry.Sampling) {
	if given := n.Get("temperature"); given != nil {
		temperature, err := strconv.ParseFloat(string(value.Marshal(given.Value)), 64)
		if err != nil || temperature < 0 || temperature > 2 {
			r.wrong(given, "temperature", "a number from 0 to 2")
		}
		s.Temperature = &temperature
	}
	if given := n.Get("seed"); given != nil {
		seed, whole := value.Int(given.Value)
		if !whole || seed < 0 || seed > math.MaxInt32 {
			r.wrong(given, "seed", "a whole number from 0 to 2147483647")
		}
		s.Seed = new(int64(seed))
	}
	if given := n.Get("effort"); given != nil {
		s.Effort, _ = given.Text()
		if !slices.Contains(efforts, s.Effort) {
			r.wrong(given, "effort", "one of "+strings.Join(efforts, ", "))
		}
	}
	return s
}

func (r *reader) fallbacks(n *load.Node) {
	d := r.def
	add := func(f registry.Fallback, at diag.Pos) {
		d.Fallbacks = append(d.Fallbacks, f)
		d.FallbackPos = append(d.FallbackPos, at)
	}
	if n == nil && d.Run.Model != nil {
		add(registry.Fallback{Command: registry.Freeform}, d.Pos)
	}
	for _, item := range r.items(n, "fallbacks") {
		if item.Kind == load.Map {
			add(registry.Fallback{Run: r.inlineBody(item)}, item.Pos)
		} else if name := r.text(item, "a fallback"); name != "" {
			add(registry.Fallback{Command: name}, item.Pos)
		}
	}
}

// inlineBody reads a fallback that is a body, with or without the key run around it.
func (r *reader) inlineBody(n *load.Node) *registry.Body {
	if run := n.Get("run"); run != nil {
		r.keys(n, n.Pos, "a fallback", []string{"run"})
		n = run
	}
	body := &registry.Body{}
	r.body(n, body)
	return body
}
