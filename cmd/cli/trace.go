package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/value"
)

// printReadable prints text that may hold a model's or a user's words.
func printReadable(text string) error {
	_, err := os.Stdout.WriteString(value.Inert(text))
	return err
}

// traceText lays a trace out for a person. A system prompt is shown when it differs from the one before.
func traceText(trace []runtime.TracedAttempt) string {
	var out strings.Builder
	lastSystem := ""
	for _, a := range trace {
		fmt.Fprintf(&out, "── %s\n", attemptHeading(a))
		askedForAnswer := len(a.Requests) > 0 && a.Requests[0].Judge == ""
		if !askedForAnswer {
			writeBlock(&out, "  ", "answer", a.Answer)
		}
		for _, r := range a.Requests {
			fmt.Fprintf(&out, "  %s\n", requestHeading(r))
			if r.System != lastSystem {
				writeBlock(&out, "    ", "system", r.System)
				lastSystem = r.System
			}
			if r.Images > 0 {
				writeBlock(&out, "    ", "images", console.Count(r.Images, "page"))
			}
			writeBlock(&out, "    ", "prompt", r.Prompt)
			writeBlock(&out, "    ", "reply", r.Reply)
			writeBlock(&out, "    ", "error", r.Error)
		}
		writeBlock(&out, "  ", "feedback", a.Feedback)
		out.WriteString("\n")
	}
	return out.String()
}

func attemptHeading(a runtime.TracedAttempt) string {
	name := a.Command
	if a.Via != a.Command {
		name += " via " + a.Via
	}
	if a.Step != "" {
		name = "step " + a.Step + ": " + name
	}
	outcome := string(a.Code)
	switch {
	case a.OK:
		outcome = "ok"
	case a.Failed != nil:
		outcome += " by " + strings.Join(a.Failed, ", ")
	}
	return fmt.Sprintf("%s, attempt %d: %s (%s)", name, a.Attempt, outcome, spent(a.Ms, 0, a.CostUSD))
}

func requestHeading(r runtime.TracedRequest) string {
	heading := "asked " + r.Model
	if r.Judge != "" {
		heading = "the rule " + r.Judge + " " + heading
	}
	return fmt.Sprintf("%s (%s)", heading, spent(r.Ms, r.Tokens, r.CostUSD))
}

// spent leaves out what is not known.
func spent(ms float64, tokens int, cost *float64) string {
	text := milliseconds(ms) + " ms"
	if tokens > 0 {
		text += ", " + console.Count(tokens, "token")
	}
	if cost != nil {
		text += ", $" + dollars(cost)
	}
	return text
}

// writeBlock marks each line of a text, so that none can pass for a line of the layout.
func writeBlock(out *strings.Builder, indent, label, text string) {
	if text == "" {
		return
	}
	fmt.Fprintf(out, "%s%s\n", indent, label)
	for line := range strings.Lines(text) {
		fmt.Fprintf(out, "%s│ %s\n", indent, strings.TrimRight(line, "\r\n"))
	}
}

// requestText lays a request's body out for a person, with its texts as they read and not as JSON strings.
func requestText(out *strings.Builder, path string, v value.Value) {
	switch v := v.(type) {
	case *value.Object:
		if strings.HasSuffix(path, "schema") {
			writeBlock(out, "", path, string(v.JSON()))
			return
		}
		for key, member := range v.All() {
			requestText(out, strings.TrimPrefix(path+"."+key, "."), member)
		}
	case []value.Value:
		for i, item := range v {
			requestText(out, value.Item(path, i), item)
		}
	default:
		text, _ := v.(string)
		if strings.HasSuffix(path, ".source.data") || strings.HasSuffix(path, ".image_url.url") {
			v = console.Shorten(text, 40)
		}
		if strings.Contains(text, "\n") {
			writeBlock(out, "", path, text)
			return
		}
		fmt.Fprintf(out, "%s: %s\n", path, value.Marshal(v))
	}
}
