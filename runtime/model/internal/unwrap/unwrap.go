// Package unwrap finds a model's answer among the thoughts and prose of its reply. Start at Answer.
package unwrap

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

const thoughtTags = `(?:\w+:)?(?:think|thinking|thoughts?|reasoning|reflection|analysis|scratchpad)`

var (
	opensThoughts  = text.Pattern(`^(?:(?i:<` + thoughtTags + `>)|\[THINK\]|<\|begin_of_thought\|>)`)
	closesThoughts = text.Pattern(`^(?:(?i:</` + thoughtTags + `>)|\[/THINK\]|<\|end_of_thought\|>)`)
	opensJSON      = text.Pattern(`^(?:\{\s*(?:["'}]|\w+\s*:)|\[\s*\{)`)
	// wrapping is what may stand beside an answer without being prose: a fence, a tag or a full stop.
	wrapping = text.Pattern("^(?:[\\s`*.]|(?i:json)|</?\\w+>|<\\|\\w+\\|>)*$")
)

// Answer takes the answer out of a reply that has thoughts, prose or a code fence around it. A value that the
// model only speaks of, such as a draft or an example, is none. Without a clear answer the reply is returned as it is.
func Answer(reply string) []byte {
	if json.Valid([]byte(reply)) {
		return []byte(reply)
	}
	values, prose := outsideThoughts(reply)
	if len(values) == 0 {
		return []byte(reply)
	}
	last := values[len(values)-1]
	before, after := prose[len(values)-1], prose[len(values)]
	lineBreak := strings.LastIndexByte(before, '\n')
	startsLine := wrapping().MatchString(before[lineBreak+1:]) && (lineBreak >= 0 || len(values) == 1)
	endsReply := wrapping().MatchString(after)
	isAnswer := startsLine || endsReply
	if slices.ContainsFunc(values, func(v string) bool { return v != last }) {
		// A reply that opens with a value and then remarks on another has not taken the first one back.
		introduced := strings.HasSuffix(strings.TrimRight(before, " *`"), ":") && !wrapping().MatchString(prose[0])
		isAnswer = endsReply && (startsLine || introduced)
	}
	if !isAnswer {
		return []byte(reply)
	}
	return []byte(last)
}

// outsideThoughts returns what looks like JSON in a reply, and the prose before, between and after those values.
func outsideThoughts(reply string) (values, prose []string) {
	var said strings.Builder
	thinking := false
	for rest := reply; rest != ""; {
		size := 1
		switch {
		case !strings.ContainsAny(rest[:1], "{[<"):
			if !thinking {
				said.WriteByte(rest[0])
			}
		case closesThoughts().MatchString(rest):
			if !thinking { // the server left the opening tag out, so all until here was thought
				values, prose = nil, nil
				said.Reset()
			}
			thinking = false
			size = len(closesThoughts().FindString(rest))
			said.WriteByte('\n')
		case thinking:
			// A draft among the thoughts may be unfinished, so its brackets count for nothing.
		case opensThoughts().MatchString(rest):
			thinking = true
		case opensJSON().MatchString(rest):
			size = bracketed(rest)
			values = append(values, rest[:size])
			prose = append(prose, said.String())
			said.Reset()
		default:
			said.WriteByte(rest[0])
		}
		rest = rest[size:]
	}
	return values, append(prose, said.String())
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
