package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

// harmless has the programs that change nothing, whatever their arguments.
var harmless = text.SetOf(`: [ basename cat cd cmp column comm cut df diff dirname du echo egrep exit false fgrep fold grep head id jq ls md5sum nl nproc od
	paste printenv printf ps pwd readlink realpath rev seq set sha1sum sha256sum sleep stat strings tac tail test tr true type uname wc which whoami export`)

// guarded has the programs that change nothing without one of these options.
var guarded = map[string][]string{
	"find": strings.Fields("-delete -exec -execdir -ok -okdir -fprint -fprint0 -fprintf -fls"), "sort": {"-o", "--output", "--compress-program"},
	"rg": {"--pre", "--hostname-bin"}, "tree": {"-o", "-R"}, "date": {"-s", "--set"}, "file": {"-C", "--compile"}, "gofmt": {"-w", "--w", "-cpuprofile"},
}

// subcommands has those of each program that only read.
var subcommands = map[string]map[string]bool{
	"git":       text.SetOf("status log diff show blame grep ls-files ls-tree rev-parse rev-list cat-file describe shortlog merge-base show-ref check-ignore"),
	"go":        text.SetOf("version env list doc"),
	"conductor": text.SetOf("status why list show scores approvals version"),
}

var (
	// Addresses, and then a command that prints, deletes from the output or substitutes.
	sedPrinting = text.Pattern(`^(?:\s*(?:(?:\d+|\$|/[^/\\]*/)(?:,(?:\+?\d+|\$|/[^/\\]*/))?!?)?\s*(?:[pdq=]|s/(?:[^/\\]|\\.)*/(?:[^/\\]|\\.)*/[gpiI\d]*)\s*(?:;|$))+$`)
	awkActing   = text.Pattern(`system|getline|@|\||print[^;}]*>`)
	// Variables that cannot have another program run.
	plainVariable = text.Pattern(`^(?:LC_\w+|LANG|TZ|NO_COLOR|[a-z]\w*)=`)
)

// Reads reports whether the command itself is known to change nothing. Its redirects are another matter.
func (c *Command) Reads() bool {
	program := c.Program()
	if slices.ContainsFunc(c.Variables, func(name string) bool { return !plainVariable().MatchString(name) }) ||
		program != "" && !slices.Contains([]string{program, "/bin/" + program, "/usr/bin/" + program}, c.Words[0]) {
		return false
	}
	options, isGuarded := guarded[program]
	switch {
	case len(c.Words) == 0 || harmless[program]:
		return program != "printf" || !c.has("-v")
	case c.Dynamic: // an expansion may give any option
		return false
	case isGuarded:
		return !c.has(options...)
	case program == "sed":
		return !c.has("-i", "--in-place", "-f", "--file", "--expression") && len(c.sedScripts()) > 0 && !slices.ContainsFunc(c.sedScripts(), func(s string) bool { return !sedPrinting().MatchString(s) })
	case program == "awk":
		return !c.has("-f", "-i", "-l", "-E", "-o", "-p", "-d", "--file", "--include", "--load", "--exec") && !slices.ContainsFunc(c.Words, awkActing().MatchString)
	case program == "xargs":
		return len(c.Words) > 1 && harmless[c.Words[1]] || len(c.Words) > 2 && c.Words[1] == "-0" && harmless[c.Words[2]]
	case program == "uniq":
		return len(c.operands("fsw")) < 2
	case program == "command":
		return c.has("-v", "-V")
	case program == "git":
		return c.gitReads()
	}
	return len(c.Words) > 1 && subcommands[program][c.Words[1]] && (program != "go" || !c.has("-w", "-u", "-mod", "-toolexec", "--w", "--u", "--mod", "--toolexec"))
}

func (c *Command) sedScripts() (scripts []string) {
	for i, word := range c.Words {
		if at := strings.IndexByte(word, 'e'); len(word) > 1 && word[0] == '-' && word[1] != '-' && at > 0 {
			scripts = append(scripts, map[bool]string{true: append(slices.Clip(c.Words), "")[i+1], false: word[at+1:]}[at == len(word)-1])
		}
	}
	if operands := c.operands("e"); scripts == nil && len(operands) > 0 {
		return operands[:1]
	}
	return scripts
}

func (c *Command) sedFiles() []string {
	operands := c.operands("ef")
	if c.has("-e", "-f", "--expression", "--file") || len(operands) == 0 {
		return operands
	}
	return operands[1:]
}

