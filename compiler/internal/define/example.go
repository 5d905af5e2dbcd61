package define

import (
	"slices"

	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

func (r *reader) example(n *load.Node) {
	if !r.keys(n, n.Pos, "an example", exampleKeys, "input") || n.Get("input") == nil {
		return
	}
	e := registry.Example{Fails: r.flag(n.Get("fails"), "fails"), Shot: r.flag(n.Get("shot"), "shot")}
	e.Input = value.Marshal(n.Get("input").Data(r.def.Input, r.diags))
	if n.Get("input").IsNull() {
		e.Input = []byte("{}")
	}
	if output := n.Get("output"); output != nil {
		e.Output = value.Marshal(output.Data(r.def.Output, r.diags))
	}
	for _, reject := range r.items(n.Get("rejects"), "rejects") {
		r.warnOfTypos(reject, r.def.Output)
		e.Rejects = append(e.Rejects, value.Marshal(reject.Data(r.def.Output, r.diags)))
	}
	if reply := n.Get("reply"); reply != nil {
		e.Reply = value.Marshal(reply.Data(nil, r.diags))
	}
	if e.Fails {
		r.warnOfTypos(n.Get("input"), r.def.Input)
	}
	switch {
	case e.Fails && e.Output != nil:
		r.diags.Errorf(n.Pos, "bad-value", "an example that fails has no output; remove one of the two")
	case e.Shot && e.Output == nil:
		r.diags.Errorf(n.Pos, "missing-key", "an example that is shown to the model needs an output")
	}
	r.def.Examples = append(r.def.Examples, e)
	r.def.ExampleNodes = append(r.def.ExampleNodes, n)
}

// warnOfTypos finds a value that is meant to be refused, and would be only for a misspelt field.
func (r *reader) warnOfTypos(n *load.Node, s *schema.Schema) {
	absent := slices.DeleteFunc(s.Names(), func(name string) bool { return n.Get(name) != nil })
	for _, m := range n.Members {
		if meant := registry.Nearest(m.Key, absent); meant != "" && !s.Declares(m.Key) {
			r.diags.Warnf(m.Pos, "unknown-field",
				"this is refused for the field %q alone, and tests no rule; did you mean %q?", m.Key, meant)
		}
	}
}
