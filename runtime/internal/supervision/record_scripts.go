package supervision

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/conductor/conductor/runtime/internal/supervision/shell"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

// recordScript stores a Bash call, and for each simple command in it what the script's outcome shows of that.
func (h *hook) recordScript(response *value.Object, failed bool) {
	const mostCommands = 200
	script := h.Input.Text("command")
	outcome, output := h.scriptOutcome(response, failed)
	commands := shell.Parse(script, h.startDir(script))
	h.add(ledger.Event{Kind: kindScript, Ref: h.CallID}, scriptData{
		ranData: outcome,
		Script:  h.excerpt(script, maxProse),
		Output:  h.excerpt(output, maxOutput),
		Echoed:  h.excerpt(echoedBy(commands), maxOutput),
	})

	suspects, printers := 0, 0
	for _, c := range commands {
		if mayHaveFailed(c, output) {
			suspects++
		}
		if prints(c) {
			printers++
		}
	}
	for i, c := range commands {
		// A command's own output is there before it ends, so its writes come first and do not make it stale.
		h.recordWrites(c)
		if i >= mostCommands {
			continue
		}
		own := h.commandOutcome(c, outcome, suspects)
		if c.Program() != "" {
			h.add(ledger.Event{Kind: kindRan, Name: h.eventName(c.Line()), Ref: h.CallID}, own)
		}
		if own.Launched {
			continue
		}
		succeeded := !own.Hidden && outcome.Exit == 0
		if succeeded || c.Piped {
			h.recordDownloads(c, output)
		}
		if c.Shown {
			h.recordShown(c, output, succeeded && printers == 1)
		}
	}
}

// scriptOutcome reads a Bash call's result, which has an exit code only in the text of a failure.
func (h *hook) scriptOutcome(response *value.Object, failed bool) (outcome ranData, output string) {
	if failed {
		first, rest, _ := strings.Cut(h.Error, "\n")
		_, err := fmt.Sscanf(first, "Exit code %d", &outcome.Exit)
		if err != nil || outcome.Exit == 0 {
			return ranData{Hidden: true}, h.Error
		}
		return outcome, rest
	}
	switch {
	case response.Text("backgroundTaskId") != "" || h.Input.True("run_in_background"):
		outcome.Launched = true
	case !response.Has("stdout") || response.True("interrupted"):
		outcome.Hidden = true
	case response.Text("exitMeaning") != "" || response.Text("returnCodeInterpretation") != "":
		outcome.Exit = 1 // as of grep without a match, which Claude Code calls a success
	}
	return outcome, response.Text("stdout") + response.Text("stderr")
}

// commandOutcome returns what a script's outcome shows of one command. Suspects counts the commands that may have
// given the script its exit code.
func (h *hook) commandOutcome(c *shell.Command, script ranData, suspects int) ranData {
	// What only shows something is not hidden by being piped, as in git log | head.
	known := c.Sure || c.Piped && c.Reads()
	ambiguous := script.Exit != 0 && suspects > 1
	own := ranData{
		Hidden:    script.Hidden || !known || ambiguous,
		Launched:  script.Launched || c.Background,
		Piped:     !c.Sure,
		Dir:       c.Dir,
		Variables: h.variablesOf(c),
		Input:     inputDigest(c),
	}
	if c.Sure { // or else the code is that of the pipe's end
		own.Exit = script.Exit
	}
	return own
}

// mayHaveFailed reports whether a script's failure could be this command's.
func mayHaveFailed(c *shell.Command, output string) bool {
	failedCd := c.Program() == "cd" && strings.Contains(output, "cd:")
	return c.Sure && (!c.Trivial() || failedCd)
}

func echoes(c *shell.Command) bool { return c.Program() == "echo" || c.Program() == "printf" }

// prints reports whether some of a script's output may be this command's.
func prints(c *shell.Command) bool {
	return c.Shown && (!c.Trivial() || echoes(c) || c.Program() == "pwd")
}

// echoedBy returns the text that a script may print of its own.
func echoedBy(commands []*shell.Command) string {
	var echoed strings.Builder
	for _, c := range commands {
		if echoes(c) {
			echoed.WriteString(c.Line() + "\n")
		}
		echoed.WriteString(c.Input)
	}
	return echoed.String()
}

func (s *Supervisor) variablesOf(c *shell.Command) []string {
	variables := make([]string, len(c.Variables))
	for i, variable := range c.Variables {
		variables[i] = s.eventName(variable)
	}
	return variables
}

// inputDigest stands for what a command is fed. A citation need not repeat the whole script that a shell is fed.
func inputDigest(c *shell.Command) string {
	input := c.InputFile + collapsed(c.Input)
	if input == "" || c.RunsItsInput() {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(input)))
}

// startDir returns where a script began. The event's folder may be the one that it left the shell in.
func (h *hook) startDir(script string) string {
	if h.Dir == h.project {
		return h.Dir
	}
	commands := shell.Parse(script, h.project)
	if len(commands) > 0 && commands[len(commands)-1].Dir == h.Dir {
		return h.project
	}
	return h.Dir
}

func (h *hook) recordWrites(c *shell.Command) {
	// In cat > file <<END the script itself has the file's new content.
	copiesInput := c.Program() == "cat" && len(c.Words) == 1 && c.Input != ""
	for i, path := range c.Writes() {
		switch {
		case h.isScratch(path):
		case copiesInput && i < len(c.Redirects):
			h.recordFile(kindChanged, path, writtenSpan(path, c.Input))
		default:
			h.recordFile(kindChanged, path)
		}
	}
}

// writtenSpan gives content its line numbers if it is the whole file, and was not appended.
func writtenSpan(path, content string) span {
	if whole, found := readWhole(path); found && whole.Text == content {
		return whole
	}
	return span{Text: content}
}

func (h *hook) recordDownloads(c *shell.Command, output string) {
	if c.Program() != "curl" && c.Program() != "wget" {
		return
	}
	for _, word := range c.Words {
		if strings.HasPrefix(word, "https://") || strings.HasPrefix(word, "http://") {
			h.recordFetch(word, output, false)
		}
	}
}

// recordShown stores what a command showed of files. Alone is set if the output is all this command's.
func (h *hook) recordShown(c *shell.Command, output string, alone bool) {
	views := c.Views()
	var searched []string
	for _, v := range views {
		if v.Search {
			searched = append(searched, v.Path)
		} else {
			h.recordView(v, output, alone && len(views) == 1)
		}
	}
	if searched != nil {
		h.recordSearch(output, search{paths: searched, dir: c.Dir, numbered: views[0].Numbered, alone: alone})
	}
}