// git returns a command of git's subcommand, or an empty one after an option that may change what that does.
func (c *Command) git() *Command {
	words := c.Words[1:]
	for len(words) > 1 && (words[0] == "--no-pager" || words[0] == "-C") {
		words = words[map[bool]int{true: 2, false: 1}[words[0] == "-C"]:]
	}
	return &Command{Words: words}
}

func (c *Command) gitReads() bool {
	sub := c.git()
	switch rest := strings.Join(sub.Words, " "); {
	case sub.has("--output", "--open-files-in-pager", "--ext-diff"), sub.Program() == "grep" && sub.has("-O"):
		return false
	case slices.Contains([]string{"branch", "branch -a", "branch -r", "branch -v", "branch -vv", "branch --show-current", "branch --list", "tag", "tag -l", "remote", "remote -v", "stash list", "worktree list", "reflog"}, rest),
		len(sub.Words) == 3 && strings.HasPrefix(rest, "config --get "):
		return true
	}
	return len(sub.Words) > 0 && subcommands["git"][sub.Words[0]]
}

var (
	writesOperands = text.SetOf("rm rmdir mv touch tee truncate mkdir unlink shred")
	writesLast     = text.SetOf("cp install ln rsync")
	gitWriting     = text.SetOf("apply am checkout switch restore reset clean stash merge rebase pull cherry-pick revert mv rm")
	codeWriting    = text.Pattern(`open\([^)]*['"][wax]b?\+?['"]|write_(?:text|bytes)|(?:write|append)File|File\.write|os\.(?:remove|rename|replace)|shutil\.|\.unlink`)
	rewriting      = text.Pattern(`^(?:go (?:fmt|generate|get|fix|mod (?:tidy|edit))|cargo (?:fmt|fix|add)|(?:npm|pnpm|yarn) (?:install|i|add|remove|update)|black|isort|rustfmt|ruff format|patch)(?: |$)`)
)

// Writes returns the files that the command is seen to change. An empty path stands for files that it does not name.
func (c *Command) Writes() []string {
	var named []string
	switch program, operands := c.Program(), c.operands(""); {
	case c.Reads():
	case writesOperands[program]:
		named = slices.DeleteFunc(operands, func(word string) bool { return word == "/dev/null" })
	case writesLast[program] && len(operands) > 0 && !c.has("-t", "--target-directory"):
		named = operands[len(operands)-1:]
	case (program == "chmod" || program == "chown") && len(operands) > 0:
		named = operands[1:]
	case program == "sed" && c.has("-i", "--in-place"):
		named = c.sedFiles()
	case (program == "gofmt" || program == "goimports" || program == "gofumpt") && c.has("-w"):
		named = operands
	case program == "perl" && c.has("-i") && c.has("-e") && len(c.operands("e")) > 0:
		named = c.operands("e")
	case program == "dd":
		for _, word := range operands {
			if file, is := strings.CutPrefix(word, "of="); is {
				named = append(named, file)
			}
		}
	case c.writesUnnamed():
		return append(slices.Clone(c.Redirects), "")
	}
	paths := slices.Clone(c.Redirects)
	for _, word := range named {
		paths = append(paths, c.files(word)...)
	}
	return paths
}

var interpreter = text.Pattern(`^(?:python[\d.]*|node|ruby|perl)$`)

func (c *Command) writesUnnamed() bool {
	switch program := c.Program(); {
	case program == "git":
		sub := c.git()
		branches := len(sub.Words) == 3 && slices.Contains([]string{"checkout -b", "switch -c"}, sub.Words[0]+" "+sub.Words[1])
		return gitWriting[sub.Program()] && !branches
	case program == "find" || program == "xargs":
		return c.has("-delete") || slices.ContainsFunc(c.Words, func(word string) bool {
			return writesOperands[path.Base(word)] || writesLast[path.Base(word)] || word == "-i" || word == "-w"
		})
	case interpreter().MatchString(program) && !c.has("-m"):
		return (program == "perl" || program == "ruby") && c.has("-i") || codeWriting().MatchString(strings.Join(c.Words, " ")+c.Input)
	}
	return writesLast[c.Program()] || slices.Contains(c.Words, "--fix") || slices.Contains(c.Words, "--write") || rewriting().MatchString(c.Line()) && !c.has("--check", "--diff", "--dry-run")
}
