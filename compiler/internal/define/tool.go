package define

import (
	"cmp"
	"strings"

	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime/registry"
)

// Wrapper is a body that calls a tool. An expression is nil if it is faulty, or was left to its default.
type Wrapper struct {
	Body          *registry.Body
	Pos           diag.Pos
	Input, Result *Expression
}

// The values of a tool body's optional keys.
const (
	DefaultArguments = "input"
	defaultResult    = "reply.structured ?? fromJSON(reply.text)"
)

func (r *reader) tool(n *load.Node, body *registry.Body) {
	w := &Wrapper{Body: body, Pos: n.Get("tool").Pos}
	body.Tool = r.text(n.Get("tool"), "tool")
	body.Effect = true // unless the command says effectful: false
	provider, name, _ := strings.Cut(body.Tool, "__")
	if body.Tool != "" && (provider == "" || name == "" || provider == "conductor") {
		r.diags.Errorf(w.Pos, "bad-value",
			"a tool is named <provider>__<tool>, with the name that the config gives its provider")
	}
	body.Input, w.Input = r.bodyExpression(n.Get("input"), StepInput, "the tool's input")
	body.Result, w.Result = r.bodyExpression(n.Get("result"), Body, "result")
	body.Input = cmp.Or(body.Input, DefaultArguments)
	body.Result = cmp.Or(body.Result, defaultResult)
	r.def.Wrappers = append(r.def.Wrappers, w)
}

// effectful reads the key once the bodies are known. The linker adds what steps and fallbacks bring.
func (r *reader) effectful(n *load.Node) {
	d := r.def
	if n == nil {
		return
	}
	d.Effectful = r.flag(n, "effectful")
	if !d.Effectful {
		d.HarmlessAt = &n.Pos
		for _, w := range d.Wrappers {
			w.Body.Effect = false
		}
	}
}
