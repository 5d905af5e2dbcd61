package supervisor

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/supervisor/internal/shell"
	"github.com/conductor/conductor/runtime/value"
)

// outcomeOf reads a Bash call's result, which has an exit code only in the text of a failure.
func (h *hook) outcomeOf(response *value.Object, failed bool) (d scriptData) {
	switch {
	case failed:
		first, rest, _ := strings.Cut(h.Error, "\n")
		if _, err := fmt.Sscanf(first, "Exit code %d", &d.Exit); err != nil || d.Exit == 0 {
			d.Hidden, rest = true, h.Error
		}
		d.Output = rest
		return d
	case response.Text("backgroundTaskId") != "" || h.Input.True("run_in_background"):
		d.Launched = true
	case response.Raw("stdout") == nil || response.True("interrupted"):
		d.Hidden = true
	case response.Text("exitMeaning")+response.Text("returnCodeInterpretation") != "": // as grep without a match, which Claude Code calls a success
		d.Exit = 1
	}
	d.Output = response.Text("stdout") + response.Text("stderr")
	return d
}

// recordScript gives each simple command what the script's outcome shows of it.
func (h *hook) recordScript(response *value.Object, failed bool) {
	const mostCommands = 200
	script, whole := h.Input.Text("command"), h.outcomeOf(response, failed)
	commands := shell.Parse(script, h.startDir(script))
	deciding, printing := 0, 0
	for _, c := range commands {
		if c.Sure && (!c.Trivial() || c.Program() == "cd" && strings.Contains(whole.Output, "cd:")) {
			deciding++
		}
		if c.Program() == "echo" || c.Program() == "printf" {
			whole.Echoed += c.Line() + "\n"
		}
		if whole.Echoed += c.Input; c.Shown && (!c.Trivial() || slices.Contains([]string{"echo", "printf", "pwd"}, c.Program())) {
			printing++
		}
	}
	kept := scriptData{whole.ranData, h.keep(script, longestProse), h.keep(whole.Output, longestOutput), h.keep(whole.Echoed, longestOutput)}
	h.add(ledger.Event{Kind: scripted, Ref: h.CallID}, kept)
	for i, c := range commands {
		own := whole.ranData
		// What only shows something is not hidden by being piped, as in git log | head.
		own.Launched, own.Hidden = own.Launched || c.Background, own.Hidden || !c.Sure && (!c.Piped || !c.Reads()) || own.Exit != 0 && deciding > 1
		own.Piped, own.Dir, own.Variables, own.Input = !c.Sure, c.Dir, h.variablesOf(c), inputOf(c)
		if !c.Sure && own.Exit != 0 {
			own.Exit = 0 // the code is that of the pipe's end
		}
		// Its own output is there before it ends, and so does not make it stale.
		for _, path := range c.Redirects {
			if c.Program() == "cat" && len(c.Words) == 1 && c.Input != "" && !h.isScratch(resolved(path)) {
				h.addFile(fileChanged, path, append(onDisk(path, c.Input), span{Text: c.Input})[0])
			} else {
				h.addChange(path)
			}
		}
		for _, path := range c.Writes()[len(c.Redirects):] {
			h.addChange(path)
		}
		if i < mostCommands && c.Program() != "" {
			h.add(ledger.Event{Kind: ran, Name: h.nameOf(c.Line()), Ref: h.CallID}, own)
		}
		if succeeded := !own.Hidden && !own.Launched && whole.Exit == 0; i < mostCommands && !own.Launched {
			h.addShown(c, whole.Output, succeeded && printing == 1, succeeded)
		}
	}
}

func (s *Supervisor) variablesOf(c *shell.Command) []string {
	variables := make([]string, len(c.Variables))
	for i, variable := range c.Variables {
		variables[i] = s.nameOf(variable)
	}
	return variables
}

// inputOf stands for what a command is fed. That of a shell or xargs is the whole script, which a citation need not repeat.
func inputOf(c *shell.Command) string {
	if text := c.InputFile + collapsed(c.Input); text != "" && !slices.Contains([]string{"sh", "bash", "zsh", "dash", "eval", "xargs"}, c.Program()) {
		return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text)))
	}
	return ""
}

// startDir returns where a script began. The event's folder may be the one that it left the shell in.
func (h *hook) startDir(script string) string {
	commands := shell.Parse(script, h.project)
	if len(commands) > 0 && commands[len(commands)-1].Dir == h.Dir && h.Dir != h.project {
		return h.project
	}
	return h.Dir
}

func (h *hook) addChange(path string) {
	if !h.isScratch(resolved(path)) {
		h.addFile(fileChanged, path)
	}
}

func (h *hook) addShown(c *shell.Command, output string, alone, succeeded bool) {
	if program := c.Program(); (program == "curl" || program == "wget") && (succeeded || c.Piped) {
		for _, word := range c.Words {
			if strings.HasPrefix(word, "https://") || strings.HasPrefix(word, "http://") {
				h.add(ledger.Event{Kind: fetched, Name: h.nameOf(plainURL(word))}, textData{Text: h.keep(output, longestOutput)})
			}
		}
	}
	views := c.Views()
	var searched []string
	for _, v := range views {
		switch {
		case !c.Shown:
		case v.Search:
			searched = append(searched, v.Path)
		default:
			h.addView(v, output, alone && len(views) == 1)
		}
	}
	if searched != nil {
		h.addMatches(output, searched, c.Dir, views[0].Numbered, alone)
	}
}
