package supervision

import (
	"cmp"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/supervision/shell"
	"github.com/conductor/conductor/runtime/value"
)

// unnamedFile stands for the files that a call changes without naming them.
const unnamedFile = "?"

type callFacts struct {
	Tool     string         `json:"tool"`
	Input    value.Value    `json:"input" doc:"The tool's own arguments"`
	Commands []commandFacts `json:"commands" doc:"The simple commands of a shell call"`
	Writes   []string       `json:"writes" doc:"@writes"`
	Home     bool           `json:"home" doc:"It may write to Conductor's state folder"`
}

type commandFacts struct {
	Program string `json:"program"`
	Line    string `json:"line" doc:"Without wrappers such as env and timeout"`
	Input   string `json:"input" doc:"What it is fed, where the script shows that"`
	Reads   bool   `json:"reads" doc:"It is known to change nothing"`
}

// describeCall says what the tool call that is about to run would do.
func (h *hook) describeCall() callFacts {
	call := callFacts{Tool: h.Tool, Input: &value.Object{}}
	if parsed, err := value.Parse(h.sortedInput()); err == nil {
		call.Input = parsed
	}
	home := resolved(h.Home)
	addWrite := func(path string) {
		if isWithin(resolved(path), home) {
			call.Home = true
		}
		if !h.isScratch(path) {
			call.Writes = append(call.Writes, cmp.Or(relative(h.project, path), unnamedFile))
		}
	}
	if path := h.editedPath(); path != "" {
		addWrite(path)
	}
	if h.Tool != "Bash" && h.Tool != "Monitor" && h.Tool != "PowerShell" {
		return call
	}
	script := h.Input.Text("command")
	for _, c := range shell.Parse(script, h.Dir) {
		call.Commands = append(call.Commands, commandFacts{c.Program(), c.Line(), c.Input, c.Reads()})
		for _, path := range c.Writes() {
			addWrite(path)
		}
		call.Home = call.Home || removesFolderAbove(c, home) || h.mayReachHome(c, script, home)
	}
	return call
}

// removesFolderAbove reports whether a command removes or moves a folder that has another in it.
func removesFolderAbove(c *shell.Command, folder string) bool {
	if c.Program() != "rm" && c.Program() != "mv" {
		return false
	}
	return slices.ContainsFunc(c.Writes(), func(path string) bool { return isWithin(folder, resolved(path)) })
}

// mayReachHome reports whether a command could write to the state folder in a way that its text does not show.
// A program may do anything with a path that it is given, and a variable may hold one.
func (h *hook) mayReachHome(c *shell.Command, script, home string) bool {
	if c.Reads() && !slices.Contains(c.Redirects, "") {
		return false
	}
	if h.namesHome(c.Line()+" "+c.Input) || isWithin(resolved(c.Dir), home) {
		return true
	}
	hidesPaths := c.Dynamic || slices.Contains(c.Writes(), "")
	if hidesPaths && h.namesHome(script) {
		return true
	}
	return slices.ContainsFunc(c.Words, func(word string) bool {
		return isWithin(resolved(shell.Resolve(c.Dir, word)), home)
	})
}

// namesHome reports whether some code has a name of the state folder in it, and not only the start of a longer name.
func (h *hook) namesHome(code string) bool {
	const endsName = "/ \t\n\"';:})"
	for _, name := range []string{h.Home, "$CONDUCTOR_HOME", "${CONDUCTOR_HOME", "/.conductor"} {
		for _, after := range strings.Split(code, name)[1:] {
			if after == "" || strings.ContainsAny(after[:1], endsName) {
				return true
			}
		}
	}
	return false
}
