package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

var (
	writesOperands = text.SetOf("rm rmdir mv touch tee truncate mkdir unlink shred")
	writesLast     = text.SetOf("cp install ln rsync")
	gitWriting     = text.SetOf(`apply am checkout switch restore reset clean stash merge rebase pull cherry-pick
		revert mv rm`)

	interpreter = text.Pattern(`^(?:python[\d.]*|node|ruby|perl)$`)
	// Code for an interpreter that writes a file.
	codeWriting = text.Pattern(`open\([^)]*['"][wax]b?\+?['"]|write_(?:text|bytes)|(?:write|append)File|File\.write|` +
		`os\.(?:remove|rename|replace)|shutil\.|\.unlink`)
	// Formatters, generators and package managers.
	rewriting = text.Pattern(`^(?:go (?:fmt|generate|get|fix|mod (?:tidy|edit))|cargo (?:fmt|fix|add)|` +
		`(?:npm|pnpm|yarn) (?:install|i|add|remove|update)|black|isort|rustfmt|ruff format|patch)(?: |$)`)
)

// Writes returns the files that the command is seen to change, its redirects first.
// An empty path stands for files that it does not name.
func (c *Command) Writes() []string {
	paths := slices.Clone(c.Redirects)
	if c.Reads() {
		return paths
	}
	words, named := c.writtenWords()
	if !named && c.writesUnnamed() {
		return append(paths, "")
	}
	for _, word := range words {
		paths = append(paths, c.files(word)...)
	}
	return paths
}

// writtenWords returns the arguments that name what the command changes, and reports whether it is one that has such.
func (c *Command) writtenWords() (words []string, named bool) {
	operands := c.operands("")
	switch {
	case writesOperands[c.Program()]:
		return slices.DeleteFunc(operands, func(word string) bool { return word == "/dev/null" }), true
	case writesLast[c.Program()] && len(operands) > 0 && !c.has("-t", "--target-directory"):
		return operands[len(operands)-1:], true
	case c.is("chmod", "chown") && len(operands) > 0:
		return operands[1:], true
	case c.is("sed") && c.has("-i", "--in-place"):
		return c.sedFiles(), true
	case c.is("gofmt", "goimports", "gofumpt") && c.has("-w"):
		return operands, true
	case c.is("perl") && c.has("-i") && c.has("-e") && len(c.operands("e")) > 0:
		return c.operands("e"), true
	case c.is("dd"):
		for _, word := range operands {
			if file, isOutput := strings.CutPrefix(word, "of="); isOutput {
				words = append(words, file)
			}
		}
		return words, true
	}
	return nil, false
}

func (c *Command) writesUnnamed() bool {
	switch {
	case c.is("git"):
		sub := c.gitSubcommand()
		start := sub.word(0) + " " + sub.word(1)
		onlyBranches := len(sub.Words) == 3 && (start == "checkout -b" || start == "switch -c")
		return gitWriting[sub.Program()] && !onlyBranches
	case c.is("find", "xargs"):
		return c.has("-delete") || slices.ContainsFunc(c.Words, func(word string) bool {
			return writesOperands[path.Base(word)] || writesLast[path.Base(word)] || word == "-i" || word == "-w"
		})
	case interpreter().MatchString(c.Program()) && !c.has("-m"):
		inPlace := c.is("perl", "ruby") && c.has("-i")
		return inPlace || codeWriting().MatchString(strings.Join(c.Words, " ")+c.Input)
	case writesLast[c.Program()] || slices.Contains(c.Words, "--fix") || slices.Contains(c.Words, "--write"):
		return true
	}
	return rewriting().MatchString(c.Line()) && !c.has("--check", "--diff", "--dry-run")
}
