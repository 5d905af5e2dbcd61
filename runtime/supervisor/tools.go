package supervisor

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/supervisor/internal/shell"
	"github.com/conductor/conductor/runtime/value"
)

func (h *hook) beforeTool() Answer {
	switch {
	case h.isDispatch():
		return h.dispatch()
	case h.Tool == "SubagentHandback" && h.AgentID != mainAgent:
		return h.deliver(h.Input.Text("message"))
	case !h.supervised:
		return Answer{}
	}
	if r := h.ask("tool", h.self(), given{"call": h.call()}); r.Gates != nil {
		return h.sendBack(r)
	}
	return Answer{}
}

// editedPath returns the file of a tool that changes one, or "".
func (h *hook) editedPath() string {
	if !slices.Contains([]string{"Write", "Edit", "MultiEdit", "NotebookEdit"}, h.Tool) {
		return ""
	}
	return h.pathOf(cmp.Or(h.Input.Text("file_path"), h.Input.Text("notebook_path"), "?"))
}

func (h *hook) pathOf(given string) string {
	if filepath.IsAbs(given) {
		return filepath.Clean(given)
	} else if strings.HasPrefix(given, "~/") {
		return shell.Resolve("", given)
	}
	return filepath.Join(h.Dir, given)
}

func (h *hook) call() callFacts {
	c := callFacts{Tool: h.Tool, Input: &value.Object{}}
	if parsed, err := value.Parse(h.sortedInput()); err == nil {
		c.Input = parsed
	}
	home := resolved(h.Home)
	write := func(path string) {
		// To remove or move a folder above it reaches it too.
		if c.Home = c.Home || isWithin(resolved(path), home) || isWithin(home, resolved(path)) && c.Commands != nil && slices.Contains([]string{"rm", "mv"}, c.Commands[len(c.Commands)-1].Program); !h.isScratch(resolved(path)) {
			c.Writes = append(c.Writes, cmp.Or(relative(h.project, path), "?"))
		}
	}
	if path := h.editedPath(); path != "" {
		write(path)
	}
	if script := h.Input.Text("command"); h.Tool == "Bash" || h.Tool == "Monitor" || h.Tool == "PowerShell" {
		for _, command := range shell.Parse(script, h.Dir) {
			c.Commands = append(c.Commands, commandFacts{command.Program(), command.Line(), command.Input, command.Reads()})
			for _, path := range command.Writes() {
				write(path)
			}
			// A program may do anything with a path that it is given, and a variable may hold one.
			if unknown := command.Dynamic || slices.Contains(command.Writes(), ""); !command.Reads() || slices.Contains(command.Redirects, "") {
				c.Home = c.Home || h.namesHome(command.Line()+" "+command.Input) || unknown && h.namesHome(script) || isWithin(resolved(command.Dir), home) ||
					slices.ContainsFunc(command.Words, func(word string) bool { return isWithin(resolved(shell.Resolve(command.Dir, word)), home) })
			}
		}
	}
	return c
}

func (h *hook) namesHome(text string) bool {
	return slices.ContainsFunc([]string{h.Home, "$CONDUCTOR_HOME", "${CONDUCTOR_HOME", "/.conductor"}, func(name string) bool {
		for _, after := range strings.Split(text, name)[1:] {
			if after == "" || strings.ContainsAny(after[:1], "/ \t\n\"';:})") {
				return true
			}
		}
		return false
	})
}

// resolved follows the links in as much of a path as exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		return target
	} else if filepath.Dir(path) == path || path == "" {
		return path
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}

// isScratch reports whether a file is a temporary one or a plan of Claude Code's, and no part of the project.
func (h *hook) isScratch(path string) bool {
	project := resolved(h.project)
	return !isWithin(path, project) && !isWithin(project, path) &&
		(isWithin(path, resolved(os.TempDir())) || isWithin(path, resolved("/tmp")) || strings.Contains(filepath.ToSlash(path), "/.claude/plans/"))
}

func (h *hook) afterTool() Answer {
	response, failed := value.Shallow(h.Response), h.Event == "PostToolUseFailure"
	var texts []string
	switch {
	case h.isDispatch() && failed:
		texts = h.notLaunched(h.Error)
	case h.isDispatch():
		texts = h.launched(response)
	case h.Tool == "AskUserQuestion" && !failed:
		texts = h.answered(response)
	case h.Tool == "TaskStop" && !failed && h.agent(cmp.Or(response.Text("task_id"), noAgent)).firstRow != 0:
		texts = []string{h.gone(h.agent(response.Text("task_id")), Killed, "").Outcome()}
	case h.Tool == "Skill" && response.Text("agentId") != "":
		texts = []string{h.gone(h.link(response.Text("agentId"), h.AgentID, "", linkData{}), Finished, "").Outcome()}
	default:
		h.record(response, failed)
	}
	if h.AgentID != mainAgent {
		texts = append(texts, h.notices()...)
	}
	return h.tellIfSupervised(texts...)
}

// record keeps what a tool showed or changed.
func (h *hook) record(response *value.Object, failed bool) {
	switch path := h.editedPath(); {
	case h.Tool == "Bash":
		h.recordScript(response, failed)
	case strings.HasPrefix(h.Tool, "mcp__"):
		h.add(ledger.Event{Kind: calledMCP, Name: h.nameOf(shortTool(h.Tool))}, textData{Type: h.Tool, Failed: failed, Text: h.keep(h.Error+textOf(h.Response), longestOutput)})
	case h.Tool == "WebFetch":
		code, _ := strconv.Atoi(string(response.Raw("code")))
		h.add(ledger.Event{Kind: fetched, Name: h.nameOf(plainURL(h.Input.Text("url")))}, textData{Failed: failed || code >= 300, Text: h.keep(h.Error+cmp.Or(response.Text("result"), textOf(h.Response)), longestOutput)})
	case !failed && path != "":
		h.addFile(fileChanged, path, editedSpans(h.Input, response)...)
	case !failed && h.Tool == "Read":
		file := response.Object("file")
		from, _ := strconv.Atoi(string(file.Raw("startLine")))
		h.addFile(fileRead, h.pathOf(h.Input.Text("file_path")), spanOf(from, file.Text("content")))
	case !failed && h.Tool == "Grep" && response.Text("content") != "":
		h.addMatches(response.Text("content"), []string{h.pathOf(h.Input.Text("path"))}, h.Dir, string(h.Input.Raw("-n")) != "false", true)
	default:
		input, _ := h.secrets().JSON(h.sortedInput(), nil)
		h.add(ledger.Event{Kind: usedTool, Name: h.nameOf(h.Tool)}, textData{Text: text.Cut(input, longestName), Failed: failed})
	}
}

func shortTool(name string) string { return name[strings.LastIndex("__"+name, "__"):] }

func plainURL(address string) string {
	address, _, _ = strings.Cut(address, "#")
	return strings.TrimSuffix(address, "/")
}

// textOf returns the text of an MCP result, which is a list of blocks or a string.
func textOf(response json.RawMessage) string {
	var blocks []struct{ Text string }
	if json.Unmarshal(response, &blocks) != nil {
		return cmp.Or(value.Unquote(response), string(response))
	}
	var texts []string
	for _, block := range blocks {
		texts = append(texts, block.Text)
	}
	return strings.Join(texts, "\n")
}
