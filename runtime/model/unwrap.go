package model

import (
	"encoding/json"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

const thoughtTags = `(?:\w+:)?(?:think|thinking|thoughts?|reasoning|reflection|analysis|scratchpad)`

var (
	opensThoughts  = text.Pattern(`^(?i:[<\[]` + thoughtTags + `[>\]]|<\|begin_of_thought\|>)`)
	closesThoughts = text.Pattern(`^(?i:[<\[]/` + thoughtTags + `[>\]]|<\|end_of_thought\|>)`)
	opensJSON      = text.Pattern(`^(?:\{\s*(?:["'}]|\w+\s*:)|\[\s*\{)`)
	// wrapping is what may follow an answer without being prose: a fence, a closing tag or a full stop.
	wrapping = text.Pattern("^(?:[\\s`*.]|</\\w+>|<\\|\\w+\\|>)*$")
)

// Unwrapped takes the answer out of a reply that has thoughts, prose or a code fence around it. The answer is the
// last whole JSON value outside the thoughts. If it is unclear which that is, the reply is returned as it is.
func Unwrapped(reply string) []byte {
	if json.Valid([]byte(reply)) {
		return []byte(reply)
	}
	var answer, after string
	var thinking, several bool
	for rest := reply; ; {
		at := strings.IndexAny(rest, "{[<")
		if at < 0 {
			break
		}
		rest = rest[at:]
		size := 1
		switch {
		case closesThoughts().MatchString(rest):
			answer, thinking, several = "", false, false
		case opensThoughts().MatchString(rest):
			thinking = true
		case thinking:
			// A draft among the thoughts may be unfinished, so its brackets count for nothing.
		case opensJSON().MatchString(rest):
			size = bracketed(rest)
			several = several || answer != "" && answer != rest[:size]
			answer, after = rest[:size], rest[size:]
		}
		rest = rest[size:]
	}
	// Of several values, one that prose follows may be an example and not the answer.
	if answer == "" || several && !wrapping().MatchString(after) {
		return []byte(reply)
	}
	return []byte(answer)
}

// bracketed returns the length of the value that s starts with. If its brackets do not close, it ends where the
// thoughts do, since some servers leave their opening tag out.
func bracketed(s string) int {
	depth, quoted := 0, false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == '\n':
			quoted = false // no JSON string spans lines
		case quoted:
		case (c == '<' || c == '[') && closesThoughts().MatchString(s[i:]):
			return i
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(s)
}
