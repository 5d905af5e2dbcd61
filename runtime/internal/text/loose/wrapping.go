package loose

import (
	"encoding/json"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

// The names of the tags between which models reason before they answer.
const reasoningTag = `(?:think|thinking|thought|thoughts|reasoning|reflection|scratchpad|analysis)`

var (
	reasoningStart = text.Pattern(`(?i)<` + reasoningTag + `>|\[think\]|<\|channel\|>analysis`)
	reasoningEnd   = text.Pattern(`(?i)</` + reasoningTag + `>|\[/think\]|<\|channel\|>final<\|message\|>`)
)

// withoutReasoning drops what a model wrote to itself, since any JSON there is a draft. If there is no other, it keeps
// the text and says so.
func withoutReasoning(s string) (answer string, isDraft bool) {
	if !strings.Contains(s, "<") && !strings.Contains(s, "[/") || json.Valid([]byte(s)) {
		return s, false
	}
	var kept strings.Builder
	rest, inData := s, false
	for {
		end := reasoningEnd().FindStringIndex(rest)
		if end == nil {
			break
		}
		// The opening tag may have been part of the prompt.
		after := strings.TrimLeft(rest[end[1]:], " \r")
		opens := (startsContainer(after) || strings.HasPrefix(after, fence)) && !startsContainer(s)
		before := ""
		outside := kept.Len() == 0 && (opens && !endsInString(rest[:end[0]]) || strings.HasPrefix(after, "\n"))
		if start := reasoningStart().FindStringIndex(rest[:end[0]]); start != nil {
			before = rest[:start[0]]
			inData = inData || strings.ContainsAny(before, "{[")
			outside = !inData || strings.HasSuffix(before, "}\n") || strings.HasSuffix(before, "]\n")
		}
		if !outside { // the tags are inside a string
			before, inData = rest[:end[1]], true
		}
		kept.WriteString(before)
		rest = rest[end[1]:]
	}
	answer = strings.TrimSpace(kept.String() + rest)
	bracket := strings.IndexAny(answer, "{[")
	if bracket < 0 && len(answer) < len(s) && !openKey().MatchString(answer) {
		return s, true
	}
	return answer, reasoningStart().MatchString(answer[:max(bracket, 0)])
}

// endsInString goes by the quotes on the last line.
func endsInString(s string) bool {
	line := s[strings.LastIndex(s, "\n")+1:]
	return strings.Count(withoutEscapes.Replace(line), `"`)%2 == 1
}

var withoutEscapes = strings.NewReplacer(`\\`, "", `\"`, "")

const (
	fence     = "```"
	openBlock = `(?s)(?:^|[\s:])` + fence + `\w*[ \t]*\r?\n?(.*?)`
)

var (
	// Where fences have their own lines, one in the middle of a line is inside a string.
	fenceOpensLine = text.Pattern(`\n[ \t]*` + fence)
	fenced         = text.Pattern(openBlock + `(?:\n[ \t]*` + fence + `|` + fence + `[ \t\r]*(?m:$)|$)`)
	fencedInLine   = text.Pattern(openBlock + `(?:` + fence + `|$)`)
	plainlyJSON    = text.Pattern(`\{\s*` + keyInQuotes)
)

// withoutFences returns the code blocks that may hold JSON, or else the whole text. If there is JSON outside them too,
// withOutside has all of it.
func withoutFences(s string) (inFences, withOutside string) {
	first := strings.Index(s, fence)
	if first < 0 {
		return s, ""
	}
	// Backticks in the middle of a line, after a bracket, are inside a string.
	if strings.ContainsAny(s[:first], "{[") && (s[first-1] != '\n' || startsContainer(s)) {
		return s, ""
	}
	pattern := fenced()
	if !fenceOpensLine().MatchString(s) {
		pattern = fencedInLine()
	}
	var blocks, all []string
	at := 0
	keepOutside := func(end int) {
		if plainlyJSON().MatchString(s[at:end]) {
			all = append(all, s[at:end])
		}
	}
	for _, m := range pattern.FindAllStringSubmatchIndex(s, -1) {
		keepOutside(m[0])
		at = m[1]
		if block := s[m[2]:m[3]]; strings.ContainsAny(block, "{[") || goesOn(blocks, block) {
			blocks, all = append(blocks, block), append(all, block)
		}
	}
	keepOutside(len(s))
	switch len(blocks) {
	case 0:
		return s, ""
	case len(all):
		return strings.Join(blocks, "\n"), ""
	}
	return strings.Join(blocks, "\n"), strings.Join(all, "\n")
}

// goesOn reports whether a block without an opening bracket is the rest of the one before.
func goesOn(blocks []string, block string) bool {
	return blocks != nil && (strings.ContainsAny(block, "}]") || strings.Contains(block, `":`))
}

var unescape = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\n`, "\n", `\t`, "\t")

// withoutEscaping mends JSON that was once inside a string, and so has every quote escaped.
func withoutEscaping(s string) string {
	lead, _, quoted := strings.Cut(s[max(0, strings.IndexAny(s, "{[")):], `"`)
	if !quoted || !strings.HasSuffix(lead, `\`) || strings.Contains(lead, "'") {
		return s
	}
	return unescape.Replace(strings.TrimSuffix(strings.TrimPrefix(s, `"`), `"`))
}

var doubledOpening = text.Pattern(`^[^"]*""[\pL\pN_$@#]`)

// withoutDoubledQuotes mends JSON that was once a cell of a CSV file, and so has every quote twice.
func withoutDoubledQuotes(s string) string {
	cell := s
	if strings.HasPrefix(s, `"`) && startsContainer(s[1:]) {
		cell = strings.TrimSuffix(s[1:], `"`)
	}
	if !doubledOpening().MatchString(cell) || 2*strings.Count(cell, `""`) != strings.Count(cell, `"`) {
		return s
	}
	return doubledQuotes.Replace(cell)
}
