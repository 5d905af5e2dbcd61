// Package shell says what a Bash script runs, reads and writes, as far as its text shows.
//
// Start at Parse, which returns a script's simple commands. Command.Reads, Command.Writes and Command.Views then say
// what each does to files.
package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Command is one simple command, without the wrappers that only pass it on, such as env and timeout.
type Command struct {
	// Words are unquoted. One that is expanded keeps its source, and sets Dynamic.
	Words   []string
	Dynamic bool
	// Variables has each NAME=value that is set for it.
	Variables []string
	// Dir is where it runs, or "" if that cannot be told.
	Dir string
	// Input is the code or text that it is given on standard input, and InputFile the file.
	Input, InputFile string
	// Redirects has the files that its output goes to.
	Redirects []string
	// Sure is set if the script's success shows that this ran and succeeded, and Piped if only a pipe hides that.
	Sure, Piped bool
	// Shown is set if its output is the script's.
	Shown      bool
	Background bool

	// from is the command whose output it reads.
	from *Command
}

// Program returns the command's name, without its folder.
func (c *Command) Program() string {
	if len(c.Words) == 0 {
		return ""
	}
	return path.Base(c.Words[0])
}

// Line returns the same text for all the ways to quote a command.
func (c *Command) Line() string {
	words := slices.Clone(c.Words)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n'") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// Trivial reports whether the command neither finds anything out nor is likely to fail.
func (c *Command) Trivial() bool {
	return c.is("", "cd", "set", "export", "echo", "printf", "true", ":", "pwd", "sleep", "exit")
}

// RunsItsInput reports whether the command runs what it is fed. Its Input is then the whole script.
func (c *Command) RunsItsInput() bool { return c.isShell() || c.is("eval", "xargs") }

func (c *Command) is(programs ...string) bool { return slices.Contains(programs, c.Program()) }

func (c *Command) isShell() bool { return c.is("sh", "bash", "zsh", "dash") }

// word returns the word at an index, or "" past the last.
func (c *Command) word(i int) string {
	if i < len(c.Words) {
		return c.Words[i]
	}
	return ""
}

// wrappers has, for each, its short options that take a value.
var wrappers = map[string]string{
	"env": "u", "command": "", "builtin": "", "nice": "n", "nohup": "", "time": "f", "timeout": "ks", "stdbuf": "ioe",
}

// wrapperSwitches are the options without a value with which a wrapper still only passes its command on.
var wrapperSwitches = []string{"-i", "-p", "--", "--foreground", "--preserve-status", "-oL", "-eL"}

var assignment = text.Pattern(`^[A-Za-z_]\w*=`)

// unwrap drops the wrappers before a command, and keeps the variables that they set.
func (c *Command) unwrap() {
	for {
		valued, wraps := wrappers[c.Program()]
		if !wraps {
			return
		}
		rest := c.Words[1:]
		for len(rest) > 0 && (strings.HasPrefix(rest[0], "-") || assignment().MatchString(rest[0])) {
			word := rest[0]
			rest = rest[1:]
			switch {
			case assignment().MatchString(word):
				c.Variables = append(c.Variables, word)
			case len(word) == 2 && strings.Contains(valued, word[1:]) && len(rest) > 0:
				rest = rest[1:]
			case !slices.Contains(wrapperSwitches, word):
				return // it does more than pass the command on
			}
		}
		if c.is("timeout") && len(rest) > 0 {
			rest = rest[1:] // the duration
		}
		if len(rest) == 0 {
			return
		}
		c.Words = rest
	}
}

// code returns the script that a shell is given with -c, or in a here-document.
func (c *Command) code() (string, bool) {
	if !c.isShell() || c.Variables != nil {
		return "", false
	}
	if len(c.Words) == 3 && strings.HasPrefix(c.Words[1], "-") && strings.Trim(c.Words[1], "-elux") == "c" {
		return c.Words[2], true
	}
	if len(c.Words) == 1 && c.Input != "" {
		return c.Input, true
	}
	return "", false
}

// operands returns the arguments that are no options. valued has the short options that take a value.
func (c *Command) operands(valued string) []string {
	var operands []string
	for i := 1; i < len(c.Words); i++ {
		switch word := c.Words[i]; {
		case word == "--":
			return append(operands, c.Words[i+1:]...)
		case !strings.HasPrefix(word, "-") || word == "-":
			operands = append(operands, word)
		case isShortOptions(word) && strings.IndexAny(word, valued) == len(word)-1:
			i++ // the option's value
		}
	}
	return operands
}

// isShortOptions reports whether a word is such as -n or -rn.
func isShortOptions(word string) bool { return len(word) > 1 && word[0] == '-' && word[1] != '-' }

// has reports whether one of the options is given.
func (c *Command) has(options ...string) bool {
	for i := 1; i < len(c.Words); i++ {
		for _, option := range options {
			if givesOption(c.Words[i], option) {
				return true
			}
		}
	}
	return false
}

// givesOption finds a short option in a cluster too, and a long one that is cut short.
func givesOption(word, option string) bool {
	if len(option) == 2 {
		return isShortOptions(word) && strings.Contains(word[1:], option[1:])
	}
	name, _, _ := strings.Cut(word, "=")
	abbreviates := strings.HasPrefix(name, "--") && len(name) > 2 && strings.HasPrefix(option, name)
	return name == option || abbreviates
}
