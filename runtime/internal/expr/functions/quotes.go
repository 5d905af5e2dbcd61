package functions

import (
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Quoted turns places in texts into spans. Its zero value is ready to use.
type Quoted struct{}

// Span returns the span of a place in the text that has the given name.
func (*Quoted) Span(name, whole string, at text.Span) Span {
	start := utf8.RuneCountInString(whole[:at.Start])
	return Span{Source: name, Start: start, End: start + utf8.RuneCountInString(at.Of(whole)), Text: at.Of(whole)}
}
