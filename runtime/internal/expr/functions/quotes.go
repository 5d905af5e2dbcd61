package functions

import (
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/ground"
)

// Quoted turns places in texts into spans, and counts each text's lines only once. It is keyed by the texts' names.
type Quoted map[string]*source

// Span returns the span of a place in the text that has the given name.
func (q Quoted) Span(name, whole string, at text.Span) Span {
	if q[name] == nil {
		leaves := []leaf{{end: len(whole)}}
		q[name] = &source{Source: ground.New(whole), written: whole, leaves: leaves, marks: []position{{}}}
	}
	return q[name].span(name, at)
}
